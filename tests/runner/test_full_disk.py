"""Every command that writes, with too little room. A limit on the size of files stands in for a full disk."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from tests.runner.terminal import BIN, ENVIRONMENT, SONNET

JUDGE = "--judge 'sh -c \"seq 2000; echo 1234\"'"


def with_room(size):
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)),
        "env": {"PYTHONDONTWRITEBYTECODE": "1"},
    }


@pytest.mark.parametrize(
    "command",
    [
        "submit candidate.py --score 2",
        "score c3 5",
        "invalidate c1 --reason test",
        "reinstate c2 --reason test",
        "run usage --cost-usd 3",
        "run finish",
    ],
)
def test_a_command_that_cannot_append_works_when_it_is_repeated(started, command):
    for earlier in ("--score 1", "--score 2", ""):
        started.submit(earlier)
    started("invalidate c2 --reason test")
    message = started.refusal(command, **with_room(started.log.stat().st_size + 10))
    assert "Free some disk space, then repeat" in message
    assert started(command)


@pytest.mark.parametrize("room", [0, 1, 100])
def test_a_start_that_cannot_write_leaves_no_part_of_a_file(harness, room):
    assert "Free some disk space" in harness.refusal(f"run start --id r1 --model {SONNET}", **with_room(room))
    assert not list(harness.folder.rglob("*.draft"))
    assert not harness.start()["resumed"]
    assert {file.read_text() for file in harness.folder.rglob(".gitignore")} == {"*\n"}


def test_a_judge_needs_no_room_for_its_output(harness):
    harness.start(JUDGE)
    assert harness.submit(**with_room(3000))["score"] == 1234


def test_a_candidate_whose_score_did_not_fit_is_not_to_be_submitted_again(harness):
    harness.start(JUDGE)
    harness.submit()
    candidate_line = harness.log.read_bytes().splitlines()[1]
    room = harness.log.stat().st_size + len(candidate_line) + 20
    _, message = harness.spawn("submit candidate.py", **with_room(room)).communicate()
    assert "c2 is recorded, but not its score" in message
    assert harness("score c2 1234")["score"] == 1234


def test_a_command_whose_answer_did_not_fit_is_not_to_be_repeated(started):
    with Path("/dev/full").open("wb") as full:
        command = [BIN / "harness", "submit", "candidate.py", "--score", "1"]
        done = subprocess.run(
            command, cwd=started.folder, env=ENVIRONMENT, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (done.returncode, len(started.events("candidate"))) == (1, 1)
    assert done.stderr.endswith("was carried out, but its answer could not be printed.\n")


@pytest.mark.parametrize("is_freed", [False, True])
def test_an_agent_runs_on_while_its_usage_cannot_be_kept(harness, tmp_path, is_freed):
    tokens = {"input": 10, "output": 1, "reasoning": 0, "cache": {"read": 0, "write": 0}}
    steps = [{"type": "step_finish", "part": {"id": f"p{n}", "tokens": tokens}} for n in range(100)]
    script = [
        f"#!{sys.executable}",
        "import os, resource",
        *(f"print({json.dumps(step)!r})" for step in steps),
        "print('more than a pipe holds\\n' * 20_000, flush=True)",
        "resource.prlimit(os.getppid(), resource.RLIMIT_FSIZE, (-1, -1))" if is_freed else "",
    ]
    (agent := tmp_path / "opencode").write_text("\n".join(script))
    agent.chmod(0o755)
    limited = with_room(3000)
    limited["env"]["XDG_CACHE_HOME"] = str(tmp_path)
    process = harness.spawn(f"run exec --id r1 --model {SONNET} -- {agent} run --format json", **limited)
    printed, message = process.communicate(timeout=60)
    assert (printed.count("pipe holds"), "Traceback" in message) == (20_000, False)
    assert ('"working_tokens": 1100' if is_freed else "may lack its last spend") in message
