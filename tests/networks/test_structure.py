from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import supernet as sn
from supernet.analytics.networks import search, triangles
from tests.networks.inputs import REFERENCES, number, random_layer, reference, seeds, sparse_layer
from tests.support import BARBELL, layer

REFERENCE_NAMES = {
    "nodes": "nodes",
    "edges": "edges",
    "density": "density",
    "scc_count": "n_scc",
    "largest_scc": "largest_scc",
    "largest_wcc": "largest_wcc",
    "diameter": "diameter",
    "mean_path_length": "mean_path_length",
    "transitivity": "transitivity_undirected",
    "reciprocity": "reciprocity_edgewise",
    "hierarchy": "krackhardt_hierarchy",
    "assortativity": "assortativity_undirected",
    "assortativity_out_in": "assortativity_out_in",
}


@pytest.mark.parametrize("name", REFERENCES)
def test_structure_matches_sna_and_igraph(shared, name):
    layers, values = reference(shared, name)
    table = sn.describe(layers).to_pandas().set_index("layer")
    paths = sn.path_lengths(layers).to_pandas()
    for key, expected in values["layers"].items():
        row = table.loc[key]
        for ours, theirs in REFERENCE_NAMES.items():
            if theirs in expected:
                assert row[ours] == pytest.approx(number(expected[theirs]), abs=1e-9, nan_ok=True), (key, ours)
        if bowtie := expected.get("bow_tie"):
            found = row[["largest_scc", "bowtie_in", "bowtie_out", "bowtie_other"]].tolist()
            assert found == [bowtie[part] for part in ("scc", "in", "out", "misc")]
        own = paths[paths["layer"] == key]
        assert dict(zip(own["distance"].astype(str), own["pairs"], strict=True)) == expected["path_length_counts"]


@given(seeds, st.integers(3, 30), st.floats(0.03, 0.5), st.booleans())
def test_structure_matches_networkx(seed, n, density, directed):
    given_layer = random_layer(seed, n, density, directed=directed)
    if not given_layer.n_nodes:
        return
    graph = given_layer.to_networkx().to_directed()
    lengths = {(u, v): d for u, row in nx.shortest_path_length(graph) for v, d in row.items() if d}
    connected = {frozenset(pair) for pair in lengths}
    core = min(nx.strongly_connected_components(graph), key=lambda part: (-len(part), min(part)))
    expected = {
        "diameter": max(lengths.values()),
        "mean_path_length": np.mean(list(lengths.values())),
        "hierarchy": sum((v, u) not in lengths for u, v in lengths) / len(connected),
        "reciprocity": nx.reciprocity(graph),
        "bowtie_in": len(nx.ancestors(graph, min(core)) - core),
        "bowtie_out": len(nx.descendants(graph, min(core)) - core),
        "largest_wcc": max(map(len, nx.weakly_connected_components(graph))),
    }
    row = sn.describe(given_layer).table.iloc[0]
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert np.nan_to_num(row["transitivity"]) == pytest.approx(nx.transitivity(graph.to_undirected()))


def test_paths_over_many_batches_match_scipy():
    from scipy.sparse.csgraph import shortest_path

    large = sparse_layer(1, 3000, 7000)
    lengths = shortest_path(large.matrix, unweighted=True)
    expected = np.bincount(lengths[np.isfinite(lengths)].astype(int))[1:].tolist()
    assert np.count_nonzero(np.diff(large.matrix.indptr)) > search.SAMPLE
    for exact in None, True:
        table = sn.path_lengths(large, exact=exact).table
        assert table["pairs"].tolist() == expected and table["exact"].all()


def test_a_long_chain_has_every_distance():
    chain = sn.Layer.from_networkx(nx.path_graph(700, nx.DiGraph))
    assert sn.path_lengths(chain).table["pairs"].tolist() == list(range(699, 0, -1))
    assert sn.describe(chain).table.loc[0, "hierarchy"] == 1


def test_sampled_measures_have_honest_errors(monkeypatch):
    large = sparse_layer(2, 6000, 15000)
    truth = sn.describe(large, exact=True).table.iloc[0]
    monkeypatch.setattr(search, "QUICK", 0)
    monkeypatch.setattr(triangles, "QUICK", 0)
    monkeypatch.setattr(triangles, "_WEDGES", 10_000)
    results = [sn.describe(large, rng=seed) for seed in range(30)]
    table = pd.concat(result.table for result in results)
    assert not table["exact"].any() and "lower bound" in results[0].notes[0]
    assert (table["diameter"] <= truth["diameter"]).all()
    for measure in "mean_path_length", "hierarchy", "transitivity":
        scores = (table[measure] - truth[measure]) / table[f"{measure}_error"]
        assert abs(scores.mean()) < 0.7 and 0.6 < scores.std() < 1.5, measure
    counts = pd.concat(result.distances for result in results).query("distance == 5")
    exact = sn.path_lengths(large, exact=True).table.loc[4, "pairs"]
    assert 0.6 < np.sqrt((((counts["pairs"] - exact) / counts["error"]) ** 2).mean()) < 1.5


def test_undefined_measures_are_missing_with_a_reason():
    result = sn.describe([layer("", name="empty"), layer("ab", name="one"), layer(BARBELL + " aa")])
    table = result.table.set_index("layer")
    assert np.isnan(table.loc["empty", "density"]) and "no ties" in table.loc["empty", "note"]
    assert np.isnan(table.loc["one", "transitivity"]) and "No transitivity" in table.loc["one", "note"]
    assert table.loc["layer", ["nodes", "edges", "transitivity"]].tolist() == [6, 7, pytest.approx(0.6)]


def test_write_back_leaves_the_stores_own_properties():
    result = sn.describe(layer(BARBELL))
    (nodes,) = result.to_graph("describe").nodes
    assert not nodes.create and nodes.frame["id"].tolist() == ["layer"]
    assert {"name", "directed", "nodes", "edges", "weight"}.isdisjoint(nodes.frame)
    named = Counter(column.split("_")[0] for column in result.to_graph("again").nodes[0].frame)
    assert named == {"id": 1, "again": nodes.frame.shape[1] - 1}
