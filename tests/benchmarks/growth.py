"""Four times the groups, or the values in a link, against the time, bytes and memory that they take."""

import random
from urllib.parse import urlencode

from tests.benchmarks.features import get
from tests.benchmarks.measures import cpu_seconds, heading, peak_megabytes, ratio_row, wait_until_idle
from tests.benchmarks.pages import first_visit
from tests.benchmarks.workloads import BENCH
from tests.servers import serving

FEW, MANY = 1000, 4000
AT_MOST = 6
"""Growth in proportion is four times, and with the square sixteen."""
_SENT = """performance.getEntriesByType("resource")
  .filter((entry) => entry.initiatorType === "fetch")
  .reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""


def groups_table(groups, shape):
    """Invented runs. The groups share three exercises or, where they are `apart`, each has one to itself."""
    path = BENCH / f"groups-{shape}-{groups}.csv"
    if not path.exists():
        BENCH.mkdir(exist_ok=True)
        rng, lines = random.Random(0), ["strategy,exercise,run_id,score,cost_usd\n"]
        for group in range(groups):
            for exercise in [group] if shape == "apart" else range(3):
                lines.append(f"s{group},invented-{exercise},r{group},{rng.random():.4f},{rng.random():.4f}\n")
        path.write_text("".join(lines))
    return path


def repeated(parameter, prefix):
    """A link that gives a parameter one value for every second group."""
    return lambda groups: urlencode({parameter: [f"{prefix}{n}" for n in range(0, groups, 2)]}, doseq=True)


PAGES = (("shared", "overview"), ("shared", "leaderboard"), ("apart", "overview"))
LINKS = {
    "`run=`": ("shared", repeated("run", "r")),
    "`hide=`": ("shared", repeated("hide", "s")),
    "`hide_run=`": ("apart", repeated("hide_run", "r")),
    "`exercises=`": ("apart", repeated("exercises", "invented-")),
}


def visit(browser, reports, view):
    """Return the server's CPU time, the megabytes of its answers and its peak memory, for a first visit."""
    with serving(reports) as (url, server):
        wait_until_idle(server.pid)
        before = cpu_seconds(server.pid)
        page, _ = first_visit(browser, f"{url}/?view={view}&x=cost", ".verdict")
        wait_until_idle(server.pid)
        sent = page.evaluate(_SENT) / 1e6
        page.context.close()
        return cpu_seconds(server.pid) - before, sent, peak_megabytes(server.pid)


def compare_seconds(reports, link):
    with serving(reports) as (url, server):
        wait_until_idle(server.pid)
        before = cpu_seconds(server.pid)
        get(f"{url}/compare.json?view=overview&{link}")
        return max(cpu_seconds(server.pid) - before, 0.01)


def run(browser, options):
    heading("", f"{MANY:,} groups", f"{FEW:,} groups", "ratio", "target", "")
    for shape, view in PAGES:
        taken = [visit(browser, groups_table(groups, shape), view) for groups in (MANY, FEW)]
        cpu, sent, peak = zip(*taken, strict=True)
        ratio_row(f"server CPU, {view}, exercises {shape}", *cpu, at_most=AT_MOST)
        ratio_row(f"answers before compression, {view}, exercises {shape}", *sent, "MB", at_most=AT_MOST)
        ratio_row(f"peak memory, {view}, exercises {shape}", *peak, "MB", at_most=AT_MOST)
    for name, (shape, link) in LINKS.items():
        seconds = [compare_seconds(groups_table(groups, shape), link(groups)) for groups in (MANY, FEW)]
        ratio_row(f"server CPU, /compare.json with {name} for half the groups", *seconds, at_most=AT_MOST)
