import itertools
import re
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from networkx.algorithms import bipartite

import supernet as sn
from supernet.analytics.derivation import sharing
from supernet.model.origin import Origin
from tests.support import incidence, layer


def ties(made):
    return {source + target: weight for source, target, weight in made.to_pandas().itertuples(index=False)}


@given(
    st.dictionaries(st.sampled_from("abcdefg"), st.sets(st.sampled_from("VWXYZ"), min_size=1), min_size=2),
    st.integers(1, 3),
    st.integers(2, 7),
    st.sampled_from(["count", "newman", "jaccard", "cosine"]),
)
def test_shared_equals_brute_force(rows, min_shared, max_members, weighting):
    size = {column: sum(column in has for has in rows.values()) for column in "VWXYZ"}
    kept = {row: {column for column in has if size[column] <= max_members} for row, has in rows.items()}
    expected = {}
    for u, v in itertools.combinations(sorted(rows), 2):
        if len(both := kept[u] & kept[v]) >= min_shared:
            expected[u + v] = {
                "count": len(both),
                "newman": sum(1 / (size[column] - 1) for column in both),
                "jaccard": len(both) / len(kept[u] | kept[v]),
                "cosine": len(both) / (len(kept[u]) * len(kept[v])) ** 0.5,
            }[weighting]
    given_rows = incidence({row: dict.fromkeys(sorted(has), 3) for row, has in rows.items()})
    options = {"min_shared": min_shared, "max_members": max_members, "weighting": weighting}
    if expected:
        assert ties(sn.shared(given_rows, **options)) == pytest.approx(expected)
    else:
        with pytest.raises(sn.InputError, match="No two entities share"):
            sn.shared(given_rows, **options)


def test_newman_weights_equal_networkx_over_many_blocks(monkeypatch):
    monkeypatch.setattr(sharing, "_BLOCK_PAIRS", 50)
    graph = nx.davis_southern_women_graph()
    women = graph.graph["top"]
    events = sn.Incidence.from_scipy(bipartite.biadjacency_matrix(graph, women), rows=women)
    expected = sn.Layer.from_networkx(bipartite.collaboration_weighted_projected_graph(graph, women))
    assert ties(sn.shared(events, weighting="newman")) == pytest.approx(ties(expected))


@pytest.mark.parametrize("members", [20_000, 300_000])
def test_a_huge_group_is_refused_with_a_bound_that_works(members):
    rows, columns = np.r_[np.arange(members), 0, 1], np.r_[np.zeros(members, int), 1, 1]
    groups = sn.Incidence.from_scipy(sp.coo_array((np.ones(len(rows)), (rows, columns))))
    with pytest.raises(sn.InputError, match="max_members") as refusal:
        sn.shared(groups)
    bound = int(re.search(r"to (\d+) or less", str(refusal.value))[1])
    assert ties(sn.shared(groups, max_members=bound)) == {"01": 1}
    assert ties(sn.shared(groups, min_shared=2)) == {"01": 2}


def test_pairs_that_share_much_count_once_against_the_limit(monkeypatch):
    monkeypatch.setattr(sharing, "MAX_TIES", 50)
    assert sn.shared(sn.Incidence.from_scipy(np.ones((10, 30)))).n_edges == 45
    with pytest.raises(sn.InputError, match="about 55 ties"):
        sn.shared(sn.Incidence.from_scipy(np.ones((11, 30))))


def test_friends_are_inferred_above_the_threshold_from_all_layers_both_ways():
    replies, calls = layer("ab:2 ba:1 cd:2 ef:1", "reply", directed=True), layer("ef:2 gh:2", "call")
    assert ties(sn.infer_friends([replies, calls], threshold=2)) == {"ab": 1, "ef": 1}
    with pytest.raises(sn.InputError, match="the most is 3"):
        sn.infer_friends([replies, calls], threshold=3)


def test_a_friend_list_overrules_interactions():
    replies = layer("ac:9 bc:9 cd:9", "reply", directed=True)
    assert ties(sn.infer_friends(replies, layer("ab:5"), threshold=1)) == {"ab": 1, "cd": 1}
    with pytest.raises(sn.InputError, match="no layer of interactions"):
        sn.infer_friends([layer("ab")], layer("ab"), threshold=1)
    only_a_has_a_list = layer("ab", directed=True)
    assert ties(sn.infer_friends(replies, only_a_has_a_list, threshold=1)) == {"ab": 1, "bc": 1, "cd": 1}


def test_the_friend_list_among_the_layers_is_no_interaction():
    friends, replies = layer("ab:9", "friend"), layer("cd:2 ef", "reply")
    assert ties(sn.infer_friends([friends, replies], friends, threshold=1)) == {"ab": 1, "cd": 1}


def test_reverse():
    assert ties(sn.reverse(layer("ab:2 bc", directed=True))) == {"ba": 2, "cb": 1}


@pytest.mark.parametrize(
    ("combine", "expected"),
    [("sum", {"ab": 6, "bc": 1}), ("mean", {"ab": 3, "bc": 0.5}), ("max", {"ab": 4, "bc": 1}), ("min", {"ab": 2})],
)
def test_symmetrise(combine, expected):
    made = sn.symmetrise(layer("ab:2 ba:4 cb", directed=True), combine=combine)
    assert (ties(made), made.directed) == (expected, False)


def test_equal_weights_both_ways_still_add_up():
    assert ties(sn.symmetrise(layer("ab ba", directed=True))) == {"ab": 2}


@pytest.mark.parametrize("directed", [True, False])
def test_threshold_drops_light_ties_and_their_nodes(directed):
    given_layer = layer("ab:3 bc:2 cd", directed=directed)
    made = sn.threshold(given_layer, min_weight=2)
    assert (ties(made), list(made.ids), made.directed) == ({"ab": 3, "bc": 2}, list("abc"), directed)
    assert (made.zero_ties, given_layer.n_edges) == (0, 3)
    assert ties(sn.threshold(given_layer, min_weight=3, binary=True)) == {"ab": 1}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sn.reverse(layer("ab")), "undirected"),
        (lambda: sn.symmetrise(layer("ab")), "undirected already"),
        (lambda: sn.symmetrise(layer("ab", directed=True), combine="min"), "is returned"),
        (lambda: sn.threshold(layer("ab:3"), min_weight=4), "weighs 3"),
        (lambda: sn.threshold(layer("ab:3"), called=" "), "name is empty"),
        (lambda: sn.infer_friends([], threshold=1), "no layer"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(sn.InputError, match=message):
        call()


def test_names_origins_and_explicitness_carry_over():
    origins = (Origin("layer:reply", 1, "f"),)
    plain = layer("ab bc:2", "reply", directed=True)
    named = replace(plain, names=plain.ids.str.upper(), explicit=True, origins=origins)
    groups = incidence({"a": "x", "b": "y", "c": "y"}, "groups")
    groups = replace(groups, row_names=groups.rows.str.upper(), origins=origins)
    made = [
        sn.reverse(named),
        sn.symmetrise(named, called="talk"),
        sn.threshold(named),
        sn.infer_friends([layer("ab"), named], threshold=0),
        sn.shared(groups),
    ]
    assert [(each.name, each.explicit) for each in made] == [
        ("reply_reversed", True),
        ("talk", True),
        ("reply_strong", True),
        ("inferred_friend", False),
        ("shared_groups", False),
    ]
    assert all(list(each.names) == list(each.ids.str.upper()) and each.origins == origins for each in made)
