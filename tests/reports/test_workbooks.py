"""Sheets and formulas."""

import io
import zipfile

import openpyxl
import pytest

from tests.reports.reading import values


def book(hidden=(), **sheets):
    made, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    made.remove(made.worksheets[0])
    made.active = len(sheets) - 1
    made.save(stream)
    return stream.getvalue()


def edited(data, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(stream, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<v></v>", b"<v />").replace(old, new))
    return stream.getvalue()


def test_visible_sheets_with_the_first_ones_headers_are_read_and_the_rest_named(read):
    dataset = read(
        "t.xlsx",
        book(
            hidden=["Old"],
            Old=[["run_id", "score"], ["x", 9]],
            May=[["run_id", "score"], ["a", 1]],
            Notes=[["by hand"]],
            June=[["Title"], ["Score", "Run ID"], [2, "b"], ["oops", "b"]],
        ),
    )
    assert values(dataset, "run_id", "score") == [("a", 1), ("b", 2), ("b", None)]
    assert [problem.place for problem in dataset.problems] == ["t.xlsx, sheet “June”, row 4, score"]
    (hint,) = dataset.hints
    assert "“Old”" in hint.cause
    assert "“Notes”" in hint.cause


def test_a_refusal_leads_to_its_sheet_and_row(read):
    head = ["run_id", "score", "submitted_at"]
    dataset = read("t.xlsx", book(A=[head, ["a", 1]], B=[head, ["b", 1, "01/02/2026"]]))
    assert [problem.place for problem in dataset.problems] == ["t.xlsx, sheet “B”, row 2, submitted_at"]


def test_a_total_under_each_sheet_is_no_run(read):
    head = ["run_id", "score"]
    dataset = read("t.xlsx", book(A=[head, ["a", 1], ["Total", 1]], B=[head, ["b", 2], ["Total", 2]]))
    assert values(dataset, "run_id") == ["a", "b"]
    assert [(problem.sheet, problem.line) for problem in dataset.problems] == [("A", 3), ("B", 3)]
    assert dataset.hints == []


def test_scores_behind_a_cover_sheet_are_pointed_out(read):
    dataset = read("t.xlsx", book(Cover=[["Our study"]], Results=[["score"], [1]]))
    assert ["“Results”" in problem.cause for problem in dataset.problems] == [True]


def test_a_run_across_sheets_gets_a_hint(read):
    dataset = read("t.xlsx", book(A=[["score"], [1]], B=[["score"], [2]]))
    assert [hint.place for hint in dataset.hints] == ["t.xlsx, sheet “B”, row 2"]


@pytest.mark.parametrize("saved", [b"<v />", b"<v>0</v>"])
def test_a_formula_with_no_saved_value_is_a_problem(read, saved):
    rows = [["score", "correct", "notes"], ["=1+1", True], [3, "=A3>5"], [4, True, "=A1"]]
    dataset = read("t.xlsx", edited(book(A=rows), b"<v />", saved))
    assert values(dataset, "score") == [None, 4]
    assert [problem.line for problem in dataset.problems if "no saved value" in problem.cause] == [2, 3, 4]


def test_a_formulas_saved_value_is_read(read):
    dataset = read("t.xlsx", edited(book(A=[["score"], ["=1+1"]]), b"<v />", b"<v>2</v>"))
    assert (values(dataset, "score"), dataset.problems) == ([2], [])


def test_unsaved_formulas_are_found_after_gaps_and_saved_ones(read):
    rows = [["score"], [0], [], ["=1+1"], [], [], [5], ["=2+2"], [0]]
    dataset = read("t.xlsx", edited(book(A=rows), b"<f>1+1</f><v />", b"<f>1+1</f><v>2</v>"))
    assert values(dataset, "score") == [0, 2, 5, None, 0]
    assert [problem.line for problem in dataset.problems] == [8]


@pytest.mark.parametrize("opening", [b"<c>", b"<c r='A2'>", b'<c r="A2" s="0">\n  ', b'<c r="a2">'])
def test_an_unsaved_formula_is_found_however_its_cell_is_named(read, opening):
    dataset = read("t.xlsx", edited(book(A=[["score"], ["=1+1"], [3]]), b'<c r="A2">', opening))
    assert [problem.line for problem in dataset.problems if "no saved value" in problem.cause] == [2]
