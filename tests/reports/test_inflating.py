"""Small files that would be vast in memory are read in proportion or refused, and large honest ones open."""

import io
import json
import random
import re

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from dashboard.reports.problems import BadFile
from dashboard.reports.sources.expansion import EXPANDED_BYTES, Allowance
from dashboard.reports.sources.parquet_size import check_expansion
from tests.reports import inflating
from tests.reports.reading import values, write
from tests.reports.test_bad_input import CAPPED, run_python
from tests.reports.test_workbooks import book, edited


def outcomes(folder, makers):
    paths = [write(folder / name, make()) for name, make in makers.items()]
    assert max(path.stat().st_size for path in paths) < 200_000
    return dict(zip(makers, map(json.loads, run_python(CAPPED, *paths)), strict=True))


def test_sparse_files_are_read_under_a_cap(tmp_path):
    for name, (runs, problems) in outcomes(tmp_path, inflating.READ).items():
        assert (name, len(runs), problems) == (name, 1, [])


def test_files_out_of_proportion_are_refused_under_a_cap(tmp_path):
    for name, (runs, problems) in outcomes(tmp_path, inflating.REFUSED).items():
        assert (name, runs, len(problems)) == (name, [], 1)
        assert re.search(r"past the limit of [\d,]+ [\w ]+ for a file of its size", problems[0])


def test_a_larger_file_may_expand_further_up_to_the_limit_for_all_files():
    Allowance(EXPANDED_BYTES, 10**6, "it expands").use(500 * 10**6)
    with pytest.raises(BadFile, match="500,000,000 bytes"):
        Allowance(EXPANDED_BYTES, 10**6, "it expands").use(500 * 10**6 + 1)
    with pytest.raises(BadFile, match="2 GiB"):
        Allowance(EXPANDED_BYTES, 10**8, "it expands").use(2**31 + 1)


def nested_at_random(column, chance):
    for _ in range(chance.randrange(4)):
        offsets = np.arange(len(column) + 1, dtype=np.int32)
        column = chance.choice(
            [
                pa.StructArray.from_arrays([np.ones(len(column)), column], ["n", "a.b"]),
                pa.ListArray.from_arrays(offsets, column),
                pa.LargeListArray.from_arrays(offsets, column),
                pa.FixedSizeListArray.from_arrays(column, 1),
                pa.MapArray.from_arrays(offsets, ["key"] * len(column), column),
            ]
        )
    return column


@pytest.mark.parametrize("seed", range(25))
def test_repeated_text_is_measured_in_any_type_and_nesting(seed, monkeypatch):
    chance = random.Random(seed)
    kind = chance.choice([pa.string(), pa.large_string(), pa.binary(), pa.json_()])
    column = nested_at_random(pa.array(["1" * 10_000] * 300, kind), chance)
    stream = io.BytesIO()
    pyarrow.parquet.write_table(
        pa.table({"meta": column}),
        stream,
        compression="zstd",
        row_group_size=chance.choice([100, 300]),
        store_schema=chance.random() < 0.5,
    )
    arguments = stream.getvalue(), pyarrow.parquet.read_metadata(stream), ["meta"]
    monkeypatch.setattr(type(EXPANDED_BYTES), "for_size", lambda *_: 9_500_000)
    check_expansion(*arguments)
    monkeypatch.setattr(type(EXPANDED_BYTES), "for_size", lambda *_: 3_000_000)
    with pytest.raises(BadFile, match="3,000,000 bytes"):
        check_expansion(*arguments)


@pytest.mark.parametrize("encoding", [None, "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_many_different_texts_are_measured_and_read_whole(read, encoding):
    notes = [f"invented note {number} " + "x" * 400 + "." for number in range(5000)]
    settings = {"use_dictionary": False, "column_encoding": {"notes": encoding}} if encoding else {}
    assert values(read("t.parquet", inflating.parquet_with("notes", notes, **settings)), "notes") == notes


def test_a_workbook_that_defines_entities_is_refused(read):
    data = edited(book(A=[["score"], [1]]), b"<worksheet", b'<!DOCTYPE w [<!ENTITY a "1">]><worksheet')
    assert [problem.cause for problem in read("t.xlsx", data).problems] == ["it is no whole Excel workbook"]
