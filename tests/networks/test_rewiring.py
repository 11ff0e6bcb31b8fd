import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import supernet as sn
from tests.networks.inputs import random_layer, seeds, sparse_layer
from tests.support import PATH, layer


@given(seeds, st.integers(2, 40), st.floats(0.02, 1), st.booleans())
def test_degrees_and_weights_are_kept(seed, n, density, directed):
    real = random_layer(seed, n, density, directed=directed)
    rewired = sn.rewire(real, rng=seed)
    assert rewired.ids.equals(real.ids) and rewired.directed == directed
    assert not rewired.matrix.diagonal().any()
    assert sorted(rewired.matrix.data) == sorted(real.matrix.data)
    for axis in 0, 1:
        np.testing.assert_array_equal(rewired.matrix.sign().sum(axis), real.matrix.sign().sum(axis))
    assert directed or not (rewired.matrix != rewired.matrix.T).nnz


@pytest.mark.parametrize(
    ("ties", "directed"), [("ab ac ad bc de ef", False), ("ab ac bc cd da eb", True), ("ab ac ad bc be de", False)]
)
def test_every_network_with_those_degrees_is_equally_likely(ties, directed):
    real = layer(ties, directed=directed)

    def degrees(pairs):
        return [Counter(end) for end in zip(*pairs, strict=True)] if directed else Counter(sum(pairs, ()))

    possible = (itertools.permutations if directed else itertools.combinations)(real.ids, 2)
    wanted = degrees(tuple(tuple(tie) for tie in ties.split()))
    networks = sum(degrees(pairs) == wanted for pairs in itertools.combinations(possible, 6))
    drawn = Counter(sn.rewire(real, rng=seed).matrix.indices.tobytes() for seed in range(30 * networks))
    assert len(drawn) == networks and chisquare(list(drawn.values())).pvalue > 0.001


@pytest.mark.parametrize("directed", [True, False])
def test_ten_times_the_swaps_mix_no_further(directed):
    real = sparse_layer(0, 2000, 20_000, directed)
    usual, longer = (
        np.mean([real.matrix.sign().multiply(sn.rewire(real, swaps=swaps, rng=seed).matrix).nnz for seed in range(5)])
        for swaps in (10, 100)
    )
    assert usual == pytest.approx(longer, rel=0.1) and usual < 0.05 * real.matrix.nnz


def test_planted_structure_is_significant_and_rewired_structure_is_not():
    caves = sn.Layer.from_networkx(nx.connected_caveman_graph(12, 6).to_directed(), name="caves")
    result = sn.significance([caves, sn.rewire(caves)], measures=["transitivity", "reciprocity"])
    assert result.table["p_value"][:2].tolist() == [0.02, 0.02] and (result.table["p_value"][2:] > 0.05).all()
    assert result.table.loc[0, "observed"] == pytest.approx(nx.transitivity(caves.to_networkx().to_undirected()))
    assert result.findings()[0].startswith("Transitivity is higher than the degrees explain in caves:")
    assert sn.significance(caves, alternative="greater").table.loc[0, "p_value"] == 0.01
    assert sn.significance(caves, alternative="less").table.loc[0, "p_value"] == 1


def test_a_measure_that_rewiring_cannot_move_gets_no_p_value():
    result = sn.significance([layer("ab ac ad", "star"), layer("", "empty"), layer("ab", "one")], n_resamples=9)
    assert result.table["p_value"].isna().all() and (result.table["note"] != "").all()
    assert "under 0.2" in result.notes[0]
    assert any("little to chance" in note for note in result.notes)


def test_hours_of_rewiring_are_refused():
    with pytest.raises(sn.InputError, match="--n-resamples"):
        sn.significance(random_layer(0), n_resamples=10**9)


def test_rewired_layers_without_a_value_are_not_counted():
    result = sn.significance([layer(PATH, directed=True), random_layer(0)], measures=["transitivity"])
    null = result.null_distributions["layer", "transitivity"]
    assert 0 < len(null) < 99 and not null.any()
    assert result.table["null_mean"][0] == 0 and np.isnan(result.table["p_value"][0])
    assert f"transitivity in layer ({len(null)} of 99)" in result.notes[0]
    assert result.findings() and result.figures()
    assert sn.significance(layer(PATH, directed=True)).findings()


def test_there_is_no_test_if_no_rewired_layer_has_a_value(monkeypatch):
    monkeypatch.setattr("supernet.analytics.networks.significance.null_layer", lambda *_: layer("ab cd"))
    result = sn.significance(layer(PATH), measures=["transitivity"])
    assert result.table[["null_mean", "p_value"]].isna().all(axis=None)
    assert "no value in any rewired layer" in result.notes[0]
