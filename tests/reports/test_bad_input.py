"""Each bad thing costs only itself, and the limits refuse within a cap on memory and time."""

import gzip
import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from dashboard.reports import folder
from dashboard.schema.fields import MAX_CANDIDATES, MAX_FILE_BYTES, MAX_LINE_BYTES
from tests.reports.reading import candidate, lines, load, log, parquet, places, values, workbook, write

MIB = 2**20
# Arrow's allocator reserves address space that it never uses, so the cap is on the system's.
CAPPED = """
import json, resource, sys
from pathlib import Path
from tests.reports.reading import load
resource.setrlimit(resource.RLIMIT_DATA, (1200 * 2**20,) * 2)
for path in sys.argv[1:]:
    dataset = load(Path(path))
    print(json.dumps([dataset.runs["run_id"].tolist(), [str(problem) for problem in dataset.problems]]))
"""
UNPRIVILEGED = """
import os, sys
from pathlib import Path
from tests.reports.reading import load, places
os.chdir(sys.argv[1])
load(Path("good.jsonl"))
if os.geteuid() == 0:
    os.seteuid(65534)
dataset = load(Path("."))
print(len(dataset.runs), *dataset.problems, sep="\\n")
"""


def run_python(code, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments],
        cwd=Path(__file__).parents[2],
        env=os.environ
        | {"ARROW_DEFAULT_MEMORY_POOL": "system", "OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def packed(start, block, times, end=b""):
    """Gzip members may follow each other, so a vast file is quick to make."""
    return gzip.compress(start) + gzip.compress(block) * times + gzip.compress(end)


def beside_a_good_log(path, name, content):
    write(path / "good.jsonl", log(candidate("c1"), run_id="good"))
    return write(path / name, content)


def write_sparse(path):
    os.truncate(path, MAX_FILE_BYTES + 1)


def write_repeating_parquet(path):
    notes = pa.DictionaryArray.from_arrays(np.zeros(5000, np.int32), ["x" * MIB])
    pyarrow.parquet.write_table(pa.table({"score": np.ones(5000), "notes": notes}), path, store_schema=False)


def write_workbook_bomb(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/sharedStrings.xml", " ")
        archive.infolist()[0].file_size = MAX_FILE_BYTES + 1


OVER = MAX_CANDIDATES // 100_000 + 1
LIMITS = {
    "big.csv": (write_sparse, "2 GiB"),
    "big.jsonl.gz": (lambda: packed(b"", b" " * 16 * MIB, 129), "2 GiB"),
    "big.parquet": (write_repeating_parquet, "64,000,000 bytes"),
    "big.xlsx": (write_workbook_bomb, "2 GiB"),
    "many.csv.gz": (lambda: packed(b"score\n", b"1\n" * 100_000, OVER), "10,000,000"),
    "many.jsonl.gz": (lambda: packed(b"", b'{"score":1}\n' * 100_000, OVER), "10,000,000"),
    "many.json.gz": (lambda: packed(b"[", b'{"score":1},' * 100_000, OVER, b"{}]"), "10,000,000"),
    "payload.json.gz": (
        lambda: packed(b'{"arms":[{"points":[', b'{"score":1},' * 100_000, OVER, b"{}]}]}"),
        "10,000,000",
    ),
    "log.jsonl.gz": (lambda: packed(log().encode(), b'{"type":"candidate"}\n' * 100_000, OVER), "10,000,000"),
    "blank.jsonl.gz": (lambda: packed(log().encode(), b"\n" * MIB, 150), "10,000,000"),
    "many.parquet": (
        lambda: parquet(pa.table({"score": pa.nulls(MAX_CANDIDATES + 1, pa.int8())})),
        "10,000,000",
    ),
    "header.csv.gz": (lambda: packed(b"score,", b"x" * MIB, 100), "1 MiB"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_limits_refuse_under_a_cap(tmp_path, name):
    make, limit = LIMITS[name]
    path = beside_a_good_log(tmp_path, name, b"")
    make(path) if make.__name__.startswith("write") else path.write_bytes(make())
    runs, (problem,) = json.loads(run_python(CAPPED, tmp_path)[0])
    assert runs == ["good"]
    assert problem.startswith(name)
    assert limit in problem


def test_the_limit_on_candidates_is_for_all_files_together(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MAX_CANDIDATES", 5)
    for name in "abc":
        write(tmp_path / f"{name}.csv", f"run_id,score\n{name},1\n{name},2\n")
    dataset = load(tmp_path)
    assert dataset.runs["file"].tolist() == ["a.csv", "b.csv"]
    assert places(dataset) == [("c.csv", 0, "")]
    assert "candidates in all" in dataset.problems[0].cause


@pytest.mark.parametrize("ending", ["", ".gz"])
@pytest.mark.parametrize("name", ["log.jsonl", "t.jsonl", "t.csv"])
def test_a_long_line_costs_that_line(read, name, ending):
    rows = [
        candidate(f"c{n}", n, run_id="r", notes="x" * size)
        for n, size in enumerate([MAX_LINE_BYTES - 200, MAX_LINE_BYTES, 1])
    ]
    text = {
        "log.jsonl": log(*rows),
        "t.jsonl": "\n" + lines(*rows),
        "t.csv": "score,notes\n" + "".join(f"{row['score']},{row['notes']}\n" for row in rows),
    }[name]
    dataset = read(name + ending, gzip.compress(text.encode()) if ending else text)
    assert (values(dataset, "score"), places(dataset)) == ([0, 2], [(name + ending, 3, "")])
    assert "1 MiB" in dataset.problems[0].cause


@pytest.mark.parametrize("depth", [40, 900, 100_000])
@pytest.mark.parametrize("start", [log(), lines({"run_id": "r1"})], ids=["log", "table"])
def test_a_deeply_nested_line_costs_no_more_than_itself(read, start, depth):
    deep = '{"type":"candidate","run_id":"r1","score":9,"meta":' + '{"a":' * depth + "1" + "}" * depth + "}\n"
    dataset = read("t.jsonl", start + deep + lines(candidate("c2", 2, run_id="r1")))
    assert values(dataset, "score", "meta")[-1] == (2, None)
    assert set(values(dataset, "meta")) == {None}
    assert [problem.line for problem in dataset.problems] == [2]


def with_far_row():
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([["score"], [1]]))) as source,
        zipfile.ZipFile(stream, "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b'<row r="2"', b'<row r="2000000000"'))
    return stream.getvalue()


BAD_FILES = {
    "newer.jsonl": (log(candidate("c1"), format=2), "upgrade"),
    "newer.json": ('{"format":2,"pricing":{},"points":[]}', "upgrade"),
    "arms.json": ('{"format":1,"arms":{}}', "arms"),
    "deep.json": ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
    "cut.json": ('[{"score":1},', "no valid JSON"),
    "cut.csv.gz": (gzip.compress(b"score\n1\n")[:-6], "gzip"),
    "cut.parquet": (parquet(pa.table({"score": [1]}))[:-6], "Parquet"),
    "cut.xlsx": (workbook([["score"], [1]])[:-60], "Excel"),
    "far.xlsx": (with_far_row(), "1,048,576 rows"),
    "bytes.parquet": (parquet(pa.table({"score": [1], "notes": [b"\xff"]})), "cannot be read as text"),
    "twice.parquet": (parquet(pa.table([[1], [2]], ["score", "score"])), "two columns"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_costs_that_file(tmp_path, name):
    content, cause = BAD_FILES[name]
    dataset = load(beside_a_good_log(tmp_path, name, content).parent)
    assert dataset.runs["run_id"].tolist() == ["good"]
    assert [(problem.file, cause in problem.cause) for problem in dataset.problems] == [(name, True)]


def test_link_loops_dead_links_and_pipes(tmp_path):
    beside_a_good_log(tmp_path, "inner/notes.txt", "")
    (tmp_path / "inner" / "up").symlink_to(tmp_path)
    (tmp_path / "loop.csv").symlink_to("loop.csv")
    (tmp_path / "dead.csv").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.csv")
    dataset = load(tmp_path)
    assert dataset.runs["file"].tolist() == ["good.jsonl"]
    assert [problem.file for problem in dataset.problems] == ["dead.csv", "loop.csv", "pipe.csv"]


def test_an_unreadable_file_and_folder():
    # pytest's own folders are closed to the user that root becomes.
    with tempfile.TemporaryDirectory() as name:
        (path := Path(name)).chmod(0o755)
        beside_a_good_log(path, "closed.csv", "score\n1\n").chmod(0)
        (path / "good.jsonl").chmod(0o644)
        (path / "closed").mkdir(0)
        assert run_python(UNPRIVILEGED, path) == [
            "1",
            "closed: cannot open it: Permission denied. It was skipped.",
            "closed.csv: cannot open it: Permission denied. The file was skipped.",
        ]


def test_a_key_that_is_no_unicode(read):
    assert values(read("t.jsonl", '{"score\\ud800":1,"notes":"\\ud800"}\n'), "score", "notes") == [(1, "?")]


def test_a_date_far_ahead_among_spelled_ones(read):
    dataset = read("t.csv", "score,submitted_at\n1,31/12/9999\n2,1 Oct 2026\n")
    assert values(dataset, "submitted_at") == ["2026-10-01T00:00:00Z", "9999-12-31T00:00:00Z"]


def test_a_parquet_time_zone_that_is_unknown(read):
    moments = pa.array([10**9], pa.timestamp("s", "Nowhere/Land"))
    dataset = read("t.parquet", parquet(pa.table({"score": [1], "submitted_at": moments, "notes": moments})))
    assert values(dataset, "submitted_at") == ["2001-09-09T01:46:40Z"]
