"""Numbers as people type them: decimal commas, thousands separators, a dollar sign."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from dashboard.arrays import Bools
from dashboard.reports.arrow import mask, without

_EXPONENT = r"(?:e[+-]?\d+)?"
_GROUPED = r"(?:[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}}|\d*)"
_WITH_MARK = {
    ".": rf"^[+-]?(?:{_GROUPED.format(',')}(?:\.\d*)?{_EXPONENT}|nan|inf|infinity)$",
    ",": rf"^[+-]?(?:{_GROUPED.format('[.]')}(?:,\d*)?{_EXPONENT}|nan|inf|infinity)$",
}
_HAS_DIGITS = r"^[+-]?(?:[.,]?\d|nan|inf)"
_EITHER_WAY = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_SPACE_GROUPED = r"^[+-]?\d{1,3}(?:[ '’_\x{a0}\x{202f}\x{2009}]\d{3})+(?:[.,]\d*)?$"
_CURRENCY = r"^(?:us)?\$[\s\x{a0}]*|^usd[\s\x{a0}]*|[\s\x{a0}]*(?:\$|usd)$"


@dataclass(frozen=True)
class TypedNumbers:
    """A text column, with the decimal marks under which each value is a number."""

    text: pa.Array
    fits: dict[str, Bools]
    either_way: Bools
    """Values such as `1,234`, which are another number under each mark."""

    @classmethod
    def of(cls, column: pa.Array) -> "TypedNumbers":
        text = pc.replace_substring(pc.utf8_lower(column), "−", "-")
        text = pc.replace_substring_regex(text, _CURRENCY, "")
        if (spaced := mask(pc.match_substring_regex(text, _SPACE_GROUPED))).any():
            text = pc.if_else(spaced, pc.replace_substring_regex(text, r"[^\d.,+-]", ""), text)
        digits = mask(pc.match_substring_regex(text, _HAS_DIGITS))
        fits = {
            mark: digits & mask(pc.match_substring_regex(text, form)) for mark, form in _WITH_MARK.items()
        }
        return cls(text, fits, mask(pc.match_substring_regex(text, _EITHER_WAY)))

    @property
    def shown_marks(self) -> set[str]:
        """The decimal marks that some value can only be read with."""
        point, comma = self.fits["."], self.fits[","]
        return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}

    def has(self, separator: str) -> Bools:
        """The values that read either way and hold this separator."""
        return self.either_way & mask(pc.match_substring(self.text, separator))

    def whole_number_mark(self) -> str | None:
        """The decimal mark implied if these are counts: `1.234` of them is no fraction."""
        fractional = ~mask(pc.ends_with(self.text, "000"))
        implied = {mark for mark, other in (".,", ",.") if (self.has(other) & fractional).any()}
        return only(implied)

    def values(self, mark: str) -> pa.Array:
        """Null where a value is no number. `mark` decides the values that read either way."""
        by_comma = self.fits[","] & (~self.fits["."] | (mark == ","))
        text = pc.replace_substring(self.text, ",", "")
        if by_comma.any():
            commas = pc.replace_substring(pc.replace_substring(self.text, ".", ""), ",", ".")
            text = pc.if_else(by_comma, commas, text)
        return without(text, ~(self.fits["."] | self.fits[","])).cast(pa.float64())


def only(marks: Iterable[str]) -> str | None:
    distinct = set(marks)
    return distinct.pop() if len(distinct) == 1 else None
