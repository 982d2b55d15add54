"""Old Codex rollouts are compressed."""

import io
from typing import Any, BinaryIO

import zstandard

_COMPRESSED_BYTES = 2**10
"""Small, because repetitive text expands ten-thousandfold."""


class ZstdReader(io.RawIOBase):
    """Unlike `zstandard.open`, which ends quietly, this fails on a file that was cut short."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._frame = zstandard.ZstdDecompressor().decompressobj()
        self._ready = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._ready:
            left_over = self._frame.unused_data if self._frame.eof else b""
            compressed = left_over or self._file.read(_COMPRESSED_BYTES)
            if self._frame.eof:
                if not compressed:
                    return 0
                self._frame = zstandard.ZstdDecompressor().decompressobj()
            if not compressed:
                raise OSError("its compressed data ends early")
            try:
                self._ready = memoryview(self._frame.decompress(compressed))
            except zstandard.ZstdError:
                raise OSError("its compressed data is damaged") from None
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size
