"""Harbor's jobs open as they are."""

import json
import random
import sys
from pathlib import Path

import pytest

from dashboard.exports.downloads import DOWNLOADS
from dashboard.web.components.panel import candidate_details
from tests.exports.test_round_trip import ROUTES, figures
from tests.other_tools.harbor_jobs import (
    PRIVATE,
    error,
    result,
    start_trial,
    usage,
    write_job,
    write_trajectory,
    write_trial,
)
from tests.reports.reading import counting, export, load, open_folder, places, values, write
from tests.web.test_panels import words

FIRST = "task-1__0000000"
HAIKU, SONNET = "claude-haiku-4-5", "claude-sonnet-4-6"


@pytest.fixture
def job(tmp_path):
    return write_job(tmp_path / "jobs" / "with-plan")


def steps(*spent):
    stages = [{"step_name": f"step-{n}", "agent_result": one} for n, one in enumerate(spent)]
    return result(agent_result=None, step_results=stages)


def cost(job):
    dataset = load(job)
    assert dataset.problems == []
    candidate = dataset.candidate(0)
    return round(candidate["usd"], 6), candidate["working"], candidate["estimated"]


@pytest.mark.parametrize("only_results", [False, True])
@pytest.mark.parametrize(
    ("start", "path"),
    [("..", "."), (".", "."), (".", FIRST), (FIRST, "."), (FIRST, ".."), (FIRST, "result.json")],
)
def test_any_path_gives_the_same_run(job, monkeypatch, start, path, only_results):
    write_trial(job, result())
    start_trial(job, "task-2__Running")
    if only_results:
        for file in [file for file in job.rglob("*.*") if file.name != "result.json"]:
            file.unlink()
    monkeypatch.chdir(job / start)
    dataset = load(Path(path))
    fields = ("strategy", "exercise", "run_id", "harness", "model", "score", "active_seconds", "cost_usd")
    assert values(dataset, *fields) == [("with-plan", "task-1", FIRST, "claude-code", SONNET, 1, 150, 0.5)]
    assert dataset.directions == {"task-1": "max"}
    assert dataset.problems + dataset.hints + dataset.unrelated == []


def test_a_link_keeps_the_jobs_name_and_overlapping_paths_count_once(job, tmp_path):
    trial = write_trial(job, result())
    (link := tmp_path / "latest").symlink_to(job)
    for paths in ([link], [link / FIRST / "result.json"], [link, job, trial, trial / "result.json"]):
        assert values(load(*paths), "strategy") == ["with-plan"]


def test_other_reports_in_a_job_and_a_table_named_result_are_read(job):
    write_trial(job, result(trial_name="named-by-hand"))
    write(job / "baseline" / "result.json", [{"exercise": "task-1", "strategy": "by hand", "score": 0}])
    dataset = load(job)
    assert (sorted(values(dataset, "strategy")), dataset.problems) == (["by hand", "with-plan"], [])


def test_a_summary_points_to_its_folder(job):
    assert "give the job's folder" in load(job / "result.json").problems[0].cause


def test_only_new_results_are_opened_and_no_trial_is_walked(job):
    write_trajectory(write_trial(job, result()), 5)
    start_trial(job, "task-2__Running")
    touched, watched = [], [str(job)]

    def watch(event, arguments):
        if watched and event in ("open", "os.scandir") and not isinstance(arguments[0], int | None):
            touched.append(Path(arguments[0]))

    def look():
        touched.clear()
        folder.at_once()
        return [str(path.relative_to(job)) for path in touched if job in path.parents]

    folder = open_folder(job)
    sys.addaudithook(watch)
    try:
        assert look() == [f"{FIRST}/result.json"]
        assert look() == []
        write_trial(job, result("task-3"))
        assert look() == ["task-3__0000000/result.json"]
    finally:
        watched.clear()


@pytest.mark.parametrize(
    ("fields", "counts"),
    [
        ({"reward_valid": False, "exception_info": error("SomethingNew")}, False),
        ({"reward_valid": True, "exception_info": error("ApiError")}, True),
        ({"exception_info": error("AgentTimeoutError")}, True),
        ({"exception_info": error("SomethingNew")}, True),
        ({"exception_info": error("ApiError")}, False),
        ({"exception_info": error("ApiError", policy_override={"has_valid_reward": True})}, True),
        ({"step_results": [{"step_name": "a", "exception_info": error("ApiError")}]}, False),
        ({"verifier_result": None}, False),
        ({"verifier_result": {"rewards": {"accuracy": 0.5}}}, True),
    ],
)
def test_which_rewards_count(job, fields, counts):
    write_trial(job, result(**fields))
    dataset = load(job)
    assert (counting(dataset), dataset.problems) == ([counts], [])


def test_the_kind_of_an_error_is_the_note(job):
    write_trial(job, result(exception_info=error("ApiError")))
    assert values(load(job), "status", "notes") == [("failed", "ApiError")]


def test_several_rewards_need_one_named_reward(job):
    write_trial(job, result("a", verifier_result={"rewards": {"style": 1, "reward": 0}}))
    write_trial(job, result("b", verifier_result={"rewards": {"style": 1, "speed": 0}}))
    dataset = load(job)
    assert values(dataset, "exercise", "score") == [("a", 0)]
    assert places(dataset) == [("b__0000000/result.json", 0, "verifier_result.rewards")]


# Sonnet costs $3 a million for fresh input, $0.30 for reads, $3.75 for writes and $15 for output.
@pytest.mark.parametrize(
    ("spent", "writes", "expected"),
    [
        (usage(), 15_000, (0.5, 22_000, False)),
        (usage(cost=None), 15_000, (0.12525, 22_000, False)),
        (usage(cost=0), 15_000, (0.12525, 22_000, False)),
        (usage(85_000, cost=None), 15_000, (0.12525, 22_000, False)),
        (usage(cost=None, model_usage={SONNET: usage()}), 15_000, (0.12525, 22_000, False)),
        (usage(cost=None), None, (0.114, 22_000, True)),
        (usage(cost=None), "damaged", (0.114, 22_000, True)),
        (
            usage(200_000, 160_000, 4_000, None, model_usage={SONNET: usage(), HAIKU: usage()}),
            9,
            (0.152, 44_000, True),
        ),
    ],
)
def test_cache_writes_come_from_the_trajectory(job, spent, writes, expected):
    write_trajectory(write_trial(job, result(agent_result=spent)), writes)
    assert cost(job) == expected


def test_a_missing_trajectory_is_given_as_the_reason(job):
    write_trial(job, result(agent_result=usage(cost=None)))
    assert "trajectory" in values(load(job), "incomplete")[0]


@pytest.mark.parametrize(
    ("spent", "expected"),
    [
        ((usage(), usage(), None), (1, 44_000, False)),
        ((usage(), usage(cost=None)), (0.5, 44_000, True)),
        ((usage(cost=None), usage(cost=None)), (0.2505, 44_000, False)),
        ((usage(cost=None), usage(None, None, None, None)), (0.114, 22_000, True)),
        ((usage(model_usage={SONNET: usage()}), usage()), (1, 44_000, False)),
    ],
)
def test_steps_are_summed_and_a_gap_is_marked(job, spent, expected):
    trial = write_trial(job, steps(*spent))
    for number in range(2):
        write_trajectory(trial / "steps" / f"step-{number}", 15_000)
    assert cost(job) == expected


@pytest.mark.parametrize(
    "content",
    [
        "",
        json.dumps(result())[:300],
        "[" * 100_000,
        "null",
        json.dumps(result(schema_version=2)),
        json.dumps(result(reward=PRIVATE)),
        json.dumps(result(agent_result=usage(10**30))),
        json.dumps(result(agent_result=usage(-1))),
        json.dumps(result(reward="\ud800")),
        json.dumps(result(agent_result=usage(model_usage={"\ud800": usage()}))),
    ],
    ids=range(10),
)
def test_a_damaged_result_costs_that_trial_until_it_is_whole(job, content):
    write_trial(job, result("task-2"))
    file = write(write_trial(job, result()) / "result.json", content)
    folder = open_folder(job)
    dataset = folder.at_once()
    assert values(dataset, "exercise") == ["task-2"]
    assert [problem.file for problem in dataset.problems] == [f"{FIRST}/result.json"]
    assert PRIVATE not in str(dataset.problems)
    write(file, json.dumps(result()).encode("utf-16"))
    assert (len(folder.at_once().runs), folder.at_once().problems) == (2, [])


def test_a_job_followed_trial_by_trial_ends_as_one_read_at_once(job):
    folder = open_folder(job)
    for number in range(40):
        spent = [usage(), usage(cost=None), None, usage(2**33), usage(-1)][number % 5]
        write_trial(job, result(number=number, agent_result=spent))
        folder.at_once()
    (job / FIRST / "result.json").unlink()
    followed, fresh = folder.at_once(), load(job)
    assert (export(followed), followed.problems) == (export(fresh), fresh.problems)
    assert figures(followed.ignoring_reported_costs) == figures(fresh.ignoring_reported_costs)


def write_mixed_trials(job):
    write_trial(job, result("a", exception_info=error("ApiError"), agent_result=None))
    write_trial(job, result("b", agent_result=usage(cost=None)))
    write_trajectory(write_trial(job, result("c", agent_result=usage(cost=None))), 15_000)
    write_trial(job, result("d", 1, 0, agent_result=usage(model_usage={HAIKU: usage()})))
    write_trial(job, steps(usage(), usage(cost=None)))


def test_nothing_private_is_shown_or_exported(job):
    write_mixed_trials(job)
    write_trial(job, result("damaged", agent_info=PRIVATE))
    dataset = load(job)
    panels = [words(candidate_details(dataset, row)) for row in range(len(dataset.candidates))]
    assert all("Harbor" in panel and "result.json" in panel for panel in panels)
    assert PRIVATE not in str(
        [panels, dataset.problems, dataset.candidates.to_pylist(), dataset.runs.to_csv()]
    )
    for route in DOWNLOADS:
        assert PRIVATE.encode() not in export(dataset, route)


@pytest.mark.parametrize("route", ROUTES)
def test_an_export_reads_back_to_the_same_figures(job, tmp_path, route):
    write_mixed_trials(job)
    dataset = load(job)
    again = load(write(tmp_path / route, export(dataset, route)))
    assert (figures(again), again.problems) == (figures(dataset), [])


ODD = [None, True, 0, -1, 0.5, 1e308, 2**53, 10**400, float("nan"), "", " ", "\0", "\ud800", "..", [], {}]
ODD += ["0001-01-01T00:00:00+23:00", "2026-12-01T09:00:00"]


def mutated(generator, value):
    if generator.random() < 0.02:
        return generator.choice(ODD)
    if isinstance(value, dict):
        return {key: mutated(generator, inner) for key, inner in value.items() if generator.random() > 0.02}
    return [mutated(generator, inner) for inner in value] if isinstance(value, list) else value


def check_mutated_trials(job, seed):
    generator = random.Random(seed)
    split = usage(cost=None, model_usage={HAIKU: usage()})
    kinds = [result(exception_info=error("ApiError")), result(agent_result=split), steps(split, split)]
    for number in range(150):
        name = f"task__{number:07}"
        text = json.dumps(mutated(generator, generator.choice(kinds) | {"trial_name": name}))
        write(job / name / "result.json", text[: generator.randrange(20 * len(text))])
        write_trajectory(job / name, generator.choice([*ODD, 15_000, 50_000]))
    dataset = load(job)
    assert len({*dataset.runs["file"], *(problem.file for problem in dataset.problems)}) == 150
    assert PRIVATE not in str(dataset.problems) + export(dataset).decode()


def test_a_mutated_result_is_read_or_is_a_problem(job):
    check_mutated_trials(job, seed=0)


@pytest.mark.parametrize(("start", "runs", "problems"), [("00.000000Z", 1, 1), ("00.000001Z", 2, 2)])
def test_two_trials_of_one_name_in_a_job_are_a_problem(tmp_path, start, runs, problems):
    job = write_job(tmp_path / "job")
    write_trial(job, result())
    write(job / "task-1__0000009/result.json", json.dumps(result(started_at=f"2026-12-01T09:00:{start}")))
    dataset = load(tmp_path)
    assert (len(dataset.runs), len(dataset.problems)) == (runs, problems)


@pytest.mark.parametrize(("number", "listed"), [(0, []), (1, [("a/job", 0, "strategy")])])
def test_jobs_of_one_name_are_a_problem_unless_one_is_a_copy(tmp_path, number, listed):
    write_trial(write_job(tmp_path / "a/job"), result())
    write_trial(write_job(tmp_path / "b/job"), result(number=number))
    dataset = load(tmp_path)
    assert (len(dataset.runs), places(dataset)) == (1 + number, listed)
