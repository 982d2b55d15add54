"""The commands that record what a run made and spent: submit, usage and finish."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import click
import msgspec

from dashboard import formatting
from dashboard.accounting.model_names import is_grok
from dashboard.atomic_write import write_atomically
from dashboard.errors import UserError
from dashboard.runner import log_ownership, options, storage, typed_usage
from dashboard.runner.responses import Answer, Answers, prices
from dashboard.runner.run_log import Event, Run, RunLog, locked, now
from dashboard.runner.statuses import status_event
from dashboard.runner.workspace import LocalRun
from dashboard.schema.fields import COUNTERS, FAILED, PENDING, SCORED


@dataclass(frozen=True)
class Submission:
    path: Path
    score: float | None
    label: str | None
    notes: str | None
    idempotency_key: str | None
    meta: Sequence[tuple[str, str]]
    usage: Mapping[str, Any]
    """The usage flags that were given."""


def submit(run: LocalRun, submission: Submission) -> Answer:
    # The candidate is written before it is judged, so a slow or killed judge loses nothing and blocks nobody.
    with locked(run.log) as log:
        key = submission.idempotency_key
        candidate = next(
            (c for c in log.candidates.values() if key and c.event.get("idempotency_key") == key), None
        )
        if candidate:
            log.append()  # The first attempt may have died before its newline reached the disk.
            click.echo(f"This --idempotency-key was used for {candidate.id}; nothing was added.", err=True)
        else:
            event = _candidate_event(run, log, submission)
            if event["judge"]:
                # The path is private, so it stays out of the report.
                write_atomically(
                    _path_note(run, event["candidate_id"]), [os.fsencode(submission.path.absolute())]
                )
            log.append(event)
            candidate = log.candidate(None)
    if candidate.awaits_judge and run.settings.judge:
        advice = (
            f"{candidate.id} is recorded, but not its score. Give that with `harness score {candidate.id} N`."
        )
        with storage.advising(advice):
            log = _judge(run, candidate.id, submission.path)
    return _first_answer(log, candidate.id)


def _candidate_event(run: LocalRun, log: RunLog, submission: Submission) -> Event:
    if log.finished:
        raise UserError(
            f"The run {formatting.quoted(log.header['run_id'])} is finished. To add to it, repeat its "
            "`harness run start` with --resume; otherwise start a run with a new --id."
        )
    filled_meta = {"file": click.format_filename(submission.path.name), "sha256": _sha256(submission.path)}
    filled_meta |= _usage_meta(submission.usage)
    if run.settings.judge:
        filled_meta["scored_by"] = "judge" if submission.score is None else "submitter"
    if taken := sorted(filled_meta.keys() & dict(submission.meta).keys()):
        raise UserError(f"harness fills in the --meta name {formatting.quoted(taken[0])}. Choose another.")
    usage = _current_usage(run, log, submission.usage)
    return {
        "type": "candidate",
        "candidate_id": log.next_id(),
        "status": PENDING if submission.score is None else SCORED,
        "score": submission.score,
        "label": submission.label,
        "notes": submission.notes,
        **_timing(log),
        **usage,
        "meta": filled_meta | dict(submission.meta),
        "idempotency_key": submission.idempotency_key,
        "judge": True if run.settings.judge and submission.score is None else None,
    }


def _timing(log: RunLog) -> Event:
    # A clock that is set back must not reorder the candidates.
    at = max(now(), *(event.get("submitted_at") or event.get("started_at", "") for event in log.events))
    try:
        elapsed = datetime.fromisoformat(at) - datetime.fromisoformat(log.header.get("started_at", at))
    except (ValueError, TypeError):
        raise UserError(
            f"A time in {log.path} is not ISO 8601 in UTC. Correct it, then submit again."
        ) from None
    return {"submitted_at": at, "elapsed_seconds": elapsed.total_seconds()}


def _sha256(path: Path) -> str:
    if not path.is_file():
        cause = "is not a file" if path.exists() else "does not exist"
        raise UserError(f"{path} {cause}. Give the path of the one file to submit; archive a folder first.")
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _path_note(run: LocalRun, candidate_id: str) -> Path:
    """The file that says where a candidate was, until it has been judged."""
    return run.file(storage.digest(candidate_id)).with_suffix(".path")


def judge_pending(run: LocalRun, judge: list[str]) -> None:
    """Judge the candidates whose `submit` ended before its judge did."""
    run = LocalRun(run.folder, msgspec.structs.replace(run.settings, judge=judge))
    for candidate in RunLog(run.log).candidates.values():
        if candidate.awaits_judge and candidate.status == PENDING and run.settings.judge:
            with suppress(FileNotFoundError):
                _judge(run, candidate.id, Path(os.fsdecode(_path_note(run, candidate.id).read_bytes())))


def _judge(run: LocalRun, candidate_id: str, path: Path) -> RunLog:
    from dashboard.runner.judge import run_judge

    # A retry waits here for the first attempt's verdict, and takes over if that attempt died.
    with storage.lock(run.folder, f"{run.log.stem}-{storage.digest(candidate_id)}"):
        log = RunLog(run.log)
        if not (candidate := log.candidate(candidate_id)).awaits_judge:
            return log
        if not path.is_file() or _sha256(path) != candidate.event.get("meta", {}).get("sha256"):
            click.echo(f"The file changed before {candidate_id} was judged. Submit it anew.", err=True)
            return log
        verdict = run_judge(run.settings.judge, path.absolute(), run.folder, run.settings.judge_seconds)
        if verdict.output:
            click.echo(f"The judge's last output:\n{verdict.output}", err=True)
        with locked(run.log) as log:
            candidate = log.candidate(candidate_id)
            # What a person decided while the judge was at work stands.
            judged = FAILED if verdict.failure else SCORED
            status = judged if candidate.status == PENDING else candidate.status
            score = verdict.score if candidate.score is None else None
            log.append(status_event(candidate, status, score, verdict.failure) | {"judge": True})
        _path_note(run, candidate_id).unlink(missing_ok=True)
    return log


def _first_answer(log: RunLog, candidate_id: str) -> Answer:
    """Answer from the log as it stood when the submission was complete, so that a retry gets the same."""
    end = max(
        index
        for index, event in enumerate(log.events)
        if event.get("candidate_id") == candidate_id and (event["type"] == "candidate" or event.get("judge"))
    )
    then = log if end == len(log.events) - 1 else Run(log.events[: end + 1])
    return Answers(then).candidate(then.candidate(candidate_id))


def record_usage(run: LocalRun, given: Mapping[str, Any]) -> Answer:
    with locked(run.log) as log:
        if not run.settings.metered and not given.keys() & {*COUNTERS, "cost_usd"}:
            raise UserError(
                "This run reads no agent log, so give its totals: --input-tokens and --output-tokens with "
                "the cache counters, or --total-tokens, or --cost-usd."
            )
        if log.finished and run.settings.metered:
            log_ownership.check_not_taken_over(run)
        usage = _current_usage(run, log, given, final=True)
        log.append({"type": "usage", **usage, "meta": _usage_meta(given) or None, "at": now()})
    return Answers(log).run()


def finish(run: LocalRun) -> Answer:
    with locked(run.log) as log:
        if not log.finished:
            log.append(*final_usage_events(run, log), {"type": "finish", "at": now()})
    return Answers(log).run()


def final_usage_events(run: LocalRun, log: RunLog) -> list[Event]:
    """The event, if one is needed, that brings the run's final usage up to its agent log."""
    usage = _current_usage(run, log, {}, final=True)
    # A usage event that is still current is kept, because it may carry a reported cost.
    is_current = all(log.final.get(name) == usage.get(name) for name in (*COUNTERS, "incomplete"))
    return [{"type": "usage", **usage, "at": now()}] if usage and not is_current else []


def _current_usage(
    run: LocalRun, log: RunLog, given: Mapping[str, Any], final: bool = False
) -> dict[str, Any]:
    meter = run.meter()
    if meter and (typed := [options.flag(name) for name in COUNTERS if name in given]):
        raise UserError(
            f"This run reads its counters from a --{meter.agent}-jsonl log. "
            f"Repeat the command without {formatting.listing(typed, limit=len(typed))}."
        )
    usage = typed_usage.stored_usage(given, log.model)
    typed_usage.check_cumulative(usage, log.snapshots)
    if is_grok(log.model) and 0 < given.get("cache_read_tokens", 0) <= given.get("input_tokens", 0):
        click.echo(
            "--input-tokens was taken as fresh input. Grok's own figure includes the cache reads: "
            "with that one, give them as --cached-input-tokens.",
            err=True,
        )
    if meter is None:
        return usage
    if not run.settings.paused:
        if run.file("search").exists():
            from dashboard.runner.sessions import follow_new_logs

            follow_new_logs(run, meter)
        meter.refresh()
        run.save_meter(meter)
    measured = meter.run_usage(log.model, prices(), final=final)
    if usage.get("cost_usd"):  # A reported cost does not rest on the table's tier.
        measured.pop("cost_caveat", None)
    return measured | usage


def _usage_meta(given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name in typed_usage.META_FLAGS if name in given}
