import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import supernet as sn
from supernet.analytics.communities.hiding import split
from tests.support import incidence


def test_a_sweep_is_distinct_has_three_families_and_finds_the_truth(tags, truth):
    result = sn.candidates(interests=tags, sweep=120)
    assert len(result.allocations) == 120
    assert result.table.family.nunique() == 3 and result.table.method.nunique() == 7
    frame = result.allocations.to_pandas()
    assert len({pd.factorize(frame[name])[0].tobytes() for name in frame}) == 120
    alike = sn.agreement([truth, result], against=["truth"]).table.set_index("allocation_b").ari
    assert alike.groupby(result.table.set_index("allocation").family).max().min() > 0.6
    with sn.workers(1):
        assert np.array_equal(sn.candidates(interests=tags, sweep=120).allocations.labels, result.allocations.labels)


def test_a_method_that_cannot_fit_is_left_out_by_name():
    large = sn.Incidence.from_scipy(sp.random_array((7000, 12), density=0.4, rng=0))
    result = sn.candidates(interests=large, sweep=4, methods=["kmeans", "ward"])
    assert set(result.table.method) == {"kmeans"}
    assert "ward is left out" in result.notes[0]


def test_without_options_there_is_a_little_of_each_kind(layers, tags, truth):
    attributes = pd.DataFrame({"city": truth, "height": np.linspace(1, 2, len(truth)), "nick": truth.index})
    result = sn.candidates(layers, tags, tags, attributes)
    assert list(result.table.source.unique()) == ["attribute", "groups", "sweep", "layer"]
    assert result.table.allocation[:2].tolist() == ["city", "groups"]
    assert result.figures() and result.findings()
    assert sn.candidates(layers, tags, tags, attributes, truth).allocations.names == ("truth",)


def test_mined_candidates_never_see_the_hidden_pairs(layers):
    whole, visible = (
        sn.candidates(given, leiden=["friend"], rng=2).allocations for given in (layers, split(layers[0], 2)[0])
    )
    assert whole.to_pandas().equals(visible.to_pandas())
    assert whole.held_out == dict.fromkeys(whole.mined, 2) and whole.mined == set(whole.names)


def test_few_profiles_give_what_they_can():
    result = sn.candidates(interests=incidence({"a": "x", "b": "x", "c": "y", "d": "yz", "e": ""}), sweep=50)
    assert result.table.entities.eq(4).all()
    assert "of 50 asked for" in result.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sweep": 5}, "needs interests"),
        ({"leiden": ["freind"]}, 'Did you mean "friend"'),
        ({"attribute": ["city"]}, "needs attributes"),
        ({"sweep": 0}, "There are no allocations"),
    ],
)
def test_bad_options(layers, options, message):
    with pytest.raises(sn.InputError, match=message):
        sn.candidates(layers, **options)
