import itertools
import json
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import supernet as sn
from supernet.model.allocations import Allocations, as_allocations
from tests.support import BARBELL, layer

HALVES = [set("abc"), set("def")]


def scores(allocation, ties, **options):
    return sn.rate(allocation, ties, **options).to_pandas().iloc[0]


def test_direction_counts():
    assert scores([set("ab"), set("cd")], layer("ab cd ac ad", directed=True)).modularity == pytest.approx(1 / 8)


@pytest.mark.parametrize("ties", [BARBELL, BARBELL + " aa"])
def test_barbell(ties):
    result = sn.rate(HALVES, layer(ties))
    row = result.to_pandas().iloc[0]
    assert (row.modularity, row.inter_conductance, row.coverage) == pytest.approx((5 / 14, 6 / 7, 1))
    assert result.community_scores().conductance.tolist() == pytest.approx([1 / 7, 1 / 7])


@pytest.mark.parametrize(("weight", "expected"), [(3, 1 / 6), (0, 1 / 2)])
def test_weights_count(weight, expected):
    assert scores(HALVES, layer(BARBELL.replace("cd", f"cd:{weight}"))).modularity == pytest.approx(expected)


def test_a_negative_weight_is_refused():
    with pytest.raises(sn.InputError, match='"c" to "d"'):
        sn.rate(HALVES, layer(BARBELL.replace("cd", "cd:-1")))


def test_an_unassigned_node_stands_alone():
    row = scores([set("abc"), set("de")], layer(BARBELL))
    assert (row.modularity, row.coverage) == pytest.approx((17 / 98, 5 / 6))


def test_overlap_is_never_scored_as_a_partition():
    bowtie, groups = layer("ab bc ac cd de ce"), [set("abc"), set("cde")]
    row = scores(groups, bowtie)
    assert row.shen_modularity == pytest.approx(1 / 6)
    assert np.isnan(row.modularity)
    with pytest.raises(sn.InputError, match='"c" is in 2'):
        sn.rate(groups, bowtie, measures=["modularity"])


def test_unknown_entities_are_counted_and_no_match_is_an_error():
    result = sn.rate([set("abcx"), set("defyz")], layer(BARBELL))
    assert (result.table.modularity[0], result.table.missed[0]) == pytest.approx((5 / 14, 3))
    assert any("3 of" in note for note in result.notes)
    with pytest.raises(sn.InputError, match='No entity of the allocation "wrong"'):
        sn.rate({"right": HALVES, "wrong": [set("xy")]}, layer(BARBELL))


def test_a_layer_without_members_stops_nothing():
    table = sn.rate(HALVES, [layer(BARBELL), layer("xy", "other"), layer("aa", "empty")]).to_pandas()
    assert table.segregation.isna().tolist() == table.note.notna().tolist() == [False, True, True]


@pytest.mark.parametrize("site", ["aucs", "bankwiring", "coleman"])
def test_reference_values(shared, site):
    folder = shared / "reference"
    ties = pd.read_csv(folder / f"{site}.csv", dtype={"source": str, "target": str})
    groups = pd.read_csv(folder / f"{site}_partition.csv", dtype=str, keep_default_na=False).set_index("node")
    for name, expected in json.loads((folder / f"{site}.json").read_text())["layers"].items():
        rows = ties[ties.layer == name]
        weighted = sn.Layer.from_pandas(rows, directed=expected["directed"])
        pairs = pd.DataFrame(np.sort(rows[["source", "target"]].to_numpy()), columns=["source", "target"])
        simple = sn.rate(groups, sn.Layer.from_pandas(pairs.drop_duplicates(), directed=False))
        assert simple.table.modularity[0] == pytest.approx(expected["modularity"]["undirected_binary"])
        for community in simple.community_scores().itertuples():
            reference = expected["conductance_undirected_binary"][community.community]
            assert reference is None or community.conductance == pytest.approx(reference)
        if expected["directed"]:
            binary = sn.Layer.from_pandas(rows.assign(weight=1))
            assert scores(groups, binary).modularity == pytest.approx(expected["modularity"]["directed_binary"])
        else:
            assert scores(groups, weighted).modularity == pytest.approx(expected["modularity"]["undirected_weight_sum"])


def lowest_cut(graph):
    if len(graph) == 1:
        return 1
    if not nx.is_connected(graph):
        return 0
    subsets = (part for size in range(1, len(graph) // 2 + 1) for part in itertools.combinations(graph, size))
    return min(nx.conductance(graph, part, weight="weight") for part in subsets)


@given(
    ties=st.lists(
        st.tuples(st.integers(0, 7), st.integers(1, 7), st.sampled_from([0.1, 1, 2.5])), min_size=1, max_size=30
    ),
    groups=st.lists(st.sets(st.integers(0, 7), min_size=1), min_size=1, max_size=3),
    directed=st.booleans(),
    overlap=st.booleans(),
)
def test_measures_agree_with_networkx_and_brute_force(ties, groups, directed, overlap):
    frame = pd.DataFrame([(u, (u + step) % 8, w) for u, step, w in ties], columns=["source", "target", "weight"])
    evidence = sn.Layer.from_pandas(frame, directed=directed)
    groups = [{str(node) for node in group} for group in [groups[0] | {ties[0][0]}, *groups[1:]]]
    if not overlap:
        groups = [group.difference(*groups[:at]) for at, group in enumerate(groups)]
    row = scores(groups, evidence, measures=None if overlap else list(sn.rate(HALVES, layer("ab")).measures))
    graph, nodes, dense = evidence.to_networkx(), set(evidence.ids), evidence.matrix.toarray()
    kept = [group & nodes for group in groups if group & nodes]
    everyone = kept + [{node} for node in nodes.difference(*kept)]
    if "shen_modularity" in row:
        member = np.array([[node in group for group in everyone] for node in evidence.ids], dtype=float)
        member /= member.sum(axis=1, keepdims=True)
        excess = dense - np.outer(dense.sum(1), dense.sum(0)) / dense.sum()
        assert row.shen_modularity == pytest.approx(np.trace(member.T @ excess @ member) / dense.sum(), abs=1e-12)
    else:
        assert row.modularity == pytest.approx(nx.community.modularity(graph, everyone), abs=1e-12)
    both = nx.relabel_nodes(nx.from_numpy_array(dense + dense.T), dict(enumerate(evidence.ids)))
    n, m = len(both), both.size("weight")
    expected = [2 * m * len(group) * (n - len(group)) / (n * (n - 1)) for group in kept]
    cuts = [nx.cut_size(both, group, weight="weight") for group in kept]
    segregation = [max(0, 1 - cut / mean) if mean else 0 for cut, mean in zip(cuts, expected, strict=True)]
    conductance = [1 if group == nodes else nx.conductance(both, group, weight="weight") for group in kept]
    assert row.coverage == pytest.approx(len(set().union(*kept)) / n)
    assert row.segregation == pytest.approx(np.mean(segregation), abs=1e-12)
    assert row.inter_conductance == pytest.approx(1 - max(conductance), abs=1e-12)
    assert row.intra_conductance == pytest.approx(min(lowest_cut(both.subgraph(group)) for group in kept))


@pytest.mark.parametrize(
    ("graph", "expected"),
    [
        (nx.barbell_graph(8, 0), 1 / 57),
        (nx.barbell_graph(100, 0), 1 / 9901),
        (nx.path_graph(3000), 1 / 2999),
        (nx.cycle_graph(40), 2 / 40),
        (nx.star_graph(300), 1),
        (nx.complete_graph(150), 75 / 149),
    ],
)
def test_cuts_of_known_shapes(graph, expected):
    assert scores([set(graph)], sn.Layer.from_networkx(graph)).intra_conductance == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_is_a_close_upper_bound(seed):
    graph = nx.connected_watts_strogatz_graph(17, 4, 0.4, seed=seed)
    dense = nx.to_numpy_array(graph)
    sides = (np.arange(1, 2**16)[:, None] >> np.arange(17)) & 1
    volume = sides @ dense.sum(1)
    exact = (((sides @ dense) * (1 - sides)).sum(1) / np.minimum(volume, dense.sum() - volume)).min()
    assert exact - 1e-12 <= scores([set(graph)], sn.Layer.from_networkx(graph)).intra_conductance <= 1.25 * exact


def test_the_search_for_cuts_is_bounded():
    graph = nx.cycle_graph(40)
    row = scores([set(graph)], sn.Layer.from_networkx(graph), max_cut_ties=39)
    assert np.isnan(row.intra_conductance)
    assert "max_cut_ties" in row.note


def test_many_allocations_on_any_number_of_threads():
    graph = nx.gnm_random_graph(60, 400, seed=1)
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 200, (60, 600)) % np.arange(1, 601))
    tables = []
    for threads in (1, 4):
        with sn.workers(threads):
            tables.append(sn.rate(frame, sn.Layer.from_networkx(graph), measures=["modularity"]).to_pandas())
    pd.testing.assert_frame_equal(*tables, check_exact=True)
    for column in (3, 255, 256, 599):
        parts = [set(part.index) for _, part in frame[column].groupby(frame[column])]
        assert tables[0].modularity[column] == pytest.approx(nx.community.modularity(graph, parts))


def test_write_back_owns_only_its_own_nodes():
    stored = Allocations.from_members(as_allocations({"loaded": HALVES}).members(), stored=True)
    result = sn.rate([stored, as_allocations({"new": [set("ab"), set("cdef")]})], layer(BARBELL))
    graph = pickle.loads(pickle.dumps(result)).to_graph("mine")
    assert [nodes.frame.id.tolist() for nodes in graph.nodes] == [["mine/new"], ["mine/new/0", "mine/new/1"]]
    rated = next(ties for ties in graph.ties if (ties.type, ties.source_label) == ("RATED_ON", "Allocation"))
    assert rated.frame.source.tolist() == ["loaded", "mine/new"]
    assert all(nodes.frame.empty for nodes in sn.rate(stored, layer(BARBELL)).to_graph("mine").nodes)


def test_a_mined_allocation_is_not_called_the_best():
    members = as_allocations({"mined": HALVES, "fair": [set("ab"), set("cdef")]}).members()
    result = sn.rate(Allocations.from_members(members, mined=["mined"]), layer(BARBELL))
    assert '"fair"' in result.findings()[0]
    assert next(iter(result.preview().values())).allocation.tolist() == ["fair", "mined"]
