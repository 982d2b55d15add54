"""From a file's bytes to text, and from text to JSON, within the limits."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from dashboard.formatting import quoted
from dashboard.reports.problems import HALF_WRITTEN, LINE_TOO_LONG, TOO_MANY, BadFile
from dashboard.schema.fields import FORMAT, MAX_CANDIDATES, MAX_LINE_BYTES

NO_OBJECT = "it is no JSON object"
_NOT_ASCII = bytes(range(128, 256))
_END_OF_CUT_LINE = re.compile(rb'\n(?<=[\x80-\xff]\n)(?=\{")')


def as_utf8(data: bytes) -> bytes:
    """Convert UTF-8, UTF-16 with a byte-order mark, or Windows-1252, to UTF-8 with line feeds."""
    if not data.isascii():  # ASCII is UTF-8 already, and a large file is slow to copy.
        from bs4 import UnicodeDammit

        # charset-normalizer was rejected: it takes valid UTF-8 with rare characters for Windows-1252.
        text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
        if text.unicode_markup is None or text.original_encoding == "latin-1":  # which fits any bytes
            raise BadFile("it is no text in UTF-8, UTF-16 or Windows-1252")
        data = text.unicode_markup.encode()
    # Some Mac programs end each line with a carriage return alone.
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def without_cut_characters(data: bytes) -> bytes:
    """Trim the JSON lines that stop in mid-character, which would spoil the text of the whole file."""
    return b"\n".join(lines.rstrip(_NOT_ASCII) for lines in _END_OF_CUT_LINE.split(data))


def may_have_long_line(data: bytes) -> bool:
    """Check quickly for a line over the limit, which would cover a whole window of half the limit."""
    window = MAX_LINE_BYTES // 2
    return any(
        data.find(b"\n", start, start + window) < 0 for start in range(0, len(data) - window + 1, window)
    )


class _Unread(msgspec.Struct, gc=False):
    pass


class _Outline(msgspec.Struct, gc=False):
    arms: list["_Outline"] = []
    points: list[_Unread] = []


def _count_records(data: bytes) -> int:
    """Count a list's or a payload's records without holding them, which takes many times the file's size."""
    try:
        outline = msgspec.json.decode(data, type=list[_Unread] | _Outline)
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        return 0
    return len(outline) if isinstance(outline, list) else sum(len(arm.points) for arm in outline.arms)


def parse_json(data: bytes) -> Any:
    """Parse JSON, or raise ValueError with a cause that a user can read."""
    try:
        try:
            return msgspec.json.decode(data)
        except (msgspec.MsgspecError, UnicodeError):
            # Python writes NaN and Infinity into JSON, and only its own slower parser reads them.
            return json.loads(data)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " if error.lineno > 1 and error.pos < len(error.doc.rstrip()) else ""
        raise ValueError(
            f"it is no valid JSON ({error.msg.removesuffix(' at')} at {place}column {error.colno})"
        ) from None


def json_lines(lines: Iterable[bytes], bad: dict[int, str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each record with its line number, and put the cause of each bad line into `bad`."""
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_BYTES:
            bad[number] = LINE_TOO_LONG
        elif line.strip():
            try:
                record = parse_json(line)
            except ValueError as error:
                bad[number] = str(error) if line.endswith(b"\n") else HALF_WRITTEN
                continue
            if isinstance(record, dict):
                yield number, record
            else:
                bad[number] = NO_OBJECT


def stops_half_way(data: bytes) -> bool:
    """Say whether JSON Lines end in a part of a record. A record that parses is whole, line end or not."""
    bad: dict[int, str] = {}
    return not list(json_lines([data[data.rfind(b"\n") + 1 :]], bad)) and bad.get(1) == HALF_WRITTEN


def check_format(version: object) -> None:
    if version not in (None, FORMAT, str(FORMAT)):
        # Any other text may come from a file that is no report.
        shown = quoted(version) if re.fullmatch(r"[\d.]{1,5}", str(version)) else "unknown"
        cause = f"its format is {shown} and this release reads format {FORMAT}; upgrade to read it"
        raise BadFile(cause, field="format")


def parse_document(data: bytes) -> Any:
    """Parse a whole file, once it is known not to hold too many records."""
    if data.count(b"{") > MAX_CANDIDATES and _count_records(data) > MAX_CANDIDATES:
        raise BadFile(TOO_MANY)
    return parse_json(data)


def is_json_list(data: bytes) -> bool:
    return data[:64].lstrip().startswith(b"[") and data[-64:].rstrip().endswith(b"]")
