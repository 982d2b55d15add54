"""Inspect's logs. Each sample and epoch is a run with one candidate."""

import hashlib
import json
import math
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from dashboard.formatting import listing, plural, quoted
from dashboard.reports.problems import BadFile, Level, Problem
from dashboard.reports.sources.expansion import EXPANDED_BYTES, Allowance
from dashboard.reports.sources.source import RecordSource, Report, ending_of
from dashboard.reports.sources.tools.inspect_files import (
    Header,
    Sample,
    Step,
    read_archive,
    read_document,
    read_indented,
)
from dashboard.reports.sources.tools.inspect_usage import has_fresh_input, usage_fields
from dashboard.schema.fields import FAILED, INVALIDATED, MAX_FILE_BYTES, PENDING

_SIDE_FILES = ("logs.json", "listing.json", "overview.json", "eval-set.json")
_LOG_NAME = re.compile(r".*\.eval|\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d.*_.*\.json")
_JSON_OPENING = re.compile(rb'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_NO_NUMBER = "no number, boolean, yes, no, C, P, I or N"

Measure = tuple[str, ...]
"""A scorer's name, followed by a key where its value is a dictionary."""


class InspectLogs(RecordSource):
    tool = "Inspect"
    retries_runs = True
    endings = (".eval", ".json")
    side_markers = (*_SIDE_FILES, ".eval-set-id")

    def side_files(self, folder: Path, names: Collection[str]) -> Collection[str]:
        if ".eval-set-id" in names or any(map(_LOG_NAME.fullmatch, names)):
            return [*_SIDE_FILES, *(name for name in names if name.endswith(".checkpoints"))]
        return ()

    def claims(self, report: Report) -> bool:
        if ending_of(report.location) == ".eval" or _opens_like_a_log(report):
            return True
        if _JSON_OPENING.match(report.json_text):  # It may be compressed, or in another encoding.
            return True
        document = report.document
        spec = document.get("eval") if isinstance(document, dict) else None
        return isinstance(spec, dict) and "version" in document and {"task", "model"} <= spec.keys()

    def records(self, report: Report) -> Iterator[dict[str, Any] | Problem]:
        header, samples = _read(report)
        if not samples:
            if header.status != "started":
                yield Problem(report.label, 0, "", "it holds no samples", "It adds no run", level=Level.HINT)
            return
        measures = _measures(header, samples)
        is_unscored = not measures and any(sample.error is None for sample in samples)
        if is_unscored:
            action = "Its samples are pending, and count in no mean; `inspect score` scores them"
            yield Problem(report.label, 0, "", "it was never scored", action, level=Level.HINT)
        if len(measures) > 1:
            names = [quoted(".".join(measure)) for measure in measures]
            cause, action = (
                f"it has the scores {listing(names, limit=6)}",
                f"The first, {names[0]}, was taken",
            )
            yield Problem(report.label, 0, "", cause, action, level=Level.HINT)
        measure = measures[0] if measures else ()
        values = [_values(sample).get(measure) for sample in samples]
        scores = [_number(value) for value in values]
        if unread := sum(value is not None for value in values) - sum(score is not None for score in scores):
            cause = f"the score {quoted('.'.join(measure))} of {plural(unread, 'sample')} is {_NO_NUMBER}"
            if all(score is None for score in scores):
                raise BadFile(cause)
            yield Problem(report.label, 0, "score", cause, "They count as having no score")

        spec, run_name, is_fresh = header.eval, _run_name(report, header), has_fresh_input(header.eval)
        shared = {
            "strategy": _strategy(header.plan.steps),
            "model": spec.model,
            "effort": _effort(header),
            "direction": "max",
            "score_name": ".".join(measure) or None,
            "finished": not is_unscored,
        }
        repeated = sum(len(str(text)) for text in (*shared.values(), spec.task, spec.created, run_name))
        allowance = Allowance(EXPANDED_BYTES, report.size, "the names that its samples repeat expand")
        allowance.use(repeated * len(samples))
        for sample, score in zip(samples, scores, strict=True):
            yield {
                **shared,
                "exercise": f"{spec.task}/{sample.id}",
                "run_id": f"{run_name} epoch {sample.epoch}",
                "started_at": sample.started_at or spec.created,
                "candidate_id": "1",
                **_outcome(sample, score, is_unscored),
                "elapsed_seconds": sample.total_time,
                "active_seconds": sample.working_time,
                **usage_fields(sample.model_usage or {}, spec.model, is_fresh),
            }


def _opens_like_a_log(report: Report) -> bool:
    """Recognise a plain `.json` log by its first bytes, so that the rest need not be held."""
    try:
        with report.path.open("rb") as stream:
            return report.size <= MAX_FILE_BYTES and bool(_JSON_OPENING.match(stream.read(256)))
    except OSError:
        return False


def _read(report: Report) -> tuple[Header, list[Sample]]:
    """Read a log, keeping the last entry of each sample and epoch."""
    if ending_of(report.location) == ".eval":
        header, samples = read_archive(report.path)
    elif _opens_like_a_log(report) and (log := read_indented(report.path)):
        header, samples = log
    else:
        header, samples = read_document(report.json_text)
    return header, list({(str(sample.id), sample.epoch): sample for sample in samples}.values())


def _run_name(report: Report, header: Header) -> str:
    """What a log shares with those that repeat its samples: its retries, or its shards and their merged log."""
    if header.eval.shards is not None:
        return report.path.stem
    if (shards := report.path.parent.parent).suffix == ".shards":
        return shards.stem
    return header.eval.task_id or report.label


def _strategy(steps: list[Step]) -> str | None:
    """Name the solvers, with a digest of their arguments, which may be prompts or keys."""
    name = "+".join(step.solver for step in steps)
    arguments = [_without_instances(step.params) for step in steps]
    if not any(arguments):
        return name or None
    return f"{name} {hashlib.sha256(json.dumps(arguments, sort_keys=True).encode()).hexdigest()[:8]}"


def _without_instances(value: Any) -> Any:
    """Drop the random `instance` that Inspect gives some tools, which differs on every run."""
    if isinstance(value, list):
        return [_without_instances(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") == "tool" and isinstance(params := value.get("params"), dict):
        value = value | {"params": {name: item for name, item in params.items() if name != "instance"}}
    return {name: _without_instances(item) for name, item in value.items()}


def _effort(header: Header) -> str | None:
    task, model = header.plan.config, header.eval.model_generate_config
    tokens = model.reasoning_tokens if task.reasoning_tokens is None else task.reasoning_tokens
    settings = (
        task.reasoning_effort or model.reasoning_effort,
        task.effort or model.effort,
        None if tokens is None else f"{tokens} tokens",
    )
    return ", ".join(filter(None, settings)) or None


def _values(sample: Sample) -> dict[Measure, Any]:
    values: dict[Measure, Any] = {}
    for scorer, score in (sample.scores or {}).items():
        if isinstance(score.value, dict):
            values |= {(scorer, key): value for key, value in score.value.items()}
        elif not (isinstance(score.value, float) and math.isnan(score.value)):  # NaN stands for unscored.
            values[(scorer,)] = score.value
    return values


def _measures(header: Header, samples: list[Sample]) -> list[Measure]:
    """List what the samples were scored on, in the order of the task's scorers."""
    order = [scorer.name.rpartition("/")[2] for scorer in header.eval.scorers or []]
    found = dict.fromkeys(measure for sample in samples for measure in _values(sample))
    return sorted(found, key=lambda measure: order.index(measure[0]) if measure[0] in order else len(order))


def _number(value: Any) -> float | None:
    """Convert a score as Inspect's `value_to_float` does, but with None where that falls back on 0."""
    if isinstance(value, str):
        value = _GRADES.get(value, _WORDS.get(value.lower(), value))
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def _outcome(sample: Sample, score: float | None, is_unscored: bool) -> dict[str, Any]:
    if sample.invalidation is not None:
        return {"score": score, "status": INVALIDATED}
    if score is not None:
        return {"score": score}
    if sample.error is not None:
        return {"status": FAILED, "notes": "The sample ended in an error."}
    return {"status": PENDING if is_unscored else FAILED, "notes": "The sample has no score."}
