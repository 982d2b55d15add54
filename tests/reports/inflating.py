"""Invented files that are small on disk and would be vast in memory, each with what should become of it."""

import io
import json
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from tests.other_tools.test_inspect import archive_of, log_of, sample
from tests.reports.test_workbooks import book

MIB = 2**20
HEADER = '<row><c t="inlineStr"><is><t>score</t></is></c><c t="inlineStr"><is><t>notes</t></is></c></row>'
SCORE = "<c><v>1</v></c>"
FAR_AND_EMPTY = '<c r="XFD1"/>'
_STRINGS = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
_NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def parquet_with(name, column, **settings):
    stream = io.BytesIO()
    table = pa.table({"score": np.ones(len(column), np.int8), name: column})
    pyarrow.parquet.write_table(table, stream, compression="zstd", store_schema=False, **settings)
    return stream.getvalue()


def repeated(value, times, kind=None):
    return pa.DictionaryArray.from_arrays(np.zeros(times, np.int32), pa.array([value], kind))


def long_texts(times=3000):
    return repeated("x" * MIB, times)


def in_one_list(values):
    return pa.ListArray.from_arrays([0, len(values)], values)


def by_prefix(name, column, leaf):
    """Each text is stored as how much it shares with the one before."""
    encoding = {leaf: "DELTA_BYTE_ARRAY"}
    return parquet_with(name, column, use_dictionary=False, column_encoding=encoding, data_page_size=2**30)


def workbook_with(rows, after="", sheets=1, shared="", styles=""):
    """Every sheet gets these rows, which are XML."""
    sheet = f'<worksheet {_NAMESPACE}><dimension ref="A1"/><sheetData>{rows}</sheetData>{after}</worksheet>'
    strings = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{_STRINGS}"/></Types>'
    stream, empty = io.BytesIO(), book(**{f"S{number}": [] for number in range(sheets)})
    with (
        zipfile.ZipFile(io.BytesIO(empty)) as source,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            part = source.read(name).decode().replace("</Types>", strings)
            part = part.replace("</cellXfs>", f"{styles}</cellXfs>")
            target.writestr(name, sheet if name.startswith("xl/worksheets/") else part)
        target.writestr("xl/sharedStrings.xml", f"<sst {_NAMESPACE}><si><t>{shared}</t></si></sst>")
    return stream.getvalue()


def rows_of(cells, times):
    return f"<row>{cells}</row>" * times


def log_with(summaries, **spec):
    return archive_of({"header.json": log_of(**spec), "summaries.json": summaries})


def with_value(text):
    return json.dumps([sample(value="@", model_usage={})]).replace('"@"', text).encode()


READ = {
    "column-XFD.xlsx": lambda: workbook_with(HEADER + rows_of(SCORE + FAR_AND_EMPTY, 20_000)),
    "last-cell.xlsx": lambda: workbook_with(
        HEADER + rows_of(SCORE, 1) + '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    ),
    "all-merged.xlsx": lambda: workbook_with(
        HEADER + rows_of(SCORE, 1), '<mergeCells><mergeCell ref="C3:XFD1048576"/></mergeCells>'
    ),
    "wide-sheets.xlsx": lambda: workbook_with(HEADER + rows_of(SCORE + FAR_AND_EMPTY, 50), sheets=30),
    "much-text.parquet": lambda: parquet_with("notes", long_texts(55)),
    "unread-column.parquet": lambda: parquet_with("transcript", long_texts()),
}
REFUSED = {
    "text.parquet": lambda: parquet_with("notes", long_texts(1900)),
    "struct.parquet": lambda: parquet_with("meta", pa.StructArray.from_arrays([long_texts()], ["a"])),
    "list.parquet": lambda: parquet_with("meta", in_one_list(long_texts())),
    "map.parquet": lambda: parquet_with(
        "meta", pa.MapArray.from_arrays(np.arange(3001), ["a"] * 3000, long_texts())
    ),
    "groups.parquet": lambda: parquet_with("notes", long_texts(1000), row_group_size=50),
    "prefixes.parquet": lambda: by_prefix("notes", pa.chunked_array([pa.array(["x" * MIB])] * 100), "notes"),
    "list-of-prefixes.parquet": lambda: by_prefix(
        "meta", in_one_list(pa.repeat("x" * MIB, 80)), "meta.list.element"
    ),
    "fixed-width.parquet": lambda: parquet_with(
        "notes", pa.chunked_array([pa.nulls(1, pa.binary(MIB))] * 3000)
    ),
    "field-name.parquet": lambda: parquet_with(
        "meta", pa.StructArray.from_arrays([np.ones(100_000)], ["x" * 30_000])
    ),
    "list-of-nulls.parquet": lambda: parquet_with("meta", in_one_list(pa.nulls(30_000_000, pa.int8()))),
    "constants.parquet": lambda: parquet_with("cost_usd", np.ones(9_000_000, np.int8)),
    "escapes.parquet": lambda: parquet_with(
        "meta", pa.StructArray.from_arrays([repeated("\x01" * MIB, 55)], ["a"])
    ),
    "one-page.parquet": lambda: parquet_with("notes", ["x" * 70 * MIB], use_dictionary=False),
    "shared-text.xlsx": lambda: workbook_with(
        HEADER + rows_of(SCORE + '<c t="s"><v>0</v></c>', 40_000), shared="x" * 32_000
    ),
    "shared-header.xlsx": lambda: workbook_with(
        rows_of('<c t="s"><v>0</v></c>' * 9000, 1), shared="x " * MIB
    ),
    "empty-rows.xlsx": lambda: workbook_with(HEADER + "<row/>" * 2_000_000),
    "wide-empty-rows.xlsx": lambda: workbook_with(rows_of(FAR_AND_EMPTY, 100_000)),
    "long-sheets.xlsx": lambda: workbook_with(HEADER + '<row r="1048576"/>', sheets=100),
    "one-row.xlsx": lambda: workbook_with(HEADER + rows_of("<c/>" * 5_000_000, 1)),
    "merges.xlsx": lambda: workbook_with(
        HEADER, "<mergeCells>" + '<mergeCell ref="C3:D4"/>' * 2_000_000 + "</mergeCells>"
    ),
    "styles.xlsx": lambda: workbook_with(HEADER, styles="<xf/>" * 3_000_000),
    "spaces.xlsx": lambda: workbook_with(HEADER + " " * 100 * MIB),
    "samples.eval": lambda: log_with(b"[" + b'{"id":1,"epoch":1,"scores":{}},' * 2_000_000 + b"{}]"),
    "value.eval": lambda: log_with(with_value("[" + "{}," * 20_000_000 + "NaN]")),
    "spaces.eval": lambda: log_with(b" " * 150 * MIB),
    "task.eval": lambda: log_with([sample(number, model_usage={}) for number in range(3000)], task="x" * MIB),
}
