"""Parquet files and workbooks against a bare read with their library, and small files that would inflate."""

import sys
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet

from tests.benchmarks.inspect_speed import measured
from tests.benchmarks.measures import heading, ratio_row
from tests.benchmarks.workloads import BENCH
from tests.reports import inflating
from tests.reports.reading import write

FOLDER = BENCH / "packed-files"
READ_ONCE = """
import json, os, sys, time
from pathlib import Path
import openpyxl, pyarrow.parquet
from tests.benchmarks.measures import peak_megabytes
from tests.reports.reading import open_folder, shipped_prices
way, path = sys.argv[1], Path(sys.argv[2])
shipped_prices()
start = time.process_time()
if way != "bare":
    assert bool(open_folder(path).at_once().problems) == (way == "refuse")
elif path.suffix == ".parquet":
    pyarrow.parquet.ParquetFile(path).read().to_pandas()
else:
    [list(sheet.values) for sheet in openpyxl.load_workbook(path, read_only=True, data_only=True)]
print(json.dumps([time.process_time() - start, peak_megabytes(os.getpid())]))
"""


def invented_columns(rows):
    numbers = np.arange(rows)
    return {
        "run_id": [f"run-{number // 100}" for number in range(rows)],
        "model": ["invented-model"] * rows,
        "score": np.random.default_rng(0).random(rows).tolist(),
        "cost_usd": (numbers % 100 / 100).tolist(),
        "submitted_at": [datetime(2026, 1, 1) + timedelta(seconds=number) for number in range(rows)],
    }


def write_parquet(path, rows, with_meta=False, **settings):
    columns = invented_columns(rows)
    if with_meta:
        columns["meta"] = [{"gpu": f"gpu-{number % 8}", "step": number} for number in range(rows)]
    pyarrow.parquet.write_table(pa.table(columns), path, **settings)


def write_workbook(path, rows, sheets=1, with_formula=False):
    columns, book = invented_columns(rows), openpyxl.Workbook()
    book.remove(book.active)
    for number, row in enumerate(zip(*columns.values(), strict=True)):
        if number % (rows // sheets) == 0:
            sheet = book.create_sheet()
            sheet.append(list(columns))
        sheet.append(row)
    if with_formula:
        sheet["H2"] = "=MAX(C:C)"
    book.save(path)


HONEST = {
    "1,000 rows.parquet": lambda path: write_parquet(path, 1000),
    "1,000,000 rows.parquet": lambda path: write_parquet(path, 1_000_000),
    "1,000,000 rows in 5,000 groups.parquet": lambda path: write_parquet(path, 1_000_000, row_group_size=200),
    "200,000 rows with a struct.parquet": lambda path: write_parquet(path, 200_000, with_meta=True),
    "1,000 rows.xlsx": lambda path: write_workbook(path, 1000),
    "200,000 rows.xlsx": lambda path: write_workbook(path, 200_000),
    "20,000 rows and a formula.xlsx": lambda path: write_workbook(path, 20_000, with_formula=True),
    "20,000 rows in 200 sheets.xlsx": lambda path: write_workbook(path, 20_000, sheets=200),
}


def read_once(way, path, repeats=1):
    return measured([sys.executable, "-c", READ_ONCE, way, path], repeats)


def run(browser, options):
    FOLDER.mkdir(parents=True, exist_ok=True)
    heading("CPU time to load, against a bare read", "ScoreBench", "against", "ratio", "target", "")
    for name, make in HONEST.items():
        if not (path := FOLDER / name).exists():
            make(path)
        ours, bare = (read_once(way, path, options.repeats)[0] for way in ("load", "bare"))
        ratio_row(name, ours, bare, at_most=1.5 if name == "200,000 rows.xlsx" else None)

    print()
    heading("the worst of the small files that would inflate", "ScoreBench", "limit", "ratio", "target", "")
    for way, makers in (("load", inflating.READ), ("refuse", inflating.REFUSED)):
        figures = [read_once(way, write(FOLDER / name, make())) for name, make in makers.items()]
        seconds, megabytes = map(max, zip(*figures, strict=True))
        ratio_row(f"peak memory to {way}, of {len(makers)} files", megabytes, 1000, "MB", at_most=1)
        ratio_row(f"CPU time to {way}, of {len(makers)} files", seconds, 5, at_most=1)
