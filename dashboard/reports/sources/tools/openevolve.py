"""OpenEvolve's output folders: each is one run, read from its trace or else from its checkpoints."""

import io
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dashboard.formatting import listing, plural, quoted
from dashboard.reports.problems import LISTED_ALIKE, TOO_LARGE, BadFile, Problem, report_lines
from dashboard.reports.sources.source import Report
from dashboard.reports.sources.text import NO_OBJECT, json_lines, parse_json, stops_half_way
from dashboard.reports.sources.tools.evolution import (
    EvolutionSource,
    Program,
    Values,
    as_name,
    model_name,
    object_at,
    report_bad_values,
)
from dashboard.schema.fields import MAX_FILE_BYTES, MAX_LINE_BYTES

_TRACES = ("evolution_trace.jsonl", "evolution_trace.jsonl.gz")
_FAILURES = ("evolution_trace_failures.jsonl", "evolution_trace_failures.jsonl.gz")
_CHECKPOINT = re.compile(r"checkpoint_(\d+)")
_USUAL_CHECKPOINTS = tuple(f"checkpoint_{number}" for number in (5, 10, 20, 25, 50, 100, 500, 1000))
"""A marker is an exact name, so these stand for all by which a `checkpoints` folder could be known."""
_MAX_PROGRAM_BYTES = 32 * 2**20


class OpenEvolveFolders(EvolutionSource):
    tool = "OpenEvolve"
    endings = (".jsonl",)
    main_files = _TRACES
    side_markers = (*_TRACES, "checkpoints")
    markers = (*side_markers, *_USUAL_CHECKPOINTS, "programs")
    tool_entries = re.compile(
        r"checkpoints|checkpoint_\d+|best|logs|artifacts|manual_tasks_queue|programs|metadata\.json|best_program_info\.json"
        r"|evolution_trace(\.json|_failures\.jsonl)(\.gz)?"
    )
    why_incomplete = "OpenEvolve does not keep the usage of every call."

    def claims(self, report: Report) -> bool:
        if report.kind == "file":
            return report.path.name in _TRACES or _starts_like_a_trace(report)
        if self.main_file(report.path):
            return not self.other_entries(report.path)
        if _CHECKPOINT.fullmatch(report.path.name) and not report.named:
            return False  # As runs of their own, checkpoints would count each program many times.
        is_found_below = any((report.path / "checkpoints" / name).is_dir() for name in _USUAL_CHECKPOINTS)
        if is_found_below and self.other_entries(report.path):
            return False
        return any(_holds_programs(folder) for folder in _program_folders(report.path))

    def stamps(self, folder: Path) -> Iterable[Path]:
        programs = _program_folders(folder)
        # Only the newest checkpoint is still being written. Elsewhere, the folders show what comes and goes.
        newest = [Path(file.path) for file in _program_files(programs[0])] if programs else []
        named = [folder / name for name in (*_TRACES, *_FAILURES, "checkpoints")]
        return [folder, *named, *programs, *newest]

    def side_files(self, folder: Path, names: Collection[str]) -> Collection[str]:
        if self.main_file(folder):
            return self.tool_names(names)
        return set(self.tool_names(names)) - {"checkpoints"} if _program_folders(folder) else ()

    def programs(self, report: Report, problems: list[Problem]) -> list[Program]:
        is_folder = report.kind == "folder"
        folder, trace = (
            (report.path, self.main_file(report.path)) if is_folder else (report.path.parent, report.path)
        )
        is_whole_run = is_folder or report.path.name in _TRACES
        programs = _read_lines(report, trace, _traced, problems) if trace else []
        programs = list({program.id: program for program in programs}.values())
        if is_whole_run:
            programs = programs or _checkpointed(report.label, folder, problems)
            for path in (folder / name for name in _FAILURES):
                programs += _read_lines(report, path, _failed_iteration, problems) if path.is_file() else []
        if not any(program.score is not None for program in programs) and not all(
            program.failure for program in programs
        ):
            cause = "its evaluator gives no combined_score, and a mean of other metrics is no score"
            problems.append(Problem(report.label, 0, "score", cause, "Its programs have no score"))
        if is_folder and (others := self.other_entries(folder)):
            cause = f"this OpenEvolve folder also holds {listing([quoted(name) for name in others], 5)}"
            problems.append(Problem(report.label, 0, "", cause, "To read one, give it as a further PATH"))
        return programs


def _starts_like_a_trace(report: Report) -> bool:
    first = report.json_text[:MAX_LINE_BYTES].partition(b"\n")[0]
    return b'"child_metrics"' in first and any(
        record.keys() >= {"child_id", "child_metrics", "parent_id"} for _, record in json_lines([first], {})
    )


def _read_lines(
    report: Report,
    path: Path,
    read: Callable[[dict[str, Any], Values], Program | None],
    problems: list[Problem],
) -> list[Program]:
    """Read a trace or its list of failures. A bad line, or a bad file, costs only itself."""
    programs, values = [], Values()
    skipped: dict[int, str] = {}
    bad: dict[int, str] = {}
    unit = "failure" if path.name in _FAILURES else "line"
    try:
        file = replace(report, location=str(path), size=path.stat().st_size)
        for number, record in json_lines(_lines_of(file), skipped):
            if program := read(record, values):
                programs.append(program)
            else:
                skipped[number] = "it has no child_id"
            if cause := values.take_cause():
                bad[number] = cause
    except (BadFile, OSError) as error:
        cause = error.cause if isinstance(error, BadFile) else f"cannot open it: {error.strerror}"
        problems.append(Problem(report.label, 0, path.name, cause, "The file was skipped"))
        return []
    report_lines(report.label, skipped, problems, unit)
    report_bad_values(report.label, bad, problems, unit)
    return programs


def _lines_of(file: Report) -> Iterator[bytes]:
    """Yield one line at a time, since a trace is mostly prompts. A last line that is being written waits."""
    if file.size > MAX_FILE_BYTES:
        raise BadFile(TOO_LARGE)
    with (
        io.BytesIO(file.read_bytes()) if file.path.suffix.lower() == ".gz" else file.path.open("rb") as lines
    ):
        for line in lines:
            if line.endswith(b"\n") or not (stops_half_way(line) and file.must_wait()):
                yield line


def _traced(record: dict[str, Any], values: Values) -> Program | None:
    if not (name := as_name(record.get("child_id"))):
        return None
    program = _evaluated(name, record, object_at(record, "child_metrics"), values)
    seconds = object_at(record, "metadata").get("iteration_time")
    program.seconds_taken = values.number(seconds, "iteration_time", high=program.timestamp or 1e9) or 0
    return program


def _failed_iteration(record: dict[str, Any], values: Values) -> Program:
    program = _call(None, record.get("timestamp"), record, values)
    program.failure = "This iteration made no program."
    return program


def _evaluated(name: str, record: dict[str, Any], metrics: dict[str, Any], values: Values) -> Program:
    program = _call(name, record.get("timestamp"), object_at(record, "metadata"), values)
    program.score = values.score(metrics.get("combined_score"))
    error = metrics.get("error")
    if metrics.get("timeout") is True:
        program.failure = "The evaluation timed out."
    # Beside a score, a number named `error` is an ordinary metric.
    elif (error and isinstance(error, str | bool)) or (error is not None and program.score is None):
        program.failure = "The evaluation ended in an error."
    return program


def _call(name: str | None, timestamp: object, metadata: dict[str, Any], values: Values) -> Program:
    usage = object_at(metadata, "token_usage")
    return Program(
        name,
        values.timestamp(timestamp),
        model=model_name(metadata.get("llm_model") or usage.get("model")),
        tokens=values.tokens(usage, "prompt_tokens", "completion_tokens"),
    )


@dataclass(slots=True)
class _Saved:
    program: Program
    parent: str | None
    generation: object
    is_migrant: bool


def _program_folders(folder: Path) -> list[Path]:
    """List the checkpoints' folders of programs, newest first. The folder may be one checkpoint itself."""
    if _CHECKPOINT.fullmatch(folder.name) and (folder / "programs").is_dir():
        return [folder / "programs"]
    numbered = []
    with suppress(OSError):
        for entry in (folder if folder.name == "checkpoints" else folder / "checkpoints").iterdir():
            if (found := _CHECKPOINT.fullmatch(entry.name)) and (entry / "programs").is_dir():
                numbered.append((int(found[1]), entry / "programs"))
    return [path for _, path in sorted(numbered, reverse=True)]


def _program_files(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        files = [entry for entry in entries if entry.name.endswith(".json") and entry.is_file()]
    return sorted((file for file in files if not file.name.startswith(".")), key=lambda file: file.name)


def _holds_programs(folder: Path) -> bool:
    """Say whether a checkpoint is OpenEvolve's, since training jobs have checkpoints too."""
    for file in _program_files(folder):
        with suppress(ValueError):
            if _parsed(file).keys() >= {"id", "metrics"}:
                return True
    return False


def _parsed(file: os.DirEntry[str]) -> dict[str, Any]:
    try:
        if file.stat().st_size > _MAX_PROGRAM_BYTES:
            raise ValueError(f"it is over the limit of {_MAX_PROGRAM_BYTES // 2**20} MiB a program")
        record = parse_json(Path(file).read_bytes())
    except OSError as error:
        raise ValueError(f"cannot open it: {error.strerror}") from None
    except UnicodeError:
        raise ValueError("it is no text in UTF-8") from None
    if not isinstance(record, dict):
        raise ValueError(NO_OBJECT)
    return record


def _checkpointed(label: str, folder: Path, problems: list[Problem]) -> list[Program]:
    """Merge the checkpoints. Each repeats most of the one before, so a program's newest good file is enough."""
    saved: dict[str, _Saved] = {}
    read: set[str] = set()
    faults = []
    for programs in _program_folders(folder):
        for file in _program_files(programs):
            if file.name in read:
                continue
            values, action = Values(), "The value was left out"
            try:
                name, one = _saved(_parsed(file), values)
                saved.setdefault(name, one)
                read.add(file.name)
                cause = values.take_cause()
            except ValueError as error:
                cause, action = str(error), "The file was skipped"
            if cause:
                place = f"{programs.parent.name}/programs/{as_name(file.name) or '…'}"
                faults.append(Problem(label, 0, place, cause, action))
    problems.extend(faults[:LISTED_ALIKE])
    if unlisted := len(faults[LISTED_ALIKE:]):
        cause = f"it has {plural(unlisted, 'more bad program file')}"
        problems.append(Problem(label, 0, "", cause, "What was bad was left out", count=unlisted))
    return list(_without_copies(saved))


def _saved(record: dict[str, Any], values: Values) -> tuple[str, _Saved]:
    if not (name := as_name(record.get("id"))):
        raise ValueError("it has no id")
    program = _evaluated(name, record, object_at(record, "metrics"), values)
    is_migrant = object_at(record, "metadata").get("migrant") is True
    return name, _Saved(program, as_name(record.get("parent_id")), record.get("generation"), is_migrant)


def _without_copies(saved: dict[str, _Saved]) -> Iterator[Program]:
    """Drop the copies that are made for other islands. One stands in for an original that no checkpoint kept."""
    replaced = set()
    for one in sorted(saved.values(), key=lambda one: one.program.timestamp or 0):
        parent = saved.get(one.parent or "")
        if one.is_migrant:
            if parent is None and one.parent not in replaced:
                replaced.add(one.parent)
                yield one.program
        elif not (parent and _fills_an_island(one, parent)):
            yield one.program


def _fills_an_island(one: _Saved, parent: _Saved) -> bool:
    """An empty island gets an unmarked copy of the best program. A real child is a generation later."""
    is_alike = one.generation == parent.generation and one.program.score == parent.program.score
    return is_alike and one.generation is not None and not one.program.tokens
