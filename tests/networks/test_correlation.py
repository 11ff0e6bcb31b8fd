import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import supernet as sn
from tests.networks.inputs import (
    REFERENCES,
    from_dense,
    node_ids,
    number,
    random_layer,
    reference,
    sampling_error,
    seeds,
    window,
)
from tests.support import PATH, layer


def pair(one, other, **options):
    return sn.correlate([one, other], **options).table.iloc[0]


def pearson(one, other):
    off = ~np.eye(len(one), dtype=bool)
    return np.corrcoef(one[off], other[off])[0, 1]


@pytest.mark.parametrize("name", REFERENCES)
def test_correlations_and_p_values_match_sna(shared, name):
    layers, values = reference(shared, name)
    for expected in values["pairs"]:
        both = layers[expected["a"]], layers[expected["b"]]
        for diagonal, suffix in (True, "diag"), (False, "nodiag"):
            row = pair(*both, diagonal=diagonal, n_resamples=1)
            found = row[["nodes", "correlation", "binary_correlation"]].tolist()
            keys = "common_nodes", f"gcor_weighted_{suffix}", f"gcor_binary_{suffix}"
            assert found == pytest.approx([number(expected[key]) for key in keys], abs=1e-9, nan_ok=True)
            if diagonal:
                assert row["covariance"] == pytest.approx(expected["gcov_weighted_diag"], abs=1e-9)
        if "qap_binary" not in expected:
            assert np.isnan(row["p_value"])
            continue
        for alternative, key in ("greater", "p_greater_eq_tol"), ("less", "p_less_eq_tol"):
            row = pair(*both, alternative=alternative, n_resamples=9999)
            for column, test in ("p_value", "qap_weighted"), ("binary_p_value", "qap_binary"):
                p = expected[test][key]
                assert row[column] == pytest.approx(p, abs=sampling_error(p, 10_000))
        assert row["null_sd"] == pytest.approx(expected["qap_weighted"]["null_sd"], rel=0.06)


def test_small_cases():
    path = layer(PATH)
    assert pair(path, layer("bc ab cd", "other"))["correlation"] == pytest.approx(1)
    assert pair(path, layer(PATH, "copy"))[["correlation", "p_value"]].tolist() == pytest.approx([1, 1 / 12])
    opposite = pair(path, layer("ac ad bd", "rest"), alternative="less")
    assert opposite[["correlation", "p_value"]].tolist() == pytest.approx([-1, 1 / 12])
    assert pair(path, layer(PATH, "copy"), alternative="two-sided")["p_value"] == pytest.approx(1 / 6)


def test_a_sampled_p_value_is_never_zero():
    graph = nx.Graph([(node, node + 1, {"weight": node + 1}) for node in range(11)])
    row = pair(*(sn.Layer.from_networkx(graph, name=name) for name in "ab"), n_resamples=99)
    assert row[["correlation", "p_value"]].tolist() == pytest.approx([1, 0.01])


@pytest.mark.parametrize(
    ("ties", "reason"),
    [
        ("ab ac ad bc bd cd", "every pair"),
        ("", "no ties"),
        ("xy", "no common"),
        ("ax", "one common"),
        ("ax cy", "no tie"),
    ],
)
def test_an_undefined_correlation_has_a_reason_and_stops_nothing(ties, reason):
    result = sn.correlate([layer(PATH), layer(ties, "odd"), layer(PATH, "copy")])
    odd, copy = result.table.iloc[0], result.table.iloc[1]
    assert odd[["correlation", "p_value", "p_holm"]].isna().all() and reason in odd["note"]
    assert copy["p_holm"] == pytest.approx(1 / 12)
    assert result.to_graph("correlate").ties[0].frame[["source", "target"]].values.tolist() == [["layer", "copy"]]


@given(seeds, st.booleans(), st.booleans(), st.booleans())
def test_enumeration_matches_brute_force(seed, first_directed, second_directed, binary):
    one, other = (random_layer(seed, 5, 0.5, "a", first_directed), random_layer(seed + 1, 5, 0.5, "b", second_directed))
    ids = node_ids(5)
    a, b = (side.to_scipy(ids).toarray() for side in (one, other))
    a, b = (np.sign(a), np.sign(b)) if binary else (a, b)
    if any(np.ptp(side[~np.eye(5, dtype=bool)]) == 0 for side in (a, b)):
        return
    result = sn.correlate([one, other], nodes=ids, binary=binary)
    null = np.array([pearson(a, b[np.ix_(order, order)]) for order in itertools.permutations(range(5))])
    row = result.table.iloc[0]
    assert row["correlation"] == pytest.approx(null[0])
    assert row["p_value"] == pytest.approx(np.mean(null >= null[0] - 1e-12))
    np.testing.assert_allclose(np.sort(result.null_distributions["a", "b"]), np.sort(null), atol=1e-12)
    if first_directed and second_directed:
        assert row["transposed_correlation"] == pytest.approx(pearson(a, b.T))


def test_overlaps_and_node_sets():
    one, other = layer("ab bc cd de"), layer("ab bd cd dx", "other")
    row = pair(one, other)
    assert row[["nodes", "node_overlap", "shared_ties", "tie_overlap"]].tolist() == [4, 4 / 6, 2, 2 / 4]
    assert pair(one, other, nodes="union")["nodes"] == 6
    assert pair(one, other, nodes=["c", "a", "b", "z", "a"])["nodes"] == 4
    for wrong in "onion", ["onion"], []:
        with pytest.raises(sn.InputError, match="nodes"):
            pair(one, other, nodes=wrong)


def test_the_scale_of_the_weights_does_not_matter():
    one, other = random_layer(1), random_layer(2)
    for scale in 1e-200, 1e200:
        large = sn.Layer.from_scipy(one.matrix * scale, ids=one.ids)
        columns = ["correlation", "p_value"]
        assert pair(large, other)[columns].tolist() == pytest.approx(pair(one, other)[columns].tolist())


def test_independent_layers_are_rejected_at_the_nominal_rate():
    layers = [random_layer(seed, 25) for seed in range(36)]
    p_values = sn.correlate(layers, n_resamples=199).table["p_value"]
    assert 0.025 < (p_values <= 0.05).mean() < 0.075


def planted(count, seed=0):
    """Noisy copies of one network."""
    rng = np.random.default_rng(seed)
    base = rng.random((60, 60)) < 0.1
    return [from_dense(base & (rng.random((60, 60)) < 0.7), f"copy{place}") for place in range(count)]


def test_findings_single_out_noise_and_the_heat_map_groups_the_rest():
    first, second, third = planted(3)
    result = sn.correlate([first, random_layer(1, 60, 0.1, "noise"), second, third])
    assert result.findings()[0].startswith("3 of the 6 pairs")
    assert result.findings()[1].startswith("noise agrees with no other layer")
    assert "noise" in result.matrix().index[[0, -1]]


def test_pairs_agree_even_where_holm_cannot_be_reached():
    result = sn.correlate(planted(5), n_resamples=99)
    assert (result.table["agreement"] == "agree").all() and "raise n_resamples" in result.notes[0]


def test_a_reversed_layer_is_found():
    (forward,) = planted(1)
    result = sn.correlate([forward, sn.Layer.from_scipy(forward.matrix.T, ids=forward.ids, name="back")])
    assert result.table.loc[0, ["agreement", "transposed_p_value"]].tolist() == ["agree reversed", 0.001]
    assert "with one reversed" in result.findings()[0]


def test_one_heavy_pair_makes_no_finding():
    matrices = [random_layer(seed, 60, 0.1).to_scipy(node_ids(60)).toarray() for seed in (3, 4)]
    for matrix in matrices:
        matrix[0, 1] = 500
    row = pair(from_dense(matrices[0], "a"), from_dense(matrices[1], "b"))
    assert row["correlation"] > 0.9 and row["agreement"] == "mixed"


def test_drift_is_on_one_set_of_nodes_and_skips_partial_windows():
    rng = np.random.default_rng(0)
    base, other = rng.random((2, 80, 80)) < 0.03
    weeks = [np.where(rng.random((80, 80)) < kept, base, other) for kept in (1, 0.7, 0.4, 1)]
    for week, matrix in enumerate(weeks):
        matrix[week], matrix[:, week] = 0, 0
    windows = [window(from_dense(matrix), "talk", week, partial=week == 3) for week, matrix in enumerate(weeks)]
    friends = from_dense(base, "friends")
    result = sn.correlate([*windows[::-1], friends])
    curve = result.drift.query("against == 'friends'")
    assert curve["nodes"].nunique() == 1 and curve["partial"].tolist() == [False, False, False, True]
    ids = sorted(set(friends.ids) & set(pd.concat(one.ids.to_series() for one in windows)))
    expected = [pearson(one.to_scipy(ids).toarray(), friends.to_scipy(ids).toarray()) for one in windows]
    assert curve["correlation"].tolist() == pytest.approx(expected)
    assert "Over 3 windows talk agrees less and less with friends" in result.findings()[1]


def test_a_whole_layer_and_its_series_make_two_curves():
    rng = np.random.default_rng(0)
    calls, texts = rng.random((2, 3, 30, 30)) < 0.1
    windows = [
        window(from_dense(weeks[week]), name, week)
        for name, weeks in {"calls": calls, "sms": texts}.items()
        for week in range(3)
    ]
    drift = sn.correlate([*windows, from_dense(texts.sum(axis=0), "sms")], n_resamples=9).drift
    curves = drift[drift["series"] == "calls"].groupby("against")["other"].agg(list)
    assert curves["sms"] == ["sms 0", "sms 1", "sms 2"]
    assert curves["the whole of sms"] == ["sms"] * 3
