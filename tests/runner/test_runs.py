"""Starting, naming, resuming and finishing runs."""

import json
import os
import re
from pathlib import Path

import click
from hypothesis import given
from hypothesis import strategies as st

from dashboard.runner import commands
from dashboard.runner.run_log import file_name, identity
from tests.runner.terminal import SONNET, Terminal, answer_of

START = f"run start --id r1 --model {SONNET}"


def test_an_existing_or_finished_run_needs_resume(harness):
    assert "harness run start" in harness.refusal("submit candidate.py")
    harness.start("--strategy s --direction min")
    assert "--resume" in harness.refusal(f"{START} --strategy s")
    assert harness("run finish")["finished"]
    assert "--resume" in harness.refusal("submit candidate.py")
    assert "cannot change" in harness.refusal(f"{START} --strategy s --resume --direction max")
    assert "repeat its" in harness.refusal(f"{START} --resume")
    assert harness.start("--strategy s --resume")["resumed"]
    harness.submit()
    assert [event["type"] for event in harness.events()] == ["run", "finish", "resume", "candidate"]


def test_which_run_a_command_acts_on(harness):
    for strategy in "ab":
        harness(f"run start --id 0 --model m --strategy {strategy}")
    assert "a/0, b/0" in harness.refusal("submit candidate.py")
    assert "a/0, b/0" in harness.refusal("submit candidate.py --run 0")
    assert "No run “c/0”" in harness.refusal("best --run c/0")
    harness.submit("--score 1 --run a/0", env={"HARNESS_RUN": "b/0"})
    below = Terminal(harness.folder / "below")
    assert below("run finish", env={"HARNESS_RUN": "b/0"})["candidates"] == 0
    assert "No run was started" in below.refusal("best")
    assert harness("run finish")["candidates"] == 1
    assert harness("history")["strategy"] == "b"


def test_fifteen_runs_from_one_folder_keep_their_own(harness):
    runs = [(strategy, seed) for strategy in "abc" for seed in range(5)]
    starts = [harness.spawn(f"run start --id {seed} --model m --strategy {name}") for name, seed in runs]
    logs = [Path(answer_of(process)["log"]) for process in starts]
    submits = [
        harness.spawn(f"--run {name}/{seed} submit candidate.py --total-tokens {number}")
        for number, (name, seed) in enumerate(runs)
    ]
    assert {answer_of(process)["candidate_id"] for process in submits} == {"c1"}
    for number, log in enumerate(logs):
        header, candidate = map(json.loads, log.read_text().splitlines())
        assert (header["strategy"], int(header["run_id"]), candidate["total_tokens"]) == (
            *runs[number],
            number,
        )


def test_of_simultaneous_starts_of_one_run_only_one_succeeds(harness):
    starts = [harness.spawn(START) for _ in range(4)]
    assert sum("exists already" in process.communicate()[1] for process in starts) == 3


def test_any_text_stays_text(harness):
    harness.start("--strategy", "../../$(x)\n.é")
    assert harness.log.parent == harness.folder / "runs"
    harness.submit("--label", os.fsdecode(b"caf\xe9"), "--notes", 'a\n"b"\u2028')
    assert harness.events()[0]["strategy"] == "../../$(x)\n.é"
    assert (harness.events()[1]["label"], harness.events()[1]["notes"]) == ("caf\ufffd", 'a\n"b"\u2028')


def test_submissions_that_cannot_be_recorded(started):
    assert "does not exist" in started.refusal("submit missing.py")
    assert "Choose another" in started.refusal("submit candidate.py --meta sha256=0")
    oversized = [f"--meta={number}={'x' * 100_000}" for number in range(11)]
    assert "1 MiB" in started.refusal("submit candidate.py", *oversized)


def test_a_clock_that_was_set_back_does_not_reorder_candidates(started):
    with started.log.open("a") as file:
        print('{"type":"candidate","candidate_id":"c1","submitted_at":"2999-01-01T00:00:00.000Z"}', file=file)
    started.submit()
    assert started.events()[-1]["submitted_at"] == "2999-01-01T00:00:00.000Z"
    started.log.write_text(started.log.read_text().replace("2999-01-01", "soon"))
    assert "ISO 8601" in started.refusal("submit candidate.py")


NAMES = st.text("aA/._- é", min_size=1, max_size=3) | st.text(min_size=1, max_size=80)
HEADERS = st.fixed_dictionaries(
    {"run_id": NAMES, "model": NAMES}, optional=dict.fromkeys(("exercise", "strategy", "effort"), NAMES)
)


@given(HEADERS, HEADERS)
def test_a_runs_file_is_visible_and_its_own_even_where_case_is_ignored(first, second):
    assert re.fullmatch(r"[A-Za-z0-9][\w.-]{0,200}\.jsonl", file_name(first))
    assert (file_name(first).lower() == file_name(second).lower()) == (identity(first) == identity(second))


def test_submit_imports_no_heavy_library(started):
    process = started.spawn("submit candidate.py", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in process.communicate()[1].splitlines()}
    assert "numpy" in imported
    assert not imported & {"pandas", "dash", "pyarrow"}


def test_the_manual_has_every_command_and_flag_and_the_help_has_the_advice(harness):
    manual = (Path(__file__).parents[2] / "docs/harness.md").read_text()

    def check(command, path):
        assert path in manual
        for option in (parameter for parameter in command.params if isinstance(parameter, click.Option)):
            assert re.search(rf"{option.opts[0]}(?![\w-])", manual), option.opts
        for name, subcommand in getattr(command, "commands", {}).items():
            check(subcommand, f"{path} {name}")

    check(commands.harness, "harness")
    for text in (manual, harness.spawn("submit --help").communicate()[0]):
        for advice in ("raw input", "never subtract first", "invent a split", "send it exactly"):
            assert advice in " ".join(text.split())
