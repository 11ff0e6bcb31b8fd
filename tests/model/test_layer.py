import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import supernet as sn
from tests.support import BARBELL, incidence, layer


def rows(found):
    return found.to_pandas().to_numpy().tolist()


def test_repeated_rows_add_up_and_mirrored_layers_count_once():
    assert rows(layer("ab:1 ab:2 ba:4")) == [["a", "b", 7]]
    assert rows(layer("ab:1 ab:2 ba:4", directed=True)) == [["a", "b", 3], ["b", "a", 4]]
    assert rows(layer("ab:2 ba:2 bc cb")) == [["a", "b", 2], ["b", "c", 1]]
    assert rows(layer("ab:2 ba:2 bc")) == [["a", "b", 4], ["b", "c", 1]]


def test_self_ties_and_zero_weights_are_reported_and_not_counted():
    found = layer(BARBELL + " zz ay:0")
    assert (found.n_nodes, found.n_edges, found.self_ties, found.zero_ties) == (6, 7, 1, 1)


def test_a_bad_weight_is_refused_by_name():
    with pytest.raises(sn.InputError, match='from "c" to "d" is -1'):
        layer("ab cd:-1")
    with pytest.raises(sn.InputError, match='from "u" to "y" is nan'):
        sn.Incidence.from_scipy(np.array([[1, np.nan]]), rows=["u"], columns=["x", "y"])


def test_matrices_align_by_id():
    found = sn.Layer.from_scipy(sp.csr_array([[0, 2], [0, 0]]), ids=["z", "a"])
    assert found.to_scipy(["a", "q", "z"]).toarray().tolist() == [[0, 0, 0], [0, 0, 0], [2, 0, 0]]
    tags = incidence({"u": "xy", "e": ""})
    assert tags.on(pd.Index(["q", "u"]), pd.Index(["y", "w"])).toarray().tolist() == [[0, 0], [1, 0]]


def test_ids_that_collide_or_lost_digits_are_refused():
    with pytest.raises(sn.InputError, match='"1" more than once'):
        sn.Layer.from_networkx(nx.Graph([(1, "1")]))
    with pytest.raises(sn.InputError, match="digits were lost"):
        sn.Layer.from_pandas(pd.DataFrame({"source": [1.7e18], "target": [2.0]}))


def test_an_empty_layer_is_a_layer():
    assert (layer("").n_nodes, layer("").weight, layer("aa").n_nodes) == (0, 0, 0)


ties = st.lists(st.tuples(st.sampled_from("abcdé"), st.sampled_from("abcdé"), st.floats(0, 9)), max_size=30)


@given(ties, st.booleans(), st.randoms())
def test_row_order_changes_no_digit_and_conversions_go_round(ties, directed, random):
    def build(rows):
        return sn.Layer.from_pandas(pd.DataFrame(rows, columns=["source", "target", "weight"]), directed=directed)

    found = build(ties)
    same = [
        build(random.sample(ties, len(ties))),
        sn.Layer.from_networkx(found.to_networkx()),
        sn.Layer.from_scipy(found.to_scipy(), ids=found.ids, directed=directed),
        sn.Layer.from_pandas(found.to_pandas(), directed=directed),
    ]
    assert {other.fingerprint for other in same} == {found.fingerprint}
