import ast
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import supernet as sn
from supernet.analytics.concepts import clusters
from supernet.analytics.concepts.context import cell_densities
from tests.support import incidence

CELLS = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9), fill=st.nothing())
ANY_SIZE = {"min_rows": 1, "min_columns": 1}


@given(CELLS, st.sampled_from([0, 0.6, 0.75, 1]), st.integers(1, 3), st.integers(1, 3))
def test_biclusters_equal_brute_force(cells, least, min_rows, min_columns):
    expected, densities = {}, np.zeros(cells.shape)
    for g, m in np.argwhere(cells):
        rows, columns = np.flatnonzero(cells[:, m]), np.flatnonzero(cells[g])
        block, others = cells[np.ix_(rows, columns)], cells[np.ix_(rows[rows != g], columns[columns != m])]
        densities[g, m] = block.mean()
        if block.mean() >= least and len(rows) >= min_rows and len(columns) >= min_columns:
            expected[tuple(map(str, rows)), tuple(map(str, columns))] = (
                block.mean(),
                others.mean() if others.size else -1,
            )
    data = sn.Incidence.from_scipy(cells * 7)
    table = sn.biclusters(data, min_density=least, min_rows=min_rows, min_columns=min_columns).to_pandas()
    assert len(table) == len(expected)
    assert {(row.rows, row.columns): (row.density, row.excess) for row in table.fillna(-1).itertuples()} == expected
    assert table.score.fillna(-1).is_monotonic_decreasing
    np.testing.assert_array_equal(cell_densities(data.matrix).toarray(), densities)


@pytest.mark.parametrize("shape", [(1_500, 1_000), (1_000, 1_500)])
def test_many_blocks_equal_the_matrix_product(shape):
    cells = np.random.default_rng(0).random(shape) < 0.07
    ones = cells.astype(float)
    expected = ones @ ones.T @ ones * ones / np.outer(ones.sum(axis=1), ones.sum(axis=0))
    np.testing.assert_allclose(cell_densities(sp.csr_array(ones)).toarray(), expected)


def test_southern_women(shared):
    cells = np.loadtxt(shared / "data/konect/opsahl-southernwomen/out.opsahl-southernwomen", comments="%")
    women, least = (sn.Incidence.from_pandas(pd.DataFrame(cells, columns=["source", "target"])), [0, 0.7, 0.8, 0.9, 1])
    counts = [len(sn.biclusters(women, min_density=density, **ANY_SIZE).table) for density in least]
    assert counts == [84, 42, 23, 8, 0]
    assert sn.thresholds(women, densities=least, **ANY_SIZE).table.clusters.tolist() == counts


@pytest.mark.parametrize(
    ("name", "prefix", "least", "count"),
    [
        ("2", "", 0, 9),
        ("2", "dense_", 0.9, 1),
        ("alcohol&dairy_translit", "", 0, 27),
        ("alcohol&dairy_translit", "dense_", 0.9, 6),
    ],
)
def test_the_authors_own_output(shared, name, prefix, least, count):
    folder = shared / "data/ignatov-oabic"
    frame = pd.read_csv(folder / f"{name}.txt", sep=r"\s+")
    data = sn.Incidence.from_scipy(frame.to_numpy(), rows=frame.index + 1, columns=frame.columns)
    labels = re.findall(r'label="(.*)"', (folder / f"{prefix}biclusters_{name}.dot").read_text())
    expected = {tuple(tuple(sorted(map(str, side))) for side in ast.literal_eval(label)) for label in labels}
    table = sn.biclusters(data, min_density=least, **ANY_SIZE).to_pandas()
    assert len(table) == count
    assert set(zip(table["rows"], table["columns"], strict=True)) == expected


@pytest.fixture
def two_blocks():
    cells = sp.block_diag([np.ones((30, 8)), np.ones((6, 4))]).toarray()
    cells[range(8), range(8)] = 0
    return sn.Incidence.from_scipy(cells, columns=list("abcdefghwxyz"), column_label="Group")


def test_near_duplicates_are_folded(two_blocks):
    result = sn.biclusters(two_blocks)
    (shown,) = result.preview().values()
    assert shown.folded.tolist() == [len(result.table) - 2, 0]
    assert shown["columns"][1] == "w, x, y, z"
    assert "36 of 36 entities" in repr(pickle.loads(pickle.dumps(result)))
    assert list(result.figures()) == ["blocks", "sizes"]


def test_write_back_takes_distinct_clusters_first_within_its_limit(two_blocks, monkeypatch):
    result = sn.biclusters(two_blocks)
    graph = result.to_graph("found", top=2)
    assert graph.nodes[0].frame.id.tolist() == ["found/1", f"found/{len(result.table)}"]
    assert [(ties.target_label, len(ties.frame)) for ties in graph.ties] == [("Entity", 35), ("Group", 12)]
    monkeypatch.setattr(clusters, "MAX_MEMBERS", 20)
    graph = result.to_graph("found", top=2)
    assert graph.ties[1].frame.target.tolist() == list("wxyz")
    assert graph.notes[1].startswith("1 of the best")
    assert len(result.tables(top=3)["biclusters"]) == 3


def test_equal_member_sets_are_held_once():
    cells = np.column_stack([np.ones(2_000), np.eye(2_000)])
    table = sn.biclusters(sn.Incidence.from_scipy(cells)).to_pandas()
    assert (len(table), len(table.rows[0]), len(set(map(id, table.rows)))) == (2_000, 2_000, 1)


def test_an_empty_result_names_a_density_that_gives_some():
    result = sn.biclusters(incidence({"a": "xy", "b": "yz"}), min_density=1)
    assert "(--min-density) 0.75 would give 2" in repr(result)
    assert result.to_graph("none").nodes[0].frame.empty
    assert list(result.to_pandas().columns[:4]) == ["rows", "columns", "density", "excess"]


def test_subsets_by_attribute():
    data = incidence(dict.fromkeys("abcd", "xy"))
    attributes = pd.DataFrame({"year": [2010, 2010, 2011, None], "city": ["N", "S", "S", "S"]}, index=list("abcd"))
    assert sn.biclusters(data, attributes, where={"year": 2010}).to_pandas().rows[0] == ("a", "b")
    assert sn.biclusters(data, attributes, where={"year": "2010", "city": "S"}).table.empty
    swept = sn.thresholds(data, None, attributes, by="city", densities=[0.5]).table
    assert swept[["subset", "entities", "clusters", "entity_coverage"]].to_numpy().tolist() == [
        ["N", 1, 0, 0],
        ["S", 3, 1, 1],
    ]
    for where, message in [({"town": "N"}, "Known: city, year"), ({"city": "W"}, "Known: N, S")]:
        with pytest.raises(sn.InputError, match=message):
            sn.biclusters(data, attributes, where=where)
