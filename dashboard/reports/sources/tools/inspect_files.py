"""The parts of an Inspect log that are read, from an `.eval` archive or a `.json` document."""

import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from dashboard.reports.problems import TOO_LARGE, BadFile
from dashboard.reports.sources.expansion import EXPANDED_BYTES, Allowance, Limit
from dashboard.reports.sources.text import parse_json
from dashboard.reports.sources.tools.inspect_layout import sample_texts
from dashboard.schema.fields import MAX_COUNT, MAX_FILE_BYTES

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]
Name = Annotated[str, Meta(min_length=1)]

LOG_VERSION = 2
MAX_MEMBER_BYTES = 200 * 2**20
"""Inspect splits a larger member into several zstd frames, and `zipfile` reads only the first."""
DAMAGED = "it is an Inspect log that is damaged or half-written"
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, OSError, ValueError, RuntimeError)
_VALUES = Limit("JSON values", 2_000_000, 20)
_JOURNAL_SUMMARY = re.compile(r"_journal/summaries/\d{1,9}\.json")


class ModelUsage(Struct):
    input_tokens: Count = 0
    output_tokens: Count = 0
    total_tokens: Count = 0
    input_tokens_cache_read: Count | None = None
    input_tokens_cache_write: Count | None = None
    reasoning_tokens: Count | None = None
    total_cost: float | None = None


class Score(Struct):
    value: Any = None


class Sample(Struct):
    """A sample or its summary. Fields that are not named here, such as the transcript, are never held."""

    id: int | Name
    epoch: int
    scores: dict[str, Score] | None = None
    model_usage: dict[str, ModelUsage] | None = None
    started_at: str | None = None
    working_time: float | None = None
    total_time: float | None = None
    error: Any = None
    invalidation: Any = None


class Config(Struct):
    reasoning_effort: str | None = None
    effort: str | None = None
    reasoning_tokens: int | None = None


class Step(Struct):
    solver: Name
    params: dict[str, Any] = {}


class Plan(Struct):
    steps: list[Step] = []
    config: Config = field(default_factory=Config)


class Scorer(Struct):
    name: str


class Eval(Struct):
    task: Name
    model: Name
    created: str
    task_id: str = ""
    scorers: list[Scorer] | None = None
    model_generate_config: Config = field(default_factory=Config)
    packages: dict[str, str] = {}
    shards: Any = None


class Header(Struct):
    eval: Eval
    plan: Plan = field(default_factory=Plan)
    status: str = "started"
    invalidated: bool = False


class _Document(Struct):
    """A `.json` log, less its transcripts."""

    version: Any = None
    eval: Any = None
    plan: Any = {}
    status: Any = "started"
    samples: list[Sample] | None = None


def read_document(data: bytes) -> tuple[Header, list[Sample]]:
    document = _decoded(data, _Document)
    return _header(msgspec.structs.asdict(document)), document.samples or []


def read_indented(path: Path) -> tuple[Header, list[Sample]] | None:
    """Read a `.json` log one sample at a time. Return None if that fails, and it has to be read whole."""
    rest = bytearray()
    try:
        with path.open("rb") as stream:
            samples = [_decoded(text, Sample) for text in sample_texts(stream, rest)]
        document = _decoded(bytes(rest), _Document) if samples else None
    except (BadFile, OSError):
        return None
    if document is None or document.samples != []:
        return None
    return _header(msgspec.structs.asdict(document)), samples


def read_archive(path: Path) -> tuple[Header, list[Sample]]:
    try:
        stream = path.open("rb")
    except OSError as error:
        raise BadFile(f"cannot open it: {error.strerror}") from None
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            return _Archive(archive, path.stat().st_size).read()
    except _ZIP_ERRORS:
        raise BadFile(DAMAGED) from None


class _Archive:
    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._bytes = Allowance(EXPANDED_BYTES, size, "its parts expand")
        self._values = Allowance(_VALUES, size, "its parts expand")
        self._archive = archive
        # A sample that ran again is written again under its name, and the last entry holds.
        self._members = {member.filename: member for member in archive.infolist()}

    def read(self) -> tuple[Header, list[Sample]]:
        opening = "header.json" if "header.json" in self._members else "_journal/start.json"
        if opening not in self._members:
            raise BadFile("it is an archive with no Inspect log in it")
        header = _header(next(self._decoded([opening], dict[str, Any])))
        samples = [sample for part in self._decoded(self._summaries(), list[Sample]) for sample in part]
        # Early summaries have no usage, and none says whether its sample was invalidated.
        if header.invalidated or all(sample.model_usage is None for sample in samples):
            names = [name for name in self._members if name.startswith("samples/") and name.endswith(".json")]
            samples += self._decoded(names, Sample)
        return header, samples

    def _summaries(self) -> list[str]:
        if "summaries.json" in self._members:
            return ["summaries.json"]
        return sorted(filter(_JOURNAL_SUMMARY.fullmatch, self._members), key=lambda name: (len(name), name))

    def _decoded(self, names: list[str], kind: type[T]) -> Iterator[T]:
        members = [self._members[name] for name in names]
        if sum(member.file_size for member in members) > MAX_FILE_BYTES:
            raise BadFile(f"{TOO_LARGE} when expanded")
        if any(member.file_size > MAX_MEMBER_BYTES for member in members):
            raise BadFile(f"a part of it is over the limit of {MAX_MEMBER_BYTES // 2**20} MiB when expanded")
        self._bytes.use(sum(member.file_size for member in members))
        for member in members:
            data = self._expanded(member)
            self._values.use(sum(map(data.count, (b",", b"[", b"{"))))
            yield _decoded(data, kind)

    def _expanded(self, member: zipfile.ZipInfo) -> bytes:
        if member.compress_type not in _METHODS:
            raise BadFile(DAMAGED)
        with self._archive.open(member) as stream:
            # `zipfile` expands all the zstd that it reads at once, whatever size the member claims to have.
            return b"".join(iter(lambda: stream.read(4096), b""))


def _header(document: dict[str, Any]) -> Header:
    version = document.get("version")
    if isinstance(version, int) and version != LOG_VERSION:
        advice = "upgrade to read it" if version > LOG_VERSION else "rewrite it with `inspect log convert`"
        cause = f"its Inspect log version is {version} and this release reads version {LOG_VERSION}; {advice}"
        raise BadFile(cause, field="version")
    if version != LOG_VERSION:
        raise BadFile(DAMAGED)
    return _converted(document, Header)


def _decoded(data: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=kind)
    except (ValueError, RecursionError):  # Inspect writes NaN, which only the slower parser reads.
        try:
            return _converted(parse_json(data), kind)
        except ValueError:
            raise BadFile(DAMAGED) from None


def _converted(parsed: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(parsed, kind)
    except (msgspec.ValidationError, UnicodeError):
        raise BadFile(DAMAGED) from None
