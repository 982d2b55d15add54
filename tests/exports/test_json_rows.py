import json

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from dashboard.exports.json_rows import json_objects

VALUES = {
    "text": (st.text() | st.sampled_from(['a,"b"\n', "null", ""]), pa.large_string()),
    "amount": (st.floats(allow_nan=False, allow_infinity=False).map(lambda value: value + 0.0), pa.float64()),
    "count": (st.integers(0, 2**53), pa.int64()),
    "flag": (st.booleans(), pa.bool_()),
    "meta": (st.dictionaries(st.text(), st.integers()).map(json.dumps), pa.large_string()),
}
ROWS = st.fixed_dictionaries({name: st.none() | values for name, (values, _) in VALUES.items()})


@given(st.lists(ROWS, min_size=1, max_size=6), st.sampled_from([1, 2, 2100]))
def test_rows_read_back_with_their_values_and_types(rows, repeats):
    rows = rows + rows[:1] * (repeats - 1)
    table = pa.Table.from_pylist(rows, pa.schema({name: kind for name, (_, kind) in VALUES.items()}))
    before = pa.array([b"[", *[b","] * (len(rows) - 1)], pa.large_binary())
    read = json.loads(b"".join(json_objects(table, before, ["meta"])) + b"]")
    expected = [row | {"meta": row["meta"] and json.loads(row["meta"])} for row in rows]
    assert json.dumps(read, sort_keys=True) == json.dumps(expected, sort_keys=True)
