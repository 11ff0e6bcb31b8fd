import math
import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import supernet as sn
from supernet.analytics.concepts import pairing as pairing_module
from tests.support import incidence

CELLS = arrays(bool, st.tuples(st.just(7), st.integers(1, 4)), fill=st.nothing())


def dense_biclusters(cells, least):
    for user, column in np.argwhere(cells):
        holders = np.flatnonzero(cells[:, column])
        if (density := cells[holders][:, cells[user]].mean()) >= least:
            yield user, set(holders), density


def brute_force(interests, groups, min_density, min_similarity, min_users, pairing):
    found = {}
    for (u, holders, left), (w, members, right) in product(
        dense_biclusters(interests, min_density), dense_biclusters(groups, min_density)
    ):
        users = sorted(holders & members)
        similarity = len(users) / len(holders | members)
        if (u == w or pairing == "any") and len(users) >= min_users and similarity >= min_similarity:
            box = interests[users][:, interests[u], None] & groups[users][:, None, groups[w]]
            key = tuple(
                tuple(map(str, side)) for side in (users, np.flatnonzero(interests[u]), np.flatnonzero(groups[w]))
            )
            found[key] = max(found.get(key, ()), (round((left + right) / 2, 12), similarity, box.mean()))
    return found


@pytest.mark.parametrize("pairing", ["generator", "any"])
@given(CELLS, CELLS, st.sampled_from([0, 0.7, 0.9]), st.sampled_from([0, 0.4, 0.6]), st.integers(1, 3))
def test_triclusters_and_their_sweep_equal_brute_force(pairing, interests, groups, density, similarity, users):
    expected = brute_force(interests, groups, density, similarity, users, pairing)
    data = [sn.Incidence.from_scipy(cells) for cells in (interests, groups)]
    options = {"min_density": density, "min_users": users, "pairing": pairing}
    table = sn.triclusters(*data, min_similarity=similarity, **options).to_pandas()
    assert len(table) == len(expected)
    for row in table.itertuples():
        assert (row.density_estimate, row.similarity, row.density) == pytest.approx(
            expected[row.users, row.interests, row.groups]
        )
    swept = sn.thresholds(*data, similarities=[0, similarity], **options).table.iloc[-1]
    assert swept.clusters == len(expected)
    if expected:
        covered = [len({member for key in expected for member in key[side]}) for side in range(3)]
        present = [np.hstack([interests, groups]).any(axis=1), interests.any(axis=0), groups.any(axis=0)]
        shares = [count / found.sum() for count, found in zip(covered, present, strict=True)]
        assert swept[["entity_coverage", "interest_coverage", "group_coverage"]].tolist() == shares


def test_last_fm(shared):
    folder = shared / "data/hetrec2011-lastfm-2k"
    data = [
        sn.Incidence.from_pandas(pd.read_csv(folder / file, sep="\t"), source="userID", target=target)
        for file, target in [("user_taggedartists.dat", "tagID"), ("user_artists.dat", "artistID")]
    ]
    assert len(sn.triclusters(*data).table) == 1_424
    assert len(sn.triclusters(*data, min_density=0.5, min_similarity=0.3, min_users=2).table) == 108


@pytest.fixture
def site():
    """Everyone likes "e". The group G likes "x"; H is too small for a tricluster; K is everyone."""
    interests = incidence({"a": "ex", "b": "ex", "c": "exy", "d": "ez", "f": "ez", "g": "ey"})
    groups = incidence(
        {"a": "GK", "b": "GK", "c": "GK", "d": "HK", "f": "HK", "g": "K", "h": "G"}, column_label="Group"
    )
    return interests, groups


def test_ids_align_and_members_are_written_under_their_labels(site):
    result = sn.triclusters(*site, min_similarity=0.7)
    row = result.to_pandas().query("generator_interest == 'x'").iloc[0]
    assert (row.users, row.interests, row.groups, row.similarity, row.density) == (
        ("a", "b", "c"),
        ("e", "x"),
        ("G", "K"),
        3 / 4,
        1,
    )
    graph = result.to_graph("triclusters")
    assert [(ties.source_label, ties.target_label) for ties in graph.ties] == [
        ("Tricluster", label) for label in ["Entity", "Interest", "Group"]
    ]
    assert sum(len(ties.frame) for ties in graph.ties) == result.table[["n_users", "n_interests", "n_groups"]].sum(
        axis=None
    )


@pytest.mark.parametrize("function", [sn.triclusters, sn.thresholds, sn.tag_groups])
def test_results_can_be_shown_even_when_empty(site, function):
    result = function(*site)
    assert result.findings()[0] in repr(pickle.loads(pickle.dumps(result)))
    assert result.figures()
    empty = function(incidence({"a": "x"}), incidence({"b": "G"}))
    assert empty.findings()[0] in repr(empty)
    assert not any(len(ties.frame) for ties in empty.to_graph("none").ties)


def test_an_empty_result_names_thresholds_that_give_some(site):
    (note,) = sn.triclusters(*site, min_users=7).notes
    assert note.startswith("min_density 0.25, min_similarity 0.2 and min_users 3")
    assert note.endswith(f"would give {len(sn.triclusters(*site).table)}.")


def test_an_explosion_is_refused_before_it_is_enumerated():
    cells = sn.Incidence.from_scipy(np.random.default_rng(0).random((5_000, 20)) < 0.5)
    with pytest.raises(sn.InputError, match=r"about [\d,]+ candidate.*--min-similarity"):
        sn.triclusters(cells, cells, pairing="any")


def test_blocks_change_nothing(site, monkeypatch):
    whole = sn.triclusters(*site).to_pandas(), sn.tag_groups(*site).table
    monkeypatch.setattr(pairing_module, "_BLOCK_TERMS", 2)
    pd.testing.assert_frame_equal(sn.triclusters(*site).to_pandas(), whole[0])
    pd.testing.assert_frame_equal(sn.tag_groups(*site).table, whole[1])


def test_groups_are_tagged_by_what_sets_them_apart(site):
    result = sn.tag_groups(*site)
    assert result.to_graph("tag-groups").ties[0].frame.to_numpy().tolist() == [
        ["G", "x", pytest.approx(math.log(2)), "tricluster"],
        ["H", "z", pytest.approx(math.log(3)), "members"],
    ]
    assert result.notes[0].startswith("1 of 3 groups have no tag")
