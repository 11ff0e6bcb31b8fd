from collections import defaultdict
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import supernet as sn
from supernet.model.origin import Origin
from tests.networks.inputs import REFERENCES, random_interests, random_layer, reference, seeds, sparse_layer
from tests.support import incidence, layer


def curve(table, x, y):
    return dict(zip(table[x], table[y], strict=True))


@pytest.mark.parametrize("name", REFERENCES)
def test_neighbour_degrees_match_the_reference(shared, name):
    layers, values = reference(shared, name)
    for key, rows in sn.profile(layers, n_resamples=1).neighbour_degree.groupby("layer"):
        expected = {int(k): mean for k, mean in values["layers"][key]["knn_by_degree_undirected"].items()}
        assert curve(rows, "degree", "neighbour_degree") == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("mode", ["in", "out", "total"])
def test_degrees_match_networkx(mode):
    real = random_layer(1, 40, 0.1)
    graph, result = real.to_networkx(), sn.profile(real, mode=mode)
    degrees = np.array([degree for _, degree in getattr(graph, f"{mode}_degree".removeprefix("total_"))])
    expected = {degree: np.mean(degrees >= degree) for degree in degrees}
    assert curve(result.table, "degree", "share_at_least") == pytest.approx(expected)
    if mode != "total":
        means = nx.average_degree_connectivity(graph, source=mode, target=mode)
        means.pop(0, None)
        assert curve(result.neighbour_degree, "degree", "neighbour_degree") == pytest.approx(means)


def test_the_null_keeps_the_degrees_of_a_reciprocated_layer():
    ring = sn.Layer.from_networkx(nx.cycle_graph(30).to_directed())
    assert sn.profile(ring).neighbour_degree["null_neighbour_degree"].tolist() == [2]


@settings(max_examples=15)
@given(seeds, st.booleans())
def test_similarity_by_distance_matches_brute_force(seed, directed):
    real = random_layer(seed, 90, 0.03, directed=directed)
    interests = random_interests(seed, real.ids[5:])
    rows = zip(interests.rows, interests.matrix.toarray(), strict=True)
    unit = {node: row / np.linalg.norm(row) for node, row in rows if row.any()}
    cosines = defaultdict(list)
    for source, lengths in nx.shortest_path_length(real.to_networkx()):
        for target, distance in lengths.items():
            if distance and source in unit and target in unit:
                cosines[distance].append(unit[source] @ unit[target])
    table = sn.profile(real, interests, n_resamples=1).similarity
    assert curve(table, "distance", "pairs") == {distance: len(found) for distance, found in cosines.items()}
    assert curve(table, "distance", "similarity") == pytest.approx({d: np.mean(c) for d, c in cosines.items()})
    overall = np.mean([unit[u] @ unit[v] for u in unit for v in unit if u != v])
    assert table["global_mean"].iloc[0] == pytest.approx(overall)


def test_sampled_similarity_is_within_its_error():
    large = sparse_layer(1, 4000, 14_000)
    interests = random_interests(0, large.ids)
    exact, sampled = (sn.profile(large, interests, exact=e, n_resamples=1).similarity[:6] for e in (True, False))
    assert not sampled["exact"].any() and (sampled["error"] > 0).all()
    assert (abs(sampled["similarity"] - exact["similarity"]) < 4 * sampled["error"]).all()


def test_shuffling_removes_the_similarity_of_neighbours():
    caves = sn.Layer.from_networkx(nx.connected_caveman_graph(20, 8))
    interests = incidence({node: {f"t{node // 8}": 1} for node in range(160)})
    result = sn.profile(caves, replace(interests, from_actions=True))
    tied = result.similarity.iloc[0]
    assert tied["similarity"] > 0.9 and tied["null_similarity"] == pytest.approx(tied["global_mean"], abs=0.03)
    assert "through actions" in result.notes[0]


def test_common_neighbourhood_by_hand():
    one, other = layer("ab:3 ac:4 bc dx", "one", True), layer("ab:12 ad:5 cb", "other", True)
    rows = sn.profile([one, other]).neighbourhoods.query("layer_a == 'one'")
    found = rows[["degree", "nodes", "jaccard", "precision", "cosine"]].to_numpy()
    np.testing.assert_allclose(found, [[1, 1, 0, 0, 0], [2, 1, 1 / 3, 1 / 2, 36 / 65]])


def test_a_copy_is_far_above_its_rewired_null():
    real = sparse_layer(0, 300, 1000)
    best = sn.profile([real, replace(real, name="copy")]).pairs().iloc[0]
    assert best["precision"] == pytest.approx(1) and 0 < best["null_precision"] < 0.1


@pytest.mark.parametrize(
    ("ties", "mode", "expected"),
    [
        ("ab ba bc cb ac ca", "total", "is 2 and the mean 2.00; a node's neighbours average 2.00"),
        ("ab ac ad", "out", "is 3 and the mean 0.75; a node's neighbours average 0.00"),
    ],
)
def test_the_finding_counts_neighbours_in_one_way(ties, mode, expected):
    assert expected in sn.profile(layer(ties, directed=True), mode=mode).findings()[0]


def test_a_layer_derived_from_the_interests_is_named():
    interests = replace(incidence({"a": "x", "b": "xy", "c": "y", "d": "y"}), origins=(Origin("interests", 1, ""),))
    derived = sn.shared(interests, called="alike")
    for result in sn.profile(derived, interests), sn.regress(derived, [], None, interests, similarity=True):
        assert any("alike were derived from the same data" in note for note in result.notes)
