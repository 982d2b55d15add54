"""Signs that a table's rows were put into the wrong runs, or that a second column held what one lacks."""

import shlex
import unicodedata
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dashboard.arrays import Ints
from dashboard.formatting import quoted
from dashboard.reports.arrow import mask
from dashboard.reports.options import ReadOptions
from dashboard.reports.parsing.values import as_text
from dashboard.reports.problems import BadFile, Places
from dashboard.reports.table.cells import Cells
from dashboard.reports.table.column_names import NAMES, snake_case
from dashboard.reports.table.identity import first_rows, numbered
from dashboard.reports.table.run_names import AGENT_NAMES, INSTANCE_NAMES
from dashboard.reports.table.spare_columns import spare_columns
from dashboard.schema.fields import IDENTITY, USAGE_FIELDS


def refuse_objects_as_names(fields: Mapping[str, pa.Array], matched: Mapping[str, str]) -> None:
    """Refuse a name that is an object: a tracker's `model` can be a whole configuration, with API keys."""
    for field in IDENTITY:
        if field in fields and pc.any(pc.starts_with(fields[field], '{"')).as_py():
            flag = shlex.quote(f"{field}={matched[field]}.KEY")
            raise BadFile(f"it holds an object, not a name; choose a part with --column {flag}", field=field)


def report_blank_identity(fields: Mapping[str, pa.Array], places: Places, options: ReadOptions) -> None:
    """List rows whose run is named in part, as merged cells leave them. They would silently form another run."""
    identity = {field: fields[field] for field in IDENTITY if field in fields}
    for field, column in identity.items():
        if not column.null_count or options.gives(field, places.files[0]) or field == "effort":
            continue
        blank = mask(column.is_null())
        if field in ("strategy", "model", "harness"):
            # A run may lack these, so only a row that otherwise continues the one above is suspect.
            changes = [mask(pc.not_equal(names[1:], names[:-1])) for names in identity.values()]
            blank = blank & np.append(False, ~blank[:-1] & ~np.logical_or.reduce(changes))
        cause = "it is empty here but given in other rows"
        places.report(np.flatnonzero(blank), field, cause, "The row forms another run")


def report_lookalike_names(fields: Mapping[str, pa.Array], places: Places) -> None:
    """List names that differ only in spelling, since `VLIW` among `vliw` takes its row to another chart."""
    for field in fields.keys() & {"exercise", "strategy"}:
        rows = first_rows(numbered(places.file, fields[field]))
        first: dict[tuple[int, str], str] = {}
        names = fields[field].take(rows).fill_null("").to_pylist()
        for row, file, name in zip(rows.tolist(), places.file[rows].tolist(), names, strict=True):
            key = file, unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            if name and (other := first.setdefault(key, name)) != name:
                cause = f"{quoted(name)} is spelled almost like {quoted(other)}"
                places.report(np.array([row]), field, cause, "They were kept apart")


def report_models_taking_turns(
    stated: Mapping[str, pa.Array], matched: Mapping[str, str], run: Ints, places: Places
) -> None:
    """List where a run id goes back to a model that it had left. A seed is often shared by models, so it may."""
    if not {"run_id", "model"} <= stated.keys() or snake_case(matched["run_id"]) == "seed":
        return
    if (np.diff(run) >= 0).all():
        return
    first = first_rows(run)
    others = [
        stated[name].take(first)
        for name in (*IDENTITY, "score_name")
        if name in stated.keys() - {"model", "effort"}
    ]
    shared_id = numbered(places.file[first], *others)
    if len(first_rows(shared_id)) == len(first):
        return
    order = np.argsort(shared_id[run], kind="stable")
    before, after = order[:-1], order[1:]
    is_return = (run[before] != run[after]) & (after != first[run[after]])
    models = stated["model"].take(first)
    is_return &= mask(pc.not_equal(models.take(run[before]), models.take(run[after])))
    returns = after[is_return]
    places.report(
        np.sort(returns[np.unique(shared_id[run[returns]], return_index=True)[1]]),
        "model",
        lambda row: f"several models take turns within run {quoted(stated['run_id'][row].as_py())}",
        "Each model’s rows form a run of their own. For one run, give all its rows one model, "
        "with cost_usd or by_model; for several, give them different ids",
    )


def second_columns(
    cells: Cells, matched: Mapping[str, str], options: ReadOptions
) -> dict[tuple[str, str], pa.Array]:
    """Return, by field and name, the columns that were not read because another for that field came first."""
    names = {field: NAMES[field] for field in matched.keys() - options.columns.keys()}
    if "harness" not in matched:
        names["harness"] = AGENT_NAMES
    return {
        (field, name): cells.columns[name]
        for field, spellings in names.items()
        for name in spare_columns(spellings, cells, matched)
        if snake_case(name) not in INSTANCE_NAMES
    }


def report_second_columns(
    others: Mapping[tuple[str, str], pa.Array],
    raw: Mapping[str, pa.Array],
    matched: Mapping[str, str],
    run: Ints,
    places: Places,
) -> None:
    for (field, name), column in others.items():
        taken = matched.get(field, "")
        if field in USAGE_FIELDS:
            rows = mask(as_text(column).is_valid()) & mask(raw[field].is_null())
            cause = f"{quoted(taken)} is empty here, and {quoted(name)} is not"
        elif field in ("exercise", "run_id", "harness") and snake_case(taken) != field:
            text = as_text(column)
            rows = mask(pc.not_equal(text, text.take(first_rows(run)[run])))
            cause = f"{quoted(name)} changes within one run, so several runs may have been joined"
        else:
            continue
        outcome = f"Only {quoted(taken)} was read" if taken else "It was not read"
        action = f"{outcome}; choose the column with --column {field}=COLUMN"
        places.report(np.flatnonzero(rows), field, cause, action)
