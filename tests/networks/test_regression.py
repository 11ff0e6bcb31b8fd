import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import supernet as sn
from tests.networks.inputs import from_dense, node_ids, random_layer, reference, sampling_error, seeds
from tests.support import BARBELL, PATH, layer


def test_regression_matches_sna(shared):
    layers, values = reference(shared, "aucs")
    for expected in values["mrqap"]:
        nodes = "common" if expected["node_set"] == "intersection" else "union"
        predictors = [layers[name] for name in expected["terms"][1:]]
        result = sn.regress(layers[expected["y"]], predictors, nodes=nodes, n_resamples=4999)
        table = result.to_pandas()
        assert table["term"].tolist() == expected["terms"]
        assert (result.nodes, result.dyads) == (expected["nodes"], expected["dyads"])
        assert table["coefficient"].tolist() == pytest.approx(expected["coefficients"], abs=1e-9)
        assert table["t_value"].tolist() == pytest.approx(expected["t"], abs=1e-9)
        assert result.r_squared == pytest.approx(expected["r_squared"], abs=1e-9)
        for ours, theirs in zip(table["p_value"][1:], expected["p_two_sided"][1:], strict=True):
            assert ours == pytest.approx(theirs, abs=sampling_error(max(theirs, ours), 5000))


def dense_fit(response, matrices, cells):
    design = np.column_stack([np.ones(cells.sum()), *(matrix[cells] for matrix in matrices)])
    inverse = np.linalg.inv(design.T @ design)
    coefficients = inverse @ design.T @ response[cells]
    residuals = response[cells] - design @ coefficients
    variance = residuals @ residuals / (len(design) - design.shape[1])
    return coefficients, coefficients / np.sqrt(variance * np.diag(inverse))


def dense_p_values(response, matrices, cells):
    """Double semi-partialling over every permutation, with dense matrices."""
    observed, found = dense_fit(response, matrices, cells)[1], []
    for place, matrix in enumerate(matrices):
        others = matrices[:place] + matrices[place + 1 :]
        slopes = dense_fit(matrix, others, cells)[0]
        residual = matrix - slopes[0] - sum(slope * other for slope, other in zip(slopes[1:], others, strict=True))
        orders = itertools.permutations(range(len(response)))
        null = [dense_fit(response, [*others, residual[np.ix_(order, order)]], cells)[1][-1] for order in orders]
        found.append(np.mean(np.abs(null) >= abs(observed[place + 1]) - 1e-9))
    return found


@settings(max_examples=6)
@given(seeds, st.booleans())
def test_every_kind_of_term_matches_dense_least_squares(seed, directed):
    rng, ids = np.random.default_rng(seed), node_ids(6)
    weights = rng.random((3, 6, 6)) * (rng.random((3, 6, 6)) < 0.8)
    layers = [from_dense(matrix, name, directed) for matrix, name in zip(weights, "yab", strict=True)]
    profiles = rng.random((6, 4)) * (rng.random((6, 4)) < 0.6) + np.eye(6, 4) + np.eye(6, 4, -2)
    city, club, year = np.array(list("ppqqqr")), np.array(list("uvuvvv")), rng.normal(1990, 5, 6)
    attributes = pd.DataFrame({"city": city, "club": club, "year": year}, index=ids).iloc[::-1]
    options = {"same": ["city"], "within": ["club"], "sender": ["year"], "receiver": ["club"] if directed else []}
    interests = sn.Incidence.from_scipy(profiles, rows=ids)
    table = sn.regress(layers[0], layers, attributes, interests, similarity=True, nodes=ids, **options).table

    response, *matrices = (one.to_scipy(ids).toarray() for one in layers)
    unit, ones = profiles / np.linalg.norm(profiles, axis=1, keepdims=True), np.ones(6)
    matrices += [1.0 * (city[:, None] == city), *(1.0 * np.outer(club == kind, club == kind) for kind in "uv")]
    ends = [np.outer(year, ones), np.outer(ones, club == "u")] if directed else [year[:, None] + year]
    matrices += [*ends, unit @ unit.T]
    cells = ~np.eye(6, dtype=bool) if directed else np.tri(6, k=-1, dtype=bool)
    coefficients, t_values = dense_fit(response, matrices, cells)
    np.testing.assert_allclose(table["coefficient"], coefficients, rtol=1e-5)
    np.testing.assert_allclose(table["t_value"], t_values, rtol=1e-5)
    np.testing.assert_allclose(table["p_value"][1:], dense_p_values(response, matrices, cells), atol=3 / 720)


def test_a_term_without_effect_is_rejected_at_the_nominal_rate():
    p_values = []
    for seed in range(300):
        shared, own, noise = (random_layer(3 * seed + k, 20).to_scipy(node_ids(20)).toarray() for k in range(3))
        predictors = [from_dense(shared, "real"), from_dense(shared + own, "spurious")]
        result = sn.regress(from_dense(shared + noise), predictors, n_resamples=99, rng=seed)
        p_values.append(result.table.loc[2, "p_value"])
    assert 0.02 < np.mean(np.array(p_values) <= 0.05) < 0.085


def test_collinear_and_constant_terms_are_named_and_stop_nothing():
    a, b = (random_layer(seed).to_scipy(node_ids(20)) for seed in (1, 2))
    a, b, both = (from_dense(matrix.toarray(), name) for matrix, name in ((a, "a"), (b, "b"), (a + 2 * b, "both")))
    result = sn.regress(random_layer(3), [a, b, both, layer("", "empty")])
    table = result.table.set_index("term")
    assert 'collinear with "a", "b"' in table.loc["both", "note"] and "not vary" in table.loc["empty", "note"]
    assert table.loc[["both", "empty"], ["coefficient", "p_value"]].isna().all(axis=None)
    alone = sn.regress(random_layer(3), [a, b]).table
    np.testing.assert_allclose(result.table["coefficient"][:3], alone["coefficient"])
    assert any("collinear" in line for line in result.findings())
    assert result.to_graph("regress").ties[0].frame["source"].tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("response", "predictor", "reason"),
    [("", PATH, "needs 3"), ("xy", PATH, "needs 3"), ("ab ac bc", PATH, "not vary"), (PATH, PATH, "exactly")],
)
def test_no_test_is_possible(response, predictor, reason):
    result = sn.regress(layer(response), layer(predictor, "other"))
    assert result.table["p_value"].isna().all() and reason in result.notes[-1]


def test_nodes_without_an_attribute_are_left_out_and_counted():
    attributes = pd.DataFrame({"side": ["l", "l", "l", "r", None]}, index=list("abcde"))
    result = sn.regress(layer(BARBELL), [], attributes, same=["side"])
    assert (result.nodes, result.left_out) == (4, 2) and "2 of 6 nodes" in result.notes[0]
    assert result.table["coefficient"].tolist() == pytest.approx([1 / 3, 2 / 3])


def test_a_predictor_that_shrinks_the_fit_is_noted():
    result = sn.regress(layer(BARBELL + " fg gh hi"), layer("ab bd cd", "small"))
    assert result.nodes == 4 and "Only 4 of the 9 nodes" in result.notes[0]


def test_mistakes_say_what_to_do():
    ties = random_layer(1, 80)
    attributes = pd.DataFrame({"city": [f"c{node // 2}" for node in range(80)]}, index=node_ids(80))
    for given_attributes, options, message in [
        (attributes, {}, "nothing to explain"),
        (None, {"same": ["city"]}, "needs attributes"),
        (attributes, {"same": ["citty"]}, 'Did you mean "city"'),
        (attributes, {"within": ["city"]}, "--same"),
        (attributes, {"similarity": True}, "needs interests"),
        (pd.concat([attributes] * 2), {"same": ["city"]}, "more than once"),
        (attributes.assign(age=np.inf), {"sender": ["age"]}, "infinite"),
        (attributes, {"same": ["city"], "n_resamples": 10**10}, "--n-resamples"),
    ]:
        with pytest.raises(sn.InputError, match=message):
            sn.regress(ties, [ties], given_attributes, **options)


def test_spaces_and_blanks_make_no_values_of_their_own():
    ties = random_layer(0, 20, 0.5)
    clean, padded = (
        pd.DataFrame({"city": cities * 4}, index=node_ids(20))
        for cities in (["Oslo", "Oslo", "7", "7", None], ["Oslo", "Oslo ", 7.0, 7, " "])
    )
    one, two = (sn.regress(ties, [], each, same=["city"], sender=["city"], n_resamples=9) for each in (clean, padded))
    assert two.left_out == 4
    pd.testing.assert_frame_equal(one.table, two.table)
    pd.testing.assert_frame_equal(one.categories, two.categories)
