import math
import pickle
from dataclasses import replace
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.metrics.pairwise import cosine_similarity

import supernet as sn
from supernet.analytics.similarity import ranking, search
from supernet.analytics.similarity.vectors import unit_vectors
from tests.support import incidence, layer

WEIGHTS = arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.integers(0, 3), fill=st.nothing())


def scores(result):
    return {(row.source, row.target): row.score for row in result.to_pandas().itertuples()}


def brute_force(weights, friends, alpha, exclude):
    """Each row's scores above 0, the best first, from exact squared cosines."""
    ranked = []
    for u, own in enumerate(weights.tolist()):
        found = []
        for v, other in enumerate(weights.tolist()):
            cosine = math.sqrt(
                Fraction(int(np.dot(own, other)) ** 2, int(np.dot(own, own) * np.dot(other, other)) or 1)
            )
            friend = int(friends[u, v] or friends[v, u])
            score = round(alpha * friend + (1 - alpha) * cosine, 10)
            if u != v and score > 0 and not (exclude and friend):
                found.append((f"{u:02}", f"{v:02}", score, friend, cosine))
        ranked.append(sorted(found, key=lambda pair: -pair[2]))
    return ranked


def assert_rows(result, expected):
    table = result.to_pandas()
    assert list(table.columns) == ["source", "target", "score", "friend", "interest"]
    assert table[["source", "target"]].to_numpy().tolist() == [list(pair[:2]) for pair in expected]
    np.testing.assert_allclose(
        table.iloc[:, 2:].to_numpy(float).ravel(), np.ravel([pair[2:] for pair in expected]), atol=1e-9
    )


@pytest.mark.parametrize("tree_from", [1, 10**9])
@given(WEIGHTS, st.integers(0, 99), st.sampled_from([0, 0.3, 1]), st.integers(1, 5), st.booleans())
def test_every_mode_equals_brute_force(tree_from, weights, seed, alpha, k, exclude):
    ids = [f"{u:02}" for u in range(len(weights))]
    ties = np.random.default_rng(seed).random((len(ids), len(ids))) < 0.15
    data = sn.Incidence.from_scipy(weights, rows=ids), sn.Layer.from_scipy(ties, ids=ids)
    expected, options = (brute_force(weights, ties, alpha, exclude), {"alpha": alpha, "exclude_friends": exclude})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "TREE_FROM", tree_from)
        assert_rows(sn.similar(*data, k=k, **options), [pair for row in expected for pair in row[:k]])
        assert_rows(sn.similar(*data, k=k, entity=ids[-1], **options), expected[-1][:k])
        over = [pair for row in expected for pair in row if pair[2] >= 0.35 and pair[0] < pair[1]]
        assert_rows(sn.similar(*data, threshold=0.35, **options), over)


@pytest.mark.parametrize(("width", "filled"), [(7, 0.7), (40, 0.5), (300, 0.03), (20_000, 0.0002)])
def test_large_searches_equal_dense_cosines(width, filled):
    matrix = sp.random_array((5_000, width), density=filled, rng=0, format="csr")
    found = ranking.top_cosine(unit_vectors(matrix), 5)[::10].toarray()
    dense = cosine_similarity(matrix[::10], matrix)
    dense[np.arange(500), np.arange(0, 5_000, 10)] = 0
    np.testing.assert_allclose(np.sort(found)[:, -6:], np.sort(dense)[:, -6:] * [0, 1, 1, 1, 1, 1], atol=1e-11)
    np.testing.assert_allclose(found, dense * (found > 0), atol=1e-11)


def test_cosines_closer_than_32_bits_are_told_apart():
    slopes = 1 + np.random.default_rng(0).permutation(1_000) * 1e-9
    weights = np.vstack([[1, 0], np.column_stack([slopes, np.ones(1_000)])])
    found = ranking.top_cosine(unit_vectors(sp.csr_array(weights)), 3)
    assert set(found[[0]].indices) == set(np.argsort(slopes)[-3:] + 1)


def test_an_empty_profile_is_nobodys_neighbour():
    assert scores(sn.similar(incidence({"u": "xy", "v": "yz", "e": ""}))) == {("u", "v"): 0.5, ("v", "u"): 0.5}


@pytest.mark.parametrize("workers", [1, 16])
def test_weighted_cosines(workers):
    with sn.workers(workers):
        result = sn.similar(incidence({"u": {"x": 3, "y": 4}, "v": {"x": 4, "y": 3}, "w": {"y": 5}}), threshold=0)
    assert scores(result) == {("u", "v"): 24 / 25, ("u", "w"): 4 / 5, ("v", "w"): 3 / 5}


def test_blocks_give_the_same_on_any_number_of_workers():
    profiles, tables = sn.Incidence.from_scipy(sp.random_array((3_000, 200), density=0.02, rng=1)), []
    for workers in 1, 16:
        with sn.workers(workers):
            tables.append(sn.similar(profiles).table)
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_identical_users_are_tied_by_id():
    table = sn.similar(sn.Incidence.from_scipy(np.ones((20_000, 1))), k=3).table
    assert len(table) == 60_000
    assert table.target[table.source == "1"].tolist() == ["0", "10", "100"]
    assert table.target[table.source == "9999"].tolist() == ["0", "1", "10"]


@pytest.mark.parametrize("weight", [np.int32(50_000), 1e200, 1e-200])
def test_extreme_weights_do_not_overflow(weight):
    assert sn.similar(sn.Incidence.from_scipy(np.full((2, 1), weight))).table.score.tolist() == [1, 1]


def test_a_tiny_cosine_is_still_above_zero():
    result = sn.similar(incidence({"u": {"x": 1e30, "y": 1}, "v": {"y": 1, "z": 1e30}}))
    assert result.table.score.tolist() == pytest.approx([1e-60] * 2, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("weighting", "u", "v"),
    [
        ("binary", [1, 1], [1, 0]),
        ("log", [math.log(10), math.log(2)], [1, 0]),
        ("tfidf", [9 * math.log(4 / 3), math.log(4)], [1, 0]),
    ],
)
def test_weighting(weighting, u, v):
    result = sn.similar(incidence({"u": {"x": 9, "y": 1}, "v": "x", "w": "x", "e": ""}), weighting=weighting)
    assert scores(result)["u", "v"] == pytest.approx(cosine_similarity([u], [v])[0, 0])


def test_a_chosen_few_give_a_matrix_in_their_order():
    result = sn.similar(incidence({"a": "xy", "b": "yz", "c": "q", "d": "x"}), layer("ab ez"), among=["b", "a", "e"])
    assert list(result.matrix.index) == ["b", "a", "e"]
    np.testing.assert_array_equal(result.matrix, [[np.nan, 0.65, 0], [0.65, np.nan, 0], [0, 0, np.nan]])
    assert scores(result) == {("b", "a"): 0.65, ("b", "e"): 0, ("a", "e"): 0}
    assert result.to_graph("similar").ties[0].frame.to_numpy().tolist() == [["b", "a", 0.65, 1, 0.5]]


def test_a_friend_overtakes_a_twin_as_alpha_grows():
    result = sn.similar(incidence({"a": "xy", "b": "yz", "c": "xy"}), layer("ab"), entity="a", k=1)
    shares = result.by_alpha().set_index("alpha")  # alpha + (1 - alpha) / 2 passes 1 - alpha at 1/3
    assert shares.friends.tolist() == (shares.index > 1 / 3).tolist()
    assert shares.kept.tolist() == (shares.index < 1 / 3).tolist()


def test_entities_are_found_by_name_and_unknown_ones_get_the_nearest():
    profiles = incidence({"u1": "x", "u2": "x", "u3": "x"})
    profiles = replace(profiles, row_names=pd.Index(["north gate", "harbour", "harbour"]))
    assert set(sn.similar(profiles, entity="north gate").table.source) == {"u1"}
    with pytest.raises(sn.InputError, match=r'Nearest: "u1" \(north gate\)'):
        sn.similar(profiles, entity="Nort Gate")
    with pytest.raises(sn.InputError, match='2 entities are named "harbour"'):
        sn.similar(profiles, entity="harbour")


def test_too_many_pairs_are_refused():
    profiles = sn.Incidence.from_scipy(np.ones((20_000, 1)))
    with pytest.raises(sn.InputError, match=r"about 399,980,000 pairs.*--threshold"):
        sn.similar(profiles, threshold=0.9)
    with pytest.raises(sn.InputError, match="--k"):
        sn.similar(profiles, k=10_000)


@pytest.mark.parametrize(
    "options", [{}, {"entity": "a"}, {"entity": "e"}, {"among": ["a", "b"]}, {"threshold": 1}, {"alpha": 1}]
)
def test_every_mode_can_be_shown(options):
    result = sn.similar(incidence({"a": "xy", "b": "yz", "c": "x", "e": ""}), layer("ab"), **options)
    assert result.findings()[0] in repr(pickle.loads(pickle.dumps(result)))
    assert bool(result.figures()) == bool(len(result.table))
    assert next(iter(result.tables())) == "similar"


def test_the_share_of_friends_is_called_an_estimate_only_if_sampled():
    few = sn.similar(incidence({"a": "xy", "b": "yz", "c": "x", "e": ""}), layer("ab"))
    assert few.findings()[1] == "Friends are 50% of the neighbours at alpha 0.3, and 50% by profiles alone."
    many = sn.similar(sn.Incidence.from_scipy(np.ones((501, 1))), sn.Layer.from_networkx(nx.path_graph(501)))
    assert many.findings()[1].endswith("(both estimated from 500 entities).")


def test_the_shares_of_friends_are_of_one_top():
    ids = [f"{at:03}" for at in range(201)]
    ties = np.zeros((201, 201))
    ties[0, -50:] = 1
    data = sn.Incidence.from_scipy(np.ones((201, 1)), rows=ids), sn.Layer.from_scipy(ties, ids=ids)
    finding = sn.similar(*data, k=200, entity="000").findings()[1]
    assert finding == "Friends are 50% of the nearest 100 neighbours at alpha 0.3, and 0% by profiles alone."
