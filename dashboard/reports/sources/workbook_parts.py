"""A first look through a workbook's archive, before openpyxl builds an object for everything in it."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from dashboard.reports.problems import TOO_LARGE, BadFile
from dashboard.reports.sources.expansion import EXPANDED_BYTES, Allowance, Limit
from dashboard.schema.fields import MAX_FILE_BYTES

DAMAGED = "it is no whole Excel workbook"
_ELEMENTS = Limit("XML elements", 250_000, 8)
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_TO_BE_CALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_OVERLAP = 64


@dataclass
class Survey:
    has_formulas: bool = False
    zero_is_unsaved: bool = False
    """XlsxWriter saves 0 as each formula's value, and asks the spreadsheet to calculate them all."""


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
                text, overlap = overlap + block, block[-_OVERLAP:]
                if member.filename.endswith("workbook.xml") and _TO_BE_CALCULATED.search(text):
                    found.zero_is_unsaved = True
                if member.filename.endswith(".xml"):
                    found.has_formulas = found.has_formulas or bool(_FORMULA.search(text))
                    if b"<!ENTITY" in text:  # No spreadsheet writes one, and each may expand many times.
                        raise BadFile(DAMAGED)
    return found


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    # Workbooks use no other method, and `zipfile` would expand one all at once.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadFile(DAMAGED)
    with archive.open(member) as part:
        while block := part.read(2**20):
            yield block
