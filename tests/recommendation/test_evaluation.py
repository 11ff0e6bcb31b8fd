from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.metrics import ndcg_score

import supernet as sn
from benchmarks.hidden_recommendations import lastfm
from supernet.analytics.recommendation import evaluation
from supernet.analytics.recommendation.screening import friend_task, item_task
from supernet.analytics.recommendation.task import Task
from supernet.model.origin import Origin
from supernet.model.streams import stream
from tests.support import layer


def recall(result):
    return result.table.set_index("method")["recall"]


@pytest.fixture(scope="module")
def noise():
    """Cells that nothing honest can predict: each of 150 entities has 8 of 100 items."""
    has = np.random.default_rng(0).permuted(np.tile(np.arange(100) < 8, (150, 1)), axis=1)
    return sn.Incidence.from_scipy(has, columns=[f"x{item}" for item in range(100)], name="noise", column_label="Group")


def test_measures_equal_a_split_scored_from_outside(site):
    result = sn.evaluate_items(site.groups, site.friends, k=5, rng=3)
    task = item_task(site.groups, site.friends, None, None)
    visible, hidden = task.hide(0.2, stream(3, "evaluation"))
    assert hidden.nnz == round(0.2 * site.groups.matrix.nnz)
    wanted = pd.DataFrame(hidden.toarray(), task.held.rows, task.held.columns).loc[lambda rows: rows.any(axis=1)]
    for row in result.table.itertuples():
        table = sn.recommend(visible.held, site.friends, k=5, method=row.method, rng=3).table
        points = (6 - table.pivot(index="entity", columns="item", values="rank")).reindex_like(wanted).fillna(0)
        found = (wanted * (points > 0)).sum(axis=1)
        recalls = found / wanted.sum(axis=1)
        assert (row.recall, row.recall_se) == pytest.approx((recalls.mean(), recalls.sem()))
        assert row.precision == pytest.approx(found.mean() / 5)
        assert row.ndcg == pytest.approx(ndcg_score(wanted, points, k=5))


def test_the_default_wins_on_the_generated_site(site):
    for result in (
        sn.evaluate_items(site.groups, site.friends, site.interests),
        sn.evaluate_friends(site.friends, site.interests),
    ):
        assert recall(result).idxmax() == "blend"
        assert f"{recall(result)['blend']:.1%}" in result.findings()[0]
        assert len(result.plot().axes) == 3


def test_other_hidden_cells_change_no_recommendation(site, monkeypatch):
    """Whatever is hidden, with whatever weight, every method ranks the same."""
    task = item_task(site.groups, site.friends, site.interests, None)
    visible, hidden = task.hide(0.2, stream(0, "evaluation"))
    moved = sp.csr_array(np.roll(hidden.toarray(), 7, axis=1) * (visible.has.toarray() == 0))
    other = replace(task.held, matrix=visible.held.matrix + 9 * moved)
    hide, rankings = Task.hide, []
    monkeypatch.setattr(
        evaluation, "measures", lambda ranking, *_: rankings.append(ranking) or pd.DataFrame({"recall": [0]})
    )
    for held, cells in (task.held, hidden), (other, moved):

        def outer_split(self, share, random, *inner, cells=cells):
            if inner:
                return hide(self, share, random, *inner)
            return replace(self, held=replace(self.held, matrix=self.held.matrix - self.held.matrix * cells)), hidden

        monkeypatch.setattr(Task, "hide", outer_split)
        sn.evaluate_items(held, site.friends, site.interests)
    for first, second in zip(rankings[:5], rankings[5:], strict=True):
        assert np.array_equal(first.item, second.item)
        assert np.array_equal(first.score, second.score)


def leaks(noise):
    """Inputs that were built from the cells of `noise`, as the positional arguments after it."""
    origins = (Origin("groups", 1, "f"),)
    own_tags = sn.Incidence.from_scipy(np.eye(100), rows=noise.columns, columns=[f"t{tag}" for tag in range(100)])
    tagged = replace(noise, columns=own_tags.columns, column_label="Interest")
    actions = replace(noise, column_label="Action")
    return {
        "itself": (noise, None, noise),
        "through actions": (noise, None, sn.Supernetwork(actions=actions, action_interests=own_tags).profiles()),
        "as actions": (noise, None, None, sn.Supernetwork(actions=actions, groups=noise)),
        "as hobbies": (
            tagged,
            None,
            sn.Supernetwork(
                interests=tagged, hobbies=replace(own_tags, rows=own_tags.columns, columns=noise.columns)
            ).profiles(),
        ),
        "same origin": (replace(noise, origins=origins), None, replace(tagged, origins=origins)),
        "derived layer": (replace(noise, origins=origins), sn.shared(replace(noise, origins=origins), min_shared=2)),
        "layer of actions": (actions, sn.shared(actions, min_shared=2)),
    }


@pytest.mark.parametrize(
    "leak",
    ["itself", "through actions", "as actions", "as hobbies", "same origin", "derived layer", "layer of actions"],
)
def test_inputs_built_from_the_hidden_cells_are_left_out(noise, leak):
    given = leaks(noise)[leak]
    task = item_task(*given, *[None] * (4 - len(given)))
    assert (task.friends, task.sides) == (None, ())
    result = sn.evaluate_items(*given)
    assert recall(result)["blend"] < 0.2
    assert leak == "as actions" or "may have been built from" in result.notes[0]


def test_an_unmarked_leak_would_show(noise):
    assert recall(sn.evaluate_items(noise, sn.shared(noise, min_shared=2)))["blend"] > 0.5


def test_independent_mappings_stand_in_for_profiles_from_actions(site):
    network = sn.Supernetwork(actions=site.actions, interests=site.interests, groups=site.groups)
    task = item_task(site.groups, None, replace(site.interests, name="profiles", from_actions=True), network)
    assert [side.name for side in task.sides] == ["interests", "actions"]
    assert [side.name for side in friend_task(site.friends, site.interests, network).sides] == [
        "interests",
        "groups",
        "actions",
    ]
    assert [side.name for side in friend_task(replace(site.replies, explicit=False), None, network).sides] == [
        "interests",
        "groups",
    ]


def test_a_mirrored_layer_is_hidden_both_ways(site):
    mirrored = sn.Layer.from_scipy(site.friends.matrix, ids=site.friends.ids, directed=True)
    for friends in site.friends, mirrored:
        visible, hidden = friend_task(friends, None, None).hide(0.2, stream(0), 0.1)
        assert (visible.has * hidden.T).nnz == 0
        assert (visible.has + hidden != site.friends.matrix).nnz == 0
    assert "visible tie in return" in sn.evaluate_friends(site.replies).notes[0]


def test_a_method_that_cannot_run_is_missing_and_stops_nothing(site):
    result = sn.evaluate_items(site.groups, max_entities=1)
    assert recall(result).isna().tolist() == [False, False, False, True, False]
    assert "needs a layer of friends" in result.notes[0]
    assert "no interval" in result.findings()[0]
    assert len(result.plot().axes[0].patches) == 4


@pytest.mark.parametrize(("hidden", "message"), [(0.01, "nothing to find"), (1, "nothing to learn from")])
def test_a_split_with_an_empty_side_is_refused(hidden, message):
    with pytest.raises(sn.InputError, match=message):
        sn.evaluate_friends(layer("ab bc"), hidden=hidden)


def test_the_default_leads_by_a_fifth_on_lastfm(shared):
    artists, friends, tags = lastfm(shared / "data")
    found = recall(sn.evaluate_items(artists, friends, tags))
    assert found["blend"] >= 1.2 * found["item-cosine"]
    found = recall(sn.evaluate_friends(friends, tags))
    assert found["blend"] >= 1.2 * found["adamic-adar"]
