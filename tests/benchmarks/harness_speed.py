"""How fast `harness` is, against a bare import and against ccusage. Needs npm. All data is invented."""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

from tests.benchmarks import workloads
from tests.benchmarks.measures import heading, ratio_row
from tests.runner.invented_logs import SONNET, append, claude
from tests.servers import BIN

BENCH = workloads.BENCH / "harness"
HARNESS = BIN / "harness"
CCUSAGE = "ccusage@20.0.24"
FILES, RESPONSES_A_FILE = 100, 400
# Both sides run from compiled bytecode, as an installed package does.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
    "PYTHONPYCACHEPREFIX": str(BENCH / "bytecode"),
    "HARNESS_RUN": "",
}
PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def output(command, folder=BENCH, **environment):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT | environment, capture_output=True, check=True)
    return done.stdout.decode()


def medians(ours, theirs, rounds):
    """Interleaved, after one round to warm the caches."""
    seconds = ([], [])
    for _ in range(rounds + 1):
        for action, taken in zip((ours, theirs), seconds, strict=True):
            began = time.perf_counter()
            action()
            taken.append(time.perf_counter() - began)
    return [statistics.median(taken[1:]) for taken in seconds]


def time_submit(earlier_candidates):
    folder = BENCH / "submit"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "candidate.py").write_text("print(1)\n")
    started = output([HARNESS, "run", "start", "--id", "r", "--model", "claude-sonnet-4-6"], folder)
    log = Path(json.loads(started)["log"])
    counters = (
        "--input-tokens 120000 --output-tokens 6000 --cache-creation-tokens 4000 --cache-read-tokens 9000"
    )
    submit = [HARNESS, "submit", "candidate.py", "--score", "1", *counters.split()]
    output(submit, folder)
    first = json.loads(log.read_text().splitlines()[1])
    with log.open("a") as file:
        for number in range(2, earlier_candidates + 1):
            print(json.dumps(first | {"candidate_id": f"c{number}"}), file=file)
    bare = [sys.executable, "-c", "import numpy, click"]
    seconds = medians(lambda: output(submit, folder), lambda: output(bare), rounds=15)
    ratio_row(f"`submit` after {earlier_candidates:,} ÷ `import numpy, click`", *seconds, at_most=2)


def time_exec(other_runs):
    """What `run exec` adds to an agent that submits once, beside the `start` and `finish` that it stands for."""
    folder = BENCH / "exec"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "candidate.py").write_text("print(1)\n")
    output([HARNESS, "run", "start", "--id", "first", "--model", SONNET], folder)
    output([HARNESS, "run", "finish"], folder)
    (state,), (log,) = folder.glob(".harness/*.run.json"), folder.glob("runs/*.jsonl")
    for number in range(other_runs):
        for file in (state, log):
            text = file.read_text().replace(log.name, f"{number}{log.name}")
            file.with_name(f"{number}{file.name}").write_text(text.replace('"first"', f'"other{number}"'))
    submit = [HARNESS, "submit", "candidate.py", "--score", "1"]
    names = (f"r{number}" for number in count())

    def executed():
        command = [HARNESS, "run", "exec", "--id", next(names), "--model", SONNET, "--", *submit]
        output(command, folder, XDG_CACHE_HOME=str(BENCH / "cache"))

    def by_hand():
        name = next(names)
        for command in (
            [HARNESS, "run", "start", "--id", name, "--model", SONNET],
            submit,
            [HARNESS, "run", "finish"],
        ):
            output(command, folder, HARNESS_RUN=name)

    name = f"`run exec` beside {other_runs:,} other runs ÷ `start`, `submit` and `finish`"
    ratio_row(name, *medians(executed, by_hand, rounds=5), at_most=1)


def transcripts(name, text_bytes):
    """A Claude Code folder. Each response is written on two lines and followed by a tool's result."""
    root = BENCH / name
    if (root / "complete").exists():
        return root
    generator = random.Random(0)
    words = [
        "def",
        "return",
        "cycles",
        "for slot in bundle:\n",
        '"value"',
        "    ",
        "→",
        "schedule(x)",
        "0.25",
    ]
    prose = " ".join(generator.choices(words, k=100_000))
    (root / "projects" / "invented").mkdir(parents=True, exist_ok=True)

    def text(share):
        start = generator.randrange(len(prose) // 2)
        return prose[start : start + int(generator.uniform(0, 2) * share * text_bytes)]

    for session in range(FILES):
        lines = []
        for response in range(RESPONSES_A_FILE):
            common = {"sessionId": f"s{session}", "timestamp": "2026-10-01T10:00:00.000Z", "version": "2.0.0"}
            usage = {"input_tokens": 5, "cache_creation_input_tokens": 900, "cache_read_input_tokens": 40_000}
            for stop_reason, tokens in ((None, 4), ("tool_use", 300 + response)):
                message = {
                    "id": f"msg_{session}_{response}",
                    "model": "claude-sonnet-4-6",
                    "content": [{"type": "text", "text": text(0.15)}],
                    "stop_reason": stop_reason,
                    "usage": usage | {"output_tokens": tokens},
                }
                request = f"req_{session}_{response}"
                lines.append({**common, "type": "assistant", "message": message, "requestId": request})
            result = {"role": "user", "content": [{"type": "tool_result", "content": text(0.7)}]}
            lines.append({**common, "type": "user", "message": result})
        encoded = (json.dumps(line, separators=(",", ":"), ensure_ascii=False) + "\n" for line in lines)
        (root / "projects" / "invented" / f"s{session}.jsonl").write_text("".join(encoded), encoding="utf-8")
    (root / "complete").touch()
    return root


def ccusage_totals(root):
    ccusage = BENCH / "ccusage" / "node_modules" / ".bin" / "ccusage"
    if not ccusage.exists():
        output(["npm", "install", "--prefix", BENCH / "ccusage", CCUSAGE])
    command = [ccusage, "claude", "daily", "--offline", "--json"]
    return json.loads(output(command, CLAUDE_CONFIG_DIR=str(root)))["totals"]


def time_further_submit():
    """The log grows to its full size during the run, and by one response before each submit."""
    folder = BENCH / "further-submit"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "candidate.py").write_text("print(1)\n")
    projects = folder / "claude" / "projects"
    output([HARNESS, "run", "start", "--id", "r", "--model", SONNET, "--claude-jsonl", projects], folder)
    shutil.copytree(transcripts("transcripts", 10_900) / "projects", projects)
    megabytes = sum(file.stat().st_size for file in projects.rglob("*.jsonl")) / 1e6
    answers = []

    def submit():
        append(projects / "invented" / "s0.jsonl", claude(f"further{len(answers)}", 5, 300))
        answers.append(json.loads(output([HARNESS, "submit", "candidate.py", "--score", "1"], folder)))

    seconds = medians(submit, lambda: ccusage_totals(projects.parent), rounds=7)
    assert answers[-1]["working_tokens"] - answers[0]["working_tokens"] == 305 * 7, answers
    ratio_row(f"a further `submit` on {megabytes:.0f} MB, against {CCUSAGE}", *seconds, faster=2)
    shutil.rmtree(folder)


def time_tokens():
    large, small = transcripts("transcripts", 10_900), transcripts("short-transcripts", 1_090)
    megabytes = sum(file.stat().st_size for file in large.rglob("*.jsonl")) / 1e6
    tokens = [HARNESS, "tokens", "--claude-jsonl"]

    def ours():
        return json.loads(output([*tokens, large]))

    def theirs():
        return ccusage_totals(large)

    counted, totals = ours(), theirs()
    assert counted["output_tokens"] == totals["outputTokens"], (counted, totals)
    assert counted["cache_read_tokens"] == totals["cacheReadTokens"], (counted, totals)
    ratio_row(f"`tokens` on {megabytes:.0f} MB ÷ {CCUSAGE}", *medians(ours, theirs, rounds=7), at_most=1.25)
    per_megabyte = 1e6 if sys.platform == "darwin" else 1e3
    peaks = [
        int(output([sys.executable, "-c", PEAK_MEMORY, *tokens, f])) / per_megabyte for f in (large, small)
    ]
    ratio_row("its peak memory ÷ that with a tenth of the text", *peaks, "MB", at_most=1.1)


def run(browser, options):
    BENCH.mkdir(parents=True, exist_ok=True)
    heading("", "measured", "yardstick", "ratio", "target", "")
    time_submit(1)
    time_submit(1000)
    time_exec(0)
    time_exec(5000)
    time_further_submit()
    time_tokens()
