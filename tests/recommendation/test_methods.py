"""Each method's numbers, against dense algebra, networkx and enumeration."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import supernet as sn
from supernet.analytics.recommendation import baselines, blending, evidence, walks
from supernet.analytics.recommendation.screening import item_task
from supernet.analytics.recommendation.taste import Taste

contexts = arrays(bool, st.tuples(st.integers(1, 7), st.integers(1, 7))).filter(np.any).map(lambda has: has * 1.0)


def scores(result, shape):
    found = np.zeros(shape)
    found[result.table["entity"].astype(int), result.table["item"].astype(int)] = result.table["score"]
    return found


@given(
    arrays(float, (4, 5), elements=st.sampled_from([0, 1, 2])),
    arrays(float, (5, 9), elements=st.sampled_from([0, 0, 1, 3, -1])),
    arrays(bool, (4, 9)),
    arrays(np.int64, 9, elements=st.integers(0, 2)),
    st.integers(1, 10),
    st.booleans(),
)
def test_walks_equal_the_dense_product(left, right, barred, standing, k, largest):
    terms = left[:, :, None] * right
    product = np.maximum(terms.max(axis=1), 0) if largest else terms.sum(axis=1)
    factors = sp.csr_array(left), sp.csr_array(right)
    found = walks.strongest(*factors, k, sp.csr_array(barred * 1.0), standing=standing, largest=largest)
    for row, values in enumerate(product * ~barred):
        best = sorted(np.flatnonzero(values > 0), key=lambda at: (-values[at], -standing[at], at))[:k]
        assert np.array_equal(found.toarray()[row], values * np.isin(np.arange(9), best))
    everything = np.tile(np.arange(9, dtype=np.int32), (4, 1))
    assert np.array_equal(walks.cells_at(*factors, everything, largest), product)
    sums, counts, firsts, _ = walks.terms_at(*factors, everything)
    assert np.array_equal(sums, terms.sum(axis=1))
    assert np.array_equal(counts, (terms > 0).sum(axis=1))
    assert np.array_equal(firsts[counts > 0], terms.argmax(axis=1)[counts > 0])


@given(contexts, st.sampled_from([0, 10**6]))
def test_item_cosine_in_either_order(has, pairs):
    unit = has / np.sqrt(np.maximum(has.sum(axis=0), 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(baselines, "MAX_ITEM_PAIRS", pairs)
        result = sn.recommend(sn.Incidence.from_scipy(has), method="item-cosine")
    assert scores(result, has.shape) == pytest.approx(has @ unit.T @ unit * (1 - has))


@given(contexts)
def test_the_papers_method_is_the_densest_bicluster_around_an_empty_cell(has):
    expected = np.zeros(has.shape)
    for row, column in np.argwhere(has):
        box = np.ix_(has[:, column] > 0, has[row] > 0)
        expected[box] = np.maximum(expected[box], has[box].mean())
    result = sn.recommend(sn.Incidence.from_scipy(has), method="biclusters")
    assert scores(result, has.shape) == pytest.approx(expected * (1 - has))


def test_adamic_adar_equals_networkx():
    graph = nx.karate_club_graph()
    expected = np.zeros((34, 34))
    for u, v, score in nx.adamic_adar_index(graph):
        expected[u, v] = expected[v, u] = score
    friends = sn.Layer.from_networkx(graph)
    assert scores(sn.recommend_friends(friends, method="adamic-adar", k=34), (34, 34)) == pytest.approx(expected)
    top = sn.recommend_friends(friends, method="adamic-adar", k=3)
    assert np.sort(scores(top, (34, 34)))[:, -3:] == pytest.approx(np.sort(expected)[:, -3:])


def test_adamic_adar_for_items_counts_friends_who_have_them(site):
    graph = site.friends.to_networkx()
    graph.add_edges_from(site.groups.to_pandas()[["source", "target"]].to_numpy())
    table = sn.recommend(site.groups, site.friends, method="adamic-adar", k=3).table
    expected = [score for *_, score in nx.adamic_adar_index(graph, table[["entity", "item"]].values.tolist())]
    assert table["score"].tolist() == pytest.approx(expected)


@given(contexts)
def test_popularity_ranks_by_count_then_id(has):
    table = sn.recommend(sn.Incidence.from_scipy(has), method="popularity", k=2).table
    counts = has.sum(axis=0)
    for row, own in enumerate(has):
        expected = sorted(np.flatnonzero((own == 0) & (counts > 0)), key=lambda item: -counts[item])[:2]
        assert table.loc[table["entity"] == str(row), "item"].astype(int).tolist() == expected


def test_ridge_equals_a_regression_for_each_item():
    has = (np.random.default_rng(0).random((60, 6)) < 0.4) * 1.0
    task = item_task(sn.Incidence.from_scipy(has), None, None, None)
    effects = evidence._ridge(task, task.has).onward.toarray()
    for item in range(6):
        others = np.delete(has, item, axis=1)
        gram = others.T @ others + np.diag(50 + 0.7 * others.sum(axis=0))
        assert np.delete(effects[:, item], item) == pytest.approx(np.linalg.solve(gram, others.T @ has[:, item]))


def test_tastes_solve_their_equations_and_reasons_name_the_largest_term(site):
    has, names = site.groups.matrix.sign(), site.groups.column_names
    taste = Taste.fit(has, names, np.random.default_rng(0), confidence=15, penalty=7.5, reflexive=False)
    columns = taste.columns.astype(float)
    for row, own in itertools.islice(enumerate(has.toarray()), 20):
        system = (columns.T * (1 + 15 * own)) @ columns + taste.penalties[row] * np.eye(columns.shape[1])
        vector = np.linalg.solve(system, 16 * own @ columns)
        assert taste.entities[row] == pytest.approx(vector, abs=1e-4)
        item = np.argmax(columns @ vector - 9 * own)
        spread = np.linalg.solve(columns.T @ columns + taste.penalties[row] * np.eye(len(vector)), columns[item])
        terms = own * (16 - 15 * columns @ vector) * (columns @ spread)
        assert terms.sum() == pytest.approx(columns[item] @ vector)
        (reason,) = taste.on(np.array([row])).reasons(np.array([[item]], np.int32))
        assert reason.startswith(f"Fits their taste, above all for {names[terms.argmax()]}")


def test_the_blends_weights_equal_a_general_optimisers():
    random = np.random.default_rng(0)
    design, prior = random.random((300, 8, 3), np.float32), np.full(3, 0.3)
    wanted = np.eye(8)[(design @ [3, -2, 1] + random.gumbel(size=(300, 8))).argmax(axis=1)]

    def loss(weights):
        chances = scipy.special.log_softmax(design @ weights, axis=1)
        return np.square(weights - prior).sum() / 2 - (wanted * chances).sum()

    expected = scipy.optimize.minimize(loss, prior, bounds=[(0, None)] * 3).x
    assert blending._likeliest(design, np.ones((300, 8), bool), wanted, prior) == pytest.approx(expected, abs=0.01)
    assert expected[1] == 0


def test_thinned_products_keep_most_recommendations(site, monkeypatch):
    exact = sn.recommend_friends(site.friends, site.interests).table
    monkeypatch.setattr(evidence, "FREE_TERMS", 0)
    monkeypatch.setattr(evidence, "TERMS_A_ROW", 1)
    thinned = sn.recommend_friends(site.friends, site.interests).table
    assert 0.7 < len(pd.merge(exact, thinned, on=["entity", "item"])) / len(exact) < 1


def test_popular_entities_do_not_displace_a_weak_second():
    graph = nx.complete_graph([f"k{at}" for at in range(12)])
    graph.add_edges_from([("w", "f0"), *itertools.product("uv", [f"f{at}" for at in range(10)])])
    table = sn.recommend_friends(sn.Layer.from_networkx(graph), method="adamic-adar", k=2, entities=["u"]).table
    assert table["item"].tolist() == ["v", "w"]
    assert table["score"][1] == pytest.approx(1 / np.log(3))


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("method", ["adamic-adar", "item-cosine", "biclusters"])
def test_plain_methods_give_their_true_top_k_among_hubs(method, k):
    graph = nx.disjoint_union(nx.powerlaw_cluster_graph(120, 2, 0.8, seed=0), nx.complete_graph(40))
    has = nx.to_numpy_array(graph)
    if method == "adamic-adar":
        expected = has / np.log(np.maximum(has.sum(axis=0), 2)) @ has
    elif method == "item-cosine":
        unit = has / np.sqrt(has.sum(axis=0))
        expected = has @ unit.T @ unit
    else:
        expected = np.zeros(has.shape)
        for row, column in np.argwhere(has):
            box = np.ix_(has[:, column] > 0, has[row] > 0)
            expected[box] = np.maximum(expected[box], has[box].mean())
    expected *= 1 - has - np.eye(len(has))
    result = sn.recommend_friends(sn.Layer.from_networkx(graph), method=method, k=k)
    assert len(result.table) == k * len(has)
    assert np.sort(scores(result, has.shape))[:, -k:] == pytest.approx(np.sort(expected)[:, -k:])


def test_one_hub_does_not_set_the_room_of_every_row():
    size = 1_000_000
    hub = sp.csr_array((np.arange(1.0, size + 1), (np.zeros(size, int), np.arange(size))), shape=(size, size))
    kept = walks.heaviest(hub, size // 2)
    assert np.array_equal(np.sort(kept.indices), np.arange(size // 2, size))
