"""Harbor's jobs, Terminal-Bench's among them. Each trial's result.json is one run with one candidate."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from dashboard.reports.harbor_names import HARBOR
from dashboard.reports.problems import BadFile
from dashboard.reports.sources.source import Parts, RecordSource, Report, Stamp, stamp_of
from dashboard.reports.sources.tools.harbor_result import Trial, read_trial
from dashboard.reports.sources.tools.harbor_usage import usage_of

_RESULT = "result.json"
_JOB_FILES = {"job.log", "config.json", "lock.json"}
_BESIDE_TRIALS = {*_JOB_FILES, _RESULT, "analysis.json", "check_report.json"}
_FILES_OF_A_TRIAL = ({"trial.log", "config.json", "lock.json"}, {"trial.log", "agent", "verifier"})
_TRIAL_FOLDER = re.compile(r"__[0-9A-Za-z]{7}\Z")


class HarborTrials(RecordSource):
    tool = HARBOR
    endings = (".json",)
    part_markers = (_RESULT, "job.log", "trial.log")

    def claims(self, report: Report) -> bool:
        return Path(report.location).name == _RESULT and _kind_of_result(report.document) is not None

    def parts(self, folder: Path, names: Collection[str]) -> Parts | None:
        match _kind_of_folder(folder, set(names)):
            case "trial":
                return Parts([_RESULT], others=[])
            case "job":
                trials = set(filter(_TRIAL_FOLDER.search, names))
                others = set(names) - trials - _BESIDE_TRIALS
                return Parts([f"{trial}/{_RESULT}" for trial in sorted(trials)], others)
        return None

    def records(self, report: Report) -> Iterable[dict[str, Any]]:
        trial = read_trial(report)
        # The search has already followed the links to a job's own trials.
        folder = (
            report.location.removesuffix(f"/{_RESULT}")
            if report.source
            else str(report.path.parent.resolve())
        )
        model = trial.agent_info.model_info
        record = {
            "exercise": trial.task_name,
            "run_id": trial.trial_name,
            "strategy": _job_name(folder),
            "harness": trial.agent_info.name,
            "model": model.name if model else None,
            "direction": "max",
            "started_at": trial.started_at,
            "active_seconds": _active_seconds(trial),
        }
        return [record | _outcome(trial) | usage_of(trial, folder)]


def _kind_of_result(document: object) -> str | None:
    match document:
        case {"task_name": _, "trial_name": _, "agent_info": _}:
            return "trial"
        case {"n_total_trials": _, "stats": _}:
            return "job"
    return None


def _kind_of_folder(folder: Path, names: set[str]) -> str | None:
    """Tell a job or a trial by Harbor's files in it, or by its result.json where only that was kept."""
    if names >= _JOB_FILES:
        return "job"
    if any(names >= files for files in _FILES_OF_A_TRIAL):
        return "trial"
    result = folder / _RESULT
    return _kind_of_file(result, stamp_of(result.stat())) if result.is_file() else None


@lru_cache(maxsize=2**16)
def _kind_of_file(path: Path, stamp: Stamp) -> str | None:
    """The stamp is in the cache's key, so that a search opens only a file that has changed."""
    try:
        return _kind_of_result(Report(str(path), "", False, stamp[0], stamp).document)
    except BadFile:
        return None


def _job_name(trial_folder: str) -> str | None:
    return trial_folder.rsplit("/", 2)[-2] or None


def _outcome(trial: Trial) -> dict[str, Any]:
    rewards = (trial.verifier_result.rewards if trial.verifier_result else None) or {}
    if len(rewards) > 1 and "reward" not in rewards:
        cause = f"it has {len(rewards)} rewards and none is named `reward`, so its score is not known"
        raise BadFile(cause, field="verifier_result.rewards")
    errors = [stage.exception_info for stage in (trial, *(trial.step_results or ())) if stage.exception_info]
    is_valid = trial.reward_valid
    if is_valid is None:
        is_valid = not any(error.voids_reward() for error in errors)
    score = rewards["reward"] if "reward" in rewards else next(iter(rewards.values()), None)
    return {
        "score": score,
        "status": "scored" if is_valid and score is not None else "failed",
        "notes": ", ".join(dict.fromkeys(error.exception_type for error in errors)) if errors else None,
    }


def _active_seconds(trial: Trial) -> float | None:
    if trial.agent_execution:
        return trial.agent_execution.seconds()
    steps = [step.agent_execution.seconds() for step in trial.step_results or () if step.agent_execution]
    return sum(filter(None, steps)) if steps and None not in steps else None
