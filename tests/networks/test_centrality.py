import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import supernet as sn
from tests.networks.inputs import random_layer, seeds
from tests.support import layer


@given(seeds, st.booleans(), st.floats(0, 0.95))
def test_measures_match_networkx(seed, directed, damping):
    layers = [random_layer(seed + place, 15, 0.25, directed=directed or place == 1) for place in range(3)]
    graphs = {one.name: one.to_networkx() for one in layers}
    ranks = {name: nx.pagerank(graph, damping, tol=1e-13, max_iter=2000) for name, graph in graphs.items()}
    for row in sn.centrality(layers, damping=damping).table.itertuples():
        around = {n: set(nx.all_neighbors(g, row.entity)) for n, g in graphs.items() if row.entity in g}
        own = around.pop(row.layer)
        assert (row.degree, row.exclusive) == (len(own), len(own.difference(*around.values())))
        assert row.strength == graphs[row.layer].degree(row.entity, weight="weight")
        assert row.pagerank == pytest.approx(ranks[row.layer][row.entity], abs=1e-9)


def test_write_back_has_a_degree_over_all_layers():
    result = sn.centrality([layer("ab ac", "friend"), layer("ba:2 ab da", "re ply", directed=True)])
    (nodes,) = result.to_graph("centrality").nodes
    frame = nodes.frame.set_index("id")
    columns = ["degree", "layer_count", "exclusive_share", "degree_re ply", "strength_re ply"]
    assert not nodes.create and frame.loc["a", columns].tolist() == [3, 2, 2 / 3, 2, 4]
    assert frame.loc["d"].filter(like="_friend").isna().all()
    assert "again_degree" in result.to_graph("again").nodes[0].frame


def test_damping_that_never_settles_is_refused():
    with pytest.raises(sn.InputError, match="damping"):
        sn.centrality(layer("ab"), damping=1)
