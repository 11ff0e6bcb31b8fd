import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import kendalltau

import supernet as sn
from supernet.analytics.communities.rankings import kendall
from supernet.analytics.networks.rewiring import null_layer
from supernet.model.origin import Origin
from tests.support import BARBELL, layer


@pytest.fixture(scope="module")
def blurred(truth):
    """The truth, and copies with more and more entities moved at random."""
    random = np.random.default_rng(0)
    copies = {
        f"blur {at:02}": truth.where(random.random(len(truth)) > at / 40, random.integers(4 + at % 2, size=len(truth)))
        for at in range(4, 40)
    }
    return pd.DataFrame({"truth": truth, **copies})


@pytest.fixture(scope="module")
def result(blurred, layers):
    return sn.consistency(blurred, layers, k=8)


def test_it_ends_with_the_answer(result):
    assert result.best.allocation[0] == "truth"
    assert result.verdicts.no_better_than_null.tolist() == [False, False, True]
    assert '"truth"' in result.findings()[0] and '"noise"' in result.findings()[1]
    assert "intra_conductance" not in result.informative_measures
    assert list(result.figures()) == ["best", "tau", "distributions", "overlap"]


def test_figures_follow_from_the_ratings(result, blurred, layers):
    wide = result.ratings.pivot(index="allocation", columns="layer", values=["modularity", "null_modularity"])
    real, null = wide.modularity.round(12), wide.null_modularity.round(12)
    rewired = [sn.rate(blurred, null_layer(layers[0], draw, 0)).table.modularity for draw in range(5)]
    assert null.friend[blurred.columns].to_numpy() == pytest.approx(np.mean(rewired, axis=0), abs=1e-9)
    row = result.table.iloc[0]
    assert (row.measure, row.layer_a, row.layer_b) == ("modularity", "friend", "reply")
    assert row.tau == pytest.approx(kendalltau(real.friend, real.reply).statistic)
    assert row.tau_a_null_b == pytest.approx(kendalltau(real.friend, null.reply).statistic)
    common = real.friend.nlargest(8).index.intersection(real.reply.nlargest(8).index)
    assert (row.overlap, row.overlap_expected) == (len(common), 64 / 37)
    assert row.tau_top == pytest.approx(kendalltau(real.friend[common], real.reply[common]).statistic)
    assert result.best.excess[0] == pytest.approx((real - null).loc["truth"].mean())


@given(arrays(float, (9, 2), elements=st.sampled_from([0, 1, 2, 3, np.nan])))
def test_tau_b_agrees_with_scipy(scores):
    both = scores[np.isfinite(scores).all(axis=1)]
    expected = kendalltau(*both.T).statistic if len(both) > 1 else np.nan
    assert kendall(scores)[0, 1] == pytest.approx(expected, nan_ok=True)


def test_tau_within_equal_counts_ignores_what_the_count_explains():
    scores = np.array([[1, 2], [2, 1], [11, 12], [12, 11]], dtype=float)
    assert kendall(scores)[0, 1] > 0
    assert kendall(scores, [np.array([0, 1]), np.array([2, 3])])[0, 1] == -1


def test_the_interval_matches_the_spread_over_new_layers(truth, planted):
    rows = pd.concat(
        sn.consistency(truth, planted("layer", 600, 0.5, seed), measures=["modularity"]).best for seed in range(25)
    )
    assert ((rows.low < rows.excess.mean()) & (rows.excess.mean() < rows.high)).mean() >= 0.85
    assert (rows.high - rows.low).mean() < 6 * rows.excess.std()


def test_nothing_is_ranked_on_the_ties_it_was_mined_from(planted, truth):
    noise = planted("noise", 1000, 0, 8)
    mined, held_out = sn.communities(noise, runs=1, resolution=1), sn.candidates(noise, leiden=["all"])
    result = sn.consistency([mined, held_out, truth], noise)
    assert result.ratings.modularity[result.ratings.mined].max() > 0.25
    assert set(result.best.allocation) == {"truth", *held_out.allocations.names}
    assert result.on_hidden_pairs and result.best.low.max() < 0.02
    assert result.verdicts.no_better_than_null.all()
    with pytest.raises(sn.InputError, match="mined from ties"):
        sn.consistency(mined, noise)


def test_write_back_has_all_scores_and_the_best_members(result):
    graph = pickle.loads(pickle.dumps(result)).to_graph("rank")
    allocations = graph.nodes[0].frame.set_index("id")
    assert len(allocations) == 37 and allocations["rank"]["rank/truth"] == 1
    ties = {(each.type, each.source_label): each.frame for each in graph.ties}
    assert len(ties["RATED_ON", "Allocation"]) == 37 * 3
    assert set(ties["IN_ALLOCATION", "Community"].target) == set("rank/" + result.best.allocation[:3])


@pytest.mark.parametrize("others", [[], ["ab"], ["aa", "xy yz"]])
def test_awkward_inputs_give_whole_results(others):
    allocations = {"halves": [set("abc"), set("def")], "cover": [set("abc"), set("cdef")], "all": [set("abcdef")]}
    layers = [layer(each, each) for each in [BARBELL, *others]]
    for result in (sn.consistency(allocations, layers), sn.rate(allocations, layers)):
        assert "nan" not in " ".join(result.findings()).replace("conductance", "")
        assert result.figures() and result.tables() and result.preview() and result.to_graph("name").ties


@pytest.fixture(scope="module")
def groups(truth):
    """Loaded groups that have nothing to do with the planted communities."""
    found = sn.Incidence.from_pandas(pd.DataFrame({"source": truth.index, "target": np.arange(len(truth)) // 20}))
    return replace(found, name="groups", origins=(Origin("groups", 1, ""),))


def test_a_layer_is_no_evidence_for_the_groups_it_was_made_from(groups, truth, layers):
    given, derived = {"clubs": groups, "truth": truth}, sn.shared(groups)
    result = sn.consistency(given, [layers[0], derived])
    pd.testing.assert_frame_equal(result.best, sn.consistency(given, layers[0]).best)
    assert result.best.allocation[0] == "truth"
    assert "shared_groups were derived from the same data as clubs" in result.notes[0]
    assert sn.consistency(given, derived).best.allocation.tolist() == ["truth"]
    assert "flatters" in sn.rate(given, derived).notes[0]
    with pytest.raises(sn.InputError, match="no evidence"):
        sn.consistency(groups, derived)


def test_nor_for_a_sweep_of_its_interests(tags, layers):
    tags = replace(tags, origins=(Origin("interests", 1, ""),))
    given = [layers[0], sn.shared(tags, min_shared=4, called="alike")]
    swept, mined = sn.candidates(interests=tags, sweep=2), sn.candidates(given, leiden=["all"])
    assert sn.consistency([swept, mined], given).verdicts.layer.tolist() == ["friend"]
    assert sn.consistency(mined, given).verdicts.layer.tolist() == ["friend", "alike"]


def test_one_layer_is_tested_by_bonferroni_alone(blurred, planted):
    faint = planted("faint", 400, 0.1, 0)

    def p_value(*names):
        return sn.consistency(blurred[list(names)], faint, measures=["modularity"]).verdicts.p_value[0]

    names = "truth", "blur 30", "blur 39"
    assert p_value(*names) == p_value(*names[::-1]) == pytest.approx(3 * min(map(p_value, names)))


def test_what_has_no_value_gets_no_verdict(truth, planted):
    halves = {"truth": truth, "halves": truth % 2}
    result = sn.consistency(halves, [planted("friend", 4000, 0.5, 1), layer("aa", "empty")], max_cut_ties=0)
    assert result.verdicts.no_better_than_null.tolist() == [False, pd.NA]
    assert result.by_measure.query("measure == 'intra_conductance'").informative.isna().all()
    assert "intra-conductance" not in " ".join(result.findings())
    assert all(part in " ".join(result.notes) for part in ("no verdict on: empty", "No ranking by intra-conductance"))
    assert result.figures() and result._repr_html_() and repr(result)
