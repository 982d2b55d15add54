"""Parallel submitters, kills and a full disk."""

import json
import resource

import pytest

from dashboard.runner.run_log import RunLog
from tests.runner.terminal import answer_of


def test_twelve_parallel_submitters_get_distinct_ids(started):
    submitters = [started.spawn(f"submit candidate.py --score {score}") for score in range(12)]
    accepted = {answer["candidate_id"]: answer["score"] for answer in map(answer_of, submitters)}
    candidates = started.events("candidate")
    assert len(accepted) == len(candidates) == 12
    assert {event["candidate_id"]: event["score"] for event in candidates} == accepted
    times = [event["submitted_at"] for event in candidates]
    assert times == sorted(times)


def test_killed_submitters_lose_no_accepted_candidate(started):
    commands = [f"submit candidate.py --score {score} --idempotency-key {score}" for score in range(12)]
    submitters = [started.spawn(command) for command in commands]
    # The first write shows that they have reached the lock, where a kill can do harm.
    while started.log.read_bytes().count(b"\n") < 2:
        assert any(process.poll() in (None, 0) for process in submitters)
    for process in submitters[::2]:
        process.kill()
    printed = [process.communicate()[0] for process in submitters]
    accepted = [json.loads(text) for text in printed if text]
    assert len(accepted) >= 6

    retried = list(map(answer_of, [started.spawn(command) for command in commands[::2]]))
    recorded = {name: candidate.score for name, candidate in RunLog(started.log).candidates.items()}
    assert sorted(recorded.values()) == list(range(12))
    assert all(recorded[answer["candidate_id"]] == answer["score"] for answer in accepted + retried)


def test_a_repeated_key_gives_the_first_answer_whatever_came_since(started):
    command = "submit candidate.py --score 1 --total-tokens 10 --idempotency-key k"
    first, *others = map(answer_of, [started.spawn(command) for _ in range(3)])
    started.submit("--score 2 --total-tokens 20")
    started("invalidate c1 --reason test")
    started("run finish")
    assert [*others, started(command)] == [first] * 3
    assert len(started.events("candidate")) == 2


@pytest.mark.parametrize(("lost_bytes", "scores"), [(1, [1, 1, 2]), (40, [1, 2])])
def test_a_line_cut_by_a_kill_costs_only_itself(started, lost_bytes, scores):
    started.submit("--score 1")
    before = started.log.read_bytes()
    torn = before.splitlines(keepends=True)[-1].replace(b'"c1"', b'"c2"')[:-lost_bytes]
    started.log.write_bytes(before + torn)
    started.submit("--score 2")
    assert started.log.read_bytes().startswith(before + torn + b"\n")
    assert [candidate.score for candidate in RunLog(started.log).candidates.values()] == scores


def test_a_full_disk_leaves_the_log_as_it_was(started):
    started.submit("--score 1")
    room = started.log.stat().st_size + 50

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    limited = {"preexec_fn": fill_the_disk, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    assert "Free some disk space" in started.refusal("submit candidate.py --score 2", **limited)
    assert started.submit("--score 3")["candidate_id"] == "c2"
    assert [event["score"] for event in started.events("candidate")] == [1, 3]


def test_damaged_state_is_an_error_whose_advice_works(started):
    (state,) = started.folder.glob(".harness/*.run.json")
    state.write_text("{")
    assert "--resume" in started.refusal("submit candidate.py")
    state.unlink()
    started.start("--resume")
    assert started.submit()["candidate_id"] == "c1"
