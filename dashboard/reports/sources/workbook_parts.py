"""A first look through a workbook's archive, before openpyxl builds an object for everything in it."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field

from dashboard.reports.problems import TOO_LARGE, BadFile
from dashboard.reports.sources.expansion import EXPANDED_BYTES, Allowance, Limit
from dashboard.schema.fields import MAX_FILE_BYTES

DAMAGED = "it is no whole Excel workbook"
_ELEMENTS = Limit("XML elements", 250_000, 8)
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_TO_BE_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_CELL_BEFORE = re.compile(rb' r="([A-Z]+)\d+"[^<>]*>\s*\Z')
_CELL_TAG_BYTES = 100
_OVERLAP = 2 * _CELL_TAG_BYTES


@dataclass
class Survey:
    formula_columns: set[str | None] = field(default_factory=set)
    """The letters of the columns that have a formula in any sheet, and None if a cell does not say."""
    zero_is_unsaved: bool = False
    """XlsxWriter saves 0 as each formula's value, and asks the spreadsheet to calculate them all."""

    def may_have_formula(self, column: int) -> bool:
        from openpyxl.utils import get_column_letter

        return not self.formula_columns.isdisjoint({None, get_column_letter(column + 1)})


def survey(data: bytes) -> Survey:
    """Refuse a workbook that is out of proportion to its size, and find what it says about formulas."""
    found = Survey()
    elements = Allowance(_ELEMENTS, len(data), "its rows, cells, styles and ranges go")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        expanded = sum(member.file_size for member in archive.infolist())
        if expanded > MAX_FILE_BYTES:
            raise BadFile(f"{TOO_LARGE} when expanded")
        Allowance(EXPANDED_BYTES, len(data), "its parts expand").use(expanded)
        for member in archive.infolist():
            overlap = b""
            for block in _blocks(archive, member):
                elements.use(block.count(b"<") - block.count(b"</"))
                text = overlap + block
                if member.filename.endswith("workbook.xml") and _TO_BE_CALCULATED.search(text):
                    found.zero_is_unsaved = True
                if member.filename.endswith(".xml"):
                    found.formula_columns.update(_formula_columns(text, len(overlap)))
                    if b"<!ENTITY" in text:  # No spreadsheet writes one, and each may expand many times.
                        raise BadFile(DAMAGED)
                overlap = text[-_OVERLAP:]
    return found


def _formula_columns(text: bytes, already_seen: int) -> Iterator[str | None]:
    for formula in _FORMULA.finditer(text):
        if formula.end() > already_seen:
            cell = _CELL_BEFORE.search(text, max(0, formula.start() - _CELL_TAG_BYTES), formula.start())
            yield cell[1].decode() if cell else None


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    # Workbooks use no other method, and `zipfile` would expand one all at once.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadFile(DAMAGED)
    with archive.open(member) as part:
        while block := part.read(2**20):
            yield block
