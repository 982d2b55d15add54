"""Inspect indents its `.json` logs, so their samples can be taken one at a time, with no parsing."""

import re
from collections.abc import Iterator
from typing import BinaryIO

_BLOCK_BYTES = 2**18
# JSON has no line end inside a string, so these are never part of a transcript's text.
_SAMPLES_OPEN = re.compile(rb'\n  "samples": \[(?=\r?\n    \{)')
_SAMPLE_END = re.compile(rb"\n    \}(?:(?P<comma>,)(?=\r?\n    \{)|(?=\r?\n  \]))")
_LONGEST_MARK = 32


def sample_texts(stream: BinaryIO, rest: bytearray) -> Iterator[bytes]:
    """Yield the JSON of each sample, and put the log without them into `rest`.

    In a log that is laid out otherwise, all goes into `rest`, or else some piece is no valid JSON.
    """
    held = bytearray()
    if opening := _read_until(stream, held, _SAMPLES_OPEN):
        rest += held[: opening.end()]
        del held[: len(rest)]
        while sample_end := _read_until(stream, held, _SAMPLE_END):
            yield bytes(held[: sample_end.start()]) + b"}"
            is_last = not sample_end["comma"]
            del held[: sample_end.end()]
            if is_last:
                break
    rest += held
    rest += stream.read()


def _read_until(stream: BinaryIO, held: bytearray, mark: re.Pattern[bytes]) -> re.Match[bytes] | None:
    """Read on into `held` until it has the mark, or the file ends."""
    searched = 0
    while not (found := mark.search(held, searched)) and (block := stream.read(_BLOCK_BYTES)):
        searched = max(0, len(held) - _LONGEST_MARK)
        held += block
    return found
