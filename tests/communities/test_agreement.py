import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import supernet as sn

LABELS = st.lists(st.sampled_from([0, 1, 2, 3, None]), min_size=12, max_size=12)
GROUPS = st.lists(st.sets(st.integers(0, 7), min_size=1), min_size=1, max_size=4)


@given(LABELS, LABELS)
def test_partitions_agree_with_scikit_learn(one, two):
    frame = pd.DataFrame({"one": one, "two": two}, dtype=float)
    row, both = sn.agreement(frame).table.iloc[0], frame.dropna()
    assert row.entities == len(both)
    if len(both) > 1:
        assert row.nmi == pytest.approx(normalized_mutual_info_score(both.one, both.two), abs=1e-12)
        assert row.ari == row.omega == pytest.approx(adjusted_rand_score(both.one, both.two))
    else:
        assert np.isnan(row.omega) and "fewer than two" in row.note


@given(GROUPS, GROUPS)
def test_omega_agrees_with_brute_force(one, two):
    one[0] |= {0, 1}
    two[0] |= {0, 1}
    pairs = list(itertools.combinations(set().union(*one) & set().union(*two), 2))
    first, second = ([sum(set(pair) <= group for group in groups) for pair in pairs] for groups in (one, two))
    expected = sum(count * second.count(shared) for shared, count in Counter(first).items()) / len(pairs) ** 2
    omega = 1 if expected == 1 else (np.equal(first, second).mean() - expected) / (1 - expected)
    assert sn.agreement({"one": one, "two": two}).table.omega[0] == pytest.approx(omega, abs=1e-12)


def test_against_keeps_each_pair_once():
    frame = pd.DataFrame(np.random.default_rng(0).integers(3, size=(30, 4)), columns=list("abcd"))
    result = sn.agreement(frame, against=["c", "a"])
    assert (result.table.allocation_a + result.table.allocation_b).tolist() == ["ca", "cb", "cd", "ab", "ad"]
    assert result.figures() and result.findings()
    with pytest.raises(sn.InputError, match="two allocations"):
        sn.agreement(frame[["a"]])
