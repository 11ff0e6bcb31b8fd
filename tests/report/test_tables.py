import csv
import io
import json
import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from supernet import InputError
from supernet.report.files import replacing
from supernet.report.tables import write_csv, write_json, write_tables
from tests.report.samples import Sample


def written(write, frame):
    stream = io.StringIO()
    write(frame, stream)
    return stream.getvalue()


def rows(frame):
    return list(csv.reader(io.StringIO(written(write_csv, frame))))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\r=1", "-", "\uff1d1+1"])
def test_formulas_are_guarded_in_cells_and_headers(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype)})
    assert written(write_csv, frame) == f'"\t{text}"\n' * 2


def test_numbers_and_ordinary_text_are_written_as_they_are():
    frame = pd.DataFrame(
        {
            "id": ["1700000000000000001", "007", "-1"],
            "r": [-0.1 - 0.2, np.nan, -2.0],
            "n": pd.array([-(2**62) - 1, None, 3], dtype="Int64"),
            "exact": [True, False, True],
            "mixed": [-1.5, "a-b", None],
        }
    )
    assert written(write_csv, frame).splitlines() == [
        "id,r,n,exact,mixed",
        "1700000000000000001,-0.30000000000000004,-4611686018427387905,true,-1.5",
        "007,,,false,a-b",
        "-1,-2.0,3,true,",
    ]


@given(st.lists(st.text("ab=+-@'\",;\n\r\t #\\é1", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_trimming_undoes_the_guard_and_lists_survive(texts):
    _, *found = rows(pd.DataFrame({"text": texts, "members": [tuple(texts)] * len(texts)}))
    assert [text.strip() for text, _ in found] == texts
    assert all(json.loads(members) == texts for _, members in found)


def test_a_lone_missing_cell_keeps_its_row_and_an_empty_table_its_header():
    assert rows(pd.DataFrame({"a": [None, "x"]})) == [["a"], [""], ["x"]]
    assert rows(pd.DataFrame(columns=["a", "b"])) == [["a", "b"]]


def test_rows_continue_across_batches():
    frame = pd.DataFrame(
        {"n": np.arange(200_001), "id": pd.Categorical.from_codes(np.arange(200_001) % 2, ["07", "7"])}
    )
    assert rows(frame)[1:] == [[str(n), "7" if n % 2 else "07"] for n in range(200_001)]


def test_json_keeps_digits_lists_and_gaps():
    frame = pd.DataFrame(
        {
            "id": pd.Categorical(["1700000000000000001", "=1+1"]),
            "n": [2**62 + 1, 0],
            "r": [1 / 3, np.nan],
            "members": [np.array(["a", "b"]), ()],
            "map": [{"t": np.inf}, pd.NA],
        }
    )
    assert json.loads(written(write_json, frame)) == [
        {"id": "1700000000000000001", "n": 2**62 + 1, "r": 1 / 3, "members": ["a", "b"], "map": {"t": None}},
        {"id": "=1+1", "n": 0, "r": None, "members": [], "map": None},
    ]
    assert json.loads(written(write_json, frame.head(0))) == []


def test_tables_are_named_after_results_and_stay_in_their_folder(tmp_path):
    result = Sample(table=pd.DataFrame({"n": [1, 2, 3]}))
    paths = write_tables(tmp_path / "tables", {"a": result, "../a-best": result}, top=2)
    assert [path.name for path in paths] == ["a.csv", "a-best.csv", "a-best-2.csv", "a-best-best.csv"]
    assert sorted(tmp_path.rglob("*.*")) == sorted(paths)
    assert [path.read_text() for path in paths[1:3]] == ["n\n1\n2\n3\n", "n\n1\n2\n"]


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_place_that_cannot_hold_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    os.mkfifo(tmp_path / "pipe")
    for path in tmp_path, tmp_path / "pipe", tmp_path / "file" / "a.csv":
        with pytest.raises(InputError, match=path.name):
            write_csv(pd.DataFrame({"a": [1]}), path)
