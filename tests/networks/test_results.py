"""What holds for every comparison."""

import io
import pickle
import re

import pandas as pd
import pytest

import supernet as sn
from tests.networks.inputs import random_interests, random_layer, sparse_layer, window
from tests.support import BARBELL, layer


def regression(layers):
    ids = sorted({node for one in layers for node in one.ids} | {"a"})
    attributes = pd.DataFrame({"side": [place % 3 for place in range(len(ids))]}, index=ids)
    options = {"same": ["side"], "sender": ["side"], "similarity": True, "n_resamples": 99}
    return sn.regress(layers[0], layers, attributes, random_interests(0, ids), **options)


ANALYSES = {
    "describe": sn.describe,
    "path_lengths": lambda layers: sn.path_lengths(layers, exact=False),
    "correlate": lambda layers: sn.correlate(layers, n_resamples=199),
    "regress": regression,
    "profile": lambda layers: sn.profile(layers, random_interests(0, layers[-1].ids), n_resamples=2),
    "significance": lambda layers: sn.significance(layers, n_resamples=4),
    "centrality": sn.centrality,
}

AWKWARD = {
    "empty": [layer("")],
    "one tie": [layer("ab", directed=True), layer("ab", "same")],
    "apart": [layer(BARBELL, "_$x^$ </script>"), layer("xy yz", "far"), layer("", "empty")],
    "complete": [layer("ab ac ad bc bd cd"), layer("ab:2 ac ad bc bd cd", "heavier")],
    "windows": [window(random_layer(week), "a long name " * 4, week, week == 2) for week in range(3)],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("inputs", AWKWARD)
@pytest.mark.parametrize("name", ANALYSES)
def test_awkward_layers_give_a_whole_result(name, inputs):
    result = pickle.loads(pickle.dumps(ANALYSES[name](AWKWARD[inputs])))
    assert 1 <= len(result.findings()) <= 4
    assert not re.search(r"\b(nan|inf|None)\b", " ".join([*result.findings(), *result.notes]))
    assert next(iter(result.tables())) == name and result.title in repr(result)
    graph = result.to_graph(name)
    assert all(nodes.frame["id"].is_unique for nodes in graph.nodes)
    assert not any(ties.frame.duplicated(["source", "target"]).any() for ties in graph.ties)
    for figure in result.figures().values():
        drawn = io.BytesIO()
        figure.savefig(drawn, format="svg")
        assert len(drawn.getvalue()) < 300_000


@pytest.mark.parametrize("name", ANALYSES)
def test_results_depend_on_neither_row_order_nor_threads(name):
    layers = [sparse_layer(seed, 3000, 25_000) for seed in (1, 2)]
    shuffled = [sn.Layer.from_pandas(one.to_pandas().sample(frac=1, random_state=0), name=one.name) for one in layers]
    with sn.workers(1):
        expected = ANALYSES[name](layers).tables()
    with sn.workers(3):
        found = ANALYSES[name](shuffled).tables()
    for key, table in expected.items():
        pd.testing.assert_frame_equal(found[key], table, check_exact=True)
