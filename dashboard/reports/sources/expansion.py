"""How far a packed file may expand, so that the time and memory it takes stay in proportion to its size."""

from dataclasses import dataclass

from dashboard.reports.problems import TOO_LARGE, BadFile
from dashboard.schema.fields import MAX_FILE_BYTES


@dataclass(frozen=True)
class Limit:
    unit: str
    for_any_file: int
    per_byte: int

    def for_size(self, file_size: int) -> int:
        return max(self.for_any_file, self.per_byte * file_size)


EXPANDED_BYTES = Limit("bytes", 64_000_000, 500)
"""Text takes about six times its size while it is read, so a tiny file stays well under 1 GB."""


class Allowance:
    """A running count of something in one file, which refuses the file when the count passes its limit."""

    def __init__(self, limit: Limit, file_size: int, counted: str) -> None:
        self.left = limit.for_size(file_size)
        self._cause = f"{counted} past the limit of {self.left:,} {limit.unit} for a file of its size"
        if limit is EXPANDED_BYTES and self.left > MAX_FILE_BYTES:
            self.left, self._cause = MAX_FILE_BYTES, f"{TOO_LARGE} when expanded"

    def use(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise BadFile(self._cause)
