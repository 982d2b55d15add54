"""What a release wrote or linked to still opens, with the same figures."""

import io
import json
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

from dashboard import load
from dashboard.accounting.prices import load_prices
from dashboard.link import PARAMETERS
from dashboard.reports.folder import Folder
from dashboard.reports.options import ReadOptions
from tests import link_figures
from tests.runner import invented_logs as logs
from tests.runner.launcher import Launcher
from tests.runner.terminal import Terminal
from tests.servers import serving

RELEASED = Path(__file__).with_name("released")
RELEASES = ("format-1", "0.2.0")
RECORDED = {release: json.loads((RELEASED / release / "figures.json").read_text()) for release in RELEASES}
LINKS = [
    (release, link) for release in RELEASES for link in (RELEASED / release / "links.txt").read_text().split()
]
MAY_GROW = ("rates", "panel")
"""The lists that may gain entries, as when a table gains a column."""
CAREFUL = [("c1", 2210, True, 0.735), ("c2", 1900, True, 0.93635671), ("c3", 5, False, 0.99878049)]
QUICK = [("1", 2500, True, 0.2), ("2", 2100, True, 0.9), ("1", 2000, True, None)]


def folder_of(release, name):
    """Open a released file with the prices of its day."""
    return Folder([RELEASED / release / name], ReadOptions(), load_prices(RELEASED / release / "report.json"))


@pytest.mark.parametrize(
    ("name", "runs", "expected"),
    [("run.jsonl", 1, CAREFUL), ("report.json", 4, CAREFUL + QUICK), ("candidates.csv", 4, CAREFUL + QUICK)],
)
def test_a_released_file_opens_whole(name, runs, expected):
    dataset = folder_of("format-1", name).current()
    found = map(dataset.candidate, range(len(dataset.candidates)))
    assert [
        (c["candidate_id"], c["score"], c["is_counted"], c.get("usd") and round(c["usd"], 8)) for c in found
    ] == expected
    assert (len(dataset.runs), dataset.problems, dataset.directions) == (runs, [], {"invented": "min"})


@pytest.mark.parametrize("name", ["runs", "report.json", "candidates.csv"])
def test_what_0_2_0_wrote_opens_whole(name):
    reports = load(RELEASED / "0.2.0" / name, prices=RELEASED / "0.2.0" / "report.json")
    written = pd.read_csv(RELEASED / "0.2.0" / "candidates.csv").drop(columns="price_version")
    again = io.BytesIO()
    reports.save(again, format="csv")
    assert (len(reports.runs), len(written), len(reports.problems)) == (13, 26, 0)
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(again.getvalue()))[written.columns], written)
    # Sonnet's fresh input, output, cache writes and cache reads, then Haiku's input and output.
    both_models = (40_000 * 3 + 2_500 * 15 + 5_000 * 3.75 + 200_000 * 0.3 + 50_000 * 1 + 1_000 * 5) / 1e6
    last = reports.candidates.query("run_id == 'two'").iloc[-1]
    assert (last["derived_cost_usd"], last["cost_estimated"]) == (pytest.approx(both_models), True)


def restored(release, folder):
    """A working folder as the release left it, with each run at 100 tokens beyond a baseline of 5,000."""
    harness = Terminal(folder)
    for name, text in json.loads((RELEASED / release / "working-folder.json").read_text()).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.replace("/invented/", f"{folder}/"))
    return harness


@pytest.mark.parametrize(
    ("release", "agent"),
    [*product(RELEASES, ("claude", "codex")), ("0.2.0", "gemini")],
)
def test_a_run_that_a_release_began_goes_on(tmp_path, release, agent):
    harness = restored(release, tmp_path)
    counts = {"input": 20, "output": 0, "cached": 0, "thoughts": 0, "tool": 0, "total": 20}
    request = {
        "claude": logs.claude("second", 20, 0),
        "codex": logs.usage_record("second", 20, 0),
        "gemini": {"id": "second", "type": "gemini", "model": "gemini-2.5-pro", "tokens": counts},
    }
    logs.append(tmp_path / f"{agent}.jsonl", request[agent])
    answer = harness.submit(f"--run {agent}")
    assert (answer["candidate_id"], answer["working_tokens"], answer["score"]) == ("c2", 120, 7)


def test_a_run_exec_that_0_2_0_left_unfinished_resumes(tmp_path):
    restored("0.2.0", tmp_path / "work")
    launcher = Launcher(tmp_path)
    flags = "--id exec --exercise invented --resume"
    assert launcher.execute("claude -p go", "spend(20); submit()", flags) == 0
    (launcher_log,) = launcher.folder.glob("runs/*_exec_*.jsonl")
    events = map(json.loads, launcher_log.read_text().splitlines())
    assert [event["total_tokens"] for event in events if event["type"] == "candidate"] == [100, 120]


@pytest.fixture(scope="module")
def addresses():
    with ExitStack() as servers:
        payloads = {release: RELEASED / release / "report.json" for release in RELEASES}
        yield {
            release: servers.enter_context(serving(payload, "--prices", payload))[0]
            for release, payload in payloads.items()
        }


def differences(recorded, found, path=()):
    """The places where `found` departs from what was recorded. It may have more keys."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        pairs = [(key, value, found.get(key, "nothing")) for key, value in recorded.items()]
    elif isinstance(recorded, list) and isinstance(found, list) and path[-1] in MAY_GROW:
        remaining = iter(found)
        return [(path, value, "nothing") for value in recorded if value not in remaining]
    elif isinstance(recorded, list) and isinstance(found, list) and len(recorded) == len(found):
        pairs = zip(range(len(found)), recorded, found, strict=True)
    else:
        expected = pytest.approx(recorded, rel=1e-8) if isinstance(recorded, float) else recorded
        return [] if found == expected else [(path, recorded, found)]
    return [difference for key, old, new in pairs for difference in differences(old, new, (*path, key))]


@pytest.mark.parametrize(("release", "link"), LINKS)
def test_a_released_link_shows_the_same_figures(addresses, release, link):
    address, recorded = addresses[release], RECORDED[release][link]
    found = {
        "figures": link_figures.figures(address, link),
        "comparison": link_figures.comparison(address, link, recorded["default_budget"]),
    }
    assert differences({name: recorded[name] for name in found}, found) == []


@pytest.mark.parametrize(
    "link", [link for link, recorded in RECORDED["format-1"].items() if recorded["default_budget"]]
)
def test_a_released_link_has_its_default_budget_rounded_up(addresses, link):
    budget = float(link_figures.comparison(addresses["format-1"], link)["budget"])
    assert 1 <= budget / RECORDED["format-1"][link]["default_budget"] <= 1.1


@pytest.mark.parametrize(("release", "link"), LINKS)
def test_every_parameter_of_a_released_link_is_still_known(addresses, release, link):
    query = urlsplit(link).query
    assert parse_qs(query).keys() <= PARAMETERS.keys()
    # A page falls back to the default of a bad value, but a download is refused.
    assert link_figures.fetch(f"{addresses[release]}/compare.json?{query}")


def test_the_recording_has_the_figures_that_the_data_was_written_to_give():
    first = list(RECORDED["format-1"].values())
    assert 1900 in first[0]["figures"]["panel"]
    name, best = next(iter(first[2]["comparison"]["groups"].items()))
    assert (name, best["median"], best["beats_baseline"]) == ("careful", 1900, 1)
    leaderboard = next(iter(RECORDED["0.2.0"].values()))["comparison"]["groups"]
    assert [group["mean"] for group in leaderboard.values()] == pytest.approx([1, 1, 2 / 3, 2 / 3])


def perturbed(figures):
    """Every copy of the figures in which one number is a millionth larger."""
    if isinstance(figures, dict | list):
        for key, value in figures.items() if isinstance(figures, dict) else enumerate(figures):
            for changed in perturbed(value):
                copy = figures.copy()
                copy[key] = changed
                yield copy
    elif isinstance(figures, int | float):
        yield figures * 1.000001 or 0.000001


@pytest.mark.parametrize(("release", "link"), LINKS)
def test_a_change_in_any_one_figure_is_noticed(release, link):
    changed = list(perturbed(RECORDED[release][link]))
    assert len(changed) >= 2
    assert all(differences(RECORDED[release][link], figures) for figures in changed)
