"""Scores, judges and a candidate's history."""

import hashlib
import shlex
import sys
import time

import psutil
import pytest

from dashboard.runner.judge import run_judge
from tests.runner.terminal import answer_of

WAITING_JUDGE = """
import os, pathlib, time
pathlib.Path("judging").write_text(str(os.getpid()))
while not os.path.exists("go"):
    time.sleep(0.01)
print(7)
"""


def start_with_judge(harness, source, flags=""):
    (harness.folder / "secret judge.py").write_text(source)
    harness.start(f"{flags} --judge", shlex.join([sys.executable, "secret judge.py"]))


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_history_is_appended_and_the_best_follows_it(harness):
    harness.start("--direction min")
    assert harness.submit("--score 5 --label first --meta a=b=c")["best"]["score"] == 5
    assert harness.submit()["status"] == "pending"
    assert harness("score c2 -3")["best"]["candidate_id"] == "c2"
    before = harness.log.read_bytes()
    assert harness("invalidate --reason cheats")["best"]["candidate_id"] == "c1"
    assert harness("score c2 -4")["status"] == "invalidated"
    assert harness("reinstate c2 --reason honest")["status"] == "scored"
    assert harness("best")["best"]["score"] == -4
    assert harness.log.read_bytes().startswith(before)

    first, second = harness("history")["candidates"]
    digest = hashlib.sha256((harness.folder / "candidate.py").read_bytes()).hexdigest()
    assert first["meta"] == {"file": "candidate.py", "sha256": digest, "a": "b=c"}
    assert [event.get("reason") for event in second["history"]] == [None, "cheats", None, "honest"]
    assert "not invalidated" in harness.refusal("reinstate c1 --reason why")
    assert "harness history" in harness.refusal("score c9 1")


def test_higher_is_assumed_better_and_a_tie_goes_to_the_earlier(started):
    best = [started.submit(f"--score {score}")["best"]["candidate_id"] for score in (-1, 0, 0)]
    assert best == ["c1", "c2", "c2"]


def test_the_judge_gets_the_path_as_text_and_stays_out_of_the_report(harness):
    start_with_judge(harness, "import sys; print('SECRET'); print(open(sys.argv[1]).read())")
    name = "-a $(touch pwned); b.py"
    (harness.folder / name).write_text("1412.5\n\n")
    assert harness("submit --", name)["score"] == 1412.5
    assert not (harness.folder / "pwned").exists()

    answer = harness.submit()
    assert (answer["status"], answer["best"]["candidate_id"]) == ("failed", "c1")
    harness("invalidate --reason test")
    assert harness("reinstate c2 --reason test")["status"] == "failed"
    assert harness.submit("--score 1")["score"] == 1
    assert [event["meta"]["scored_by"] for event in harness.events("candidate")][1:] == ["judge", "submitter"]
    assert "secret" not in harness.log.read_text().lower()


@pytest.mark.parametrize(
    ("source", "failure"),
    [
        ("print(5); raise SystemExit(3)", "code 3"),
        ("print('nan')", "not a finite number"),
        ("print(5); print('done')", "not a finite number"),
        ("print('x' + '0' * 9000)", "not a finite number"),
        ("pass", "not a finite number"),
    ],
)
def test_a_judge_that_fails_gives_no_score(tmp_path, source, failure):
    verdict = run_judge([sys.executable, "-c", source], tmp_path, tmp_path, 30)
    assert verdict.score is None
    assert failure in verdict.failure


def test_a_judge_that_does_not_exist(tmp_path):
    assert "could not be started" in run_judge(["./nothing"], tmp_path, tmp_path, 30).failure


def test_the_time_limit_ends_the_judge_and_its_children(harness):
    harness.start("--judge-timeout 0.5 --judge", "sh -c 'sleep 60 & echo $! > child; wait'")
    answer = harness.submit()
    assert (answer["status"], "time limit" in answer["reason"]) == ("failed", True)
    wait_for(lambda: has_ended(harness.folder / "child"))


def test_ending_the_submitter_ends_its_judge(harness):
    start_with_judge(harness, WAITING_JUDGE)
    judge = harness.folder / "judging"
    with harness.spawn("submit candidate.py") as submitter:
        wait_for(lambda: judge.exists() and judge.read_text())
        submitter.terminate()
    wait_for(lambda: has_ended(judge))
    assert harness.events("candidate")[0]["status"] == "pending"


def test_a_slow_judge_blocks_nobody_and_overrules_nobody(harness):
    start_with_judge(harness, WAITING_JUDGE)
    slow = harness.spawn("submit candidate.py --total-tokens 10")
    wait_for((harness.folder / "judging").exists)
    harness.submit("--score 1 --total-tokens 20")
    harness("invalidate c1 --reason cheats")
    (harness.folder / "go").touch()
    answer = answer_of(slow)
    assert (answer["status"], answer["score"], answer["best"]["candidate_id"]) == ("invalidated", 7, "c2")


def test_a_retry_judges_a_candidate_whose_submitter_was_killed(harness):
    start_with_judge(harness, WAITING_JUDGE)
    with harness.spawn("submit candidate.py --idempotency-key k") as killed:
        wait_for((harness.folder / "judging").exists)
        killed.kill()
    (harness.folder / "go").touch()
    answer = harness.submit("--idempotency-key k")
    assert (answer["candidate_id"], answer["score"]) == ("c1", 7)
    assert harness.submit("--idempotency-key k") == answer
    assert len(harness.events("status")) == 1
