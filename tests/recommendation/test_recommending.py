import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import supernet as sn
from supernet.analytics.recommendation import lists, ranking
from supernet.analytics.recommendation.candidates import candidates
from supernet.analytics.recommendation.evidence import signals
from supernet.analytics.recommendation.reasons import leading
from supernet.analytics.recommendation.screening import friend_task, item_task
from tests.support import BARBELL, incidence, layer


@pytest.fixture(scope="module")
def groups(site):
    return sn.recommend(site.groups, site.friends, site.interests)


@pytest.fixture(scope="module")
def friends(site):
    return sn.recommend_friends(site.friends, site.interests, sn.Supernetwork(groups=site.groups))


def sets(data):
    ties = data.to_pandas()
    if isinstance(data, sn.Layer):
        ties = pd.concat([ties, ties.rename(columns={"source": "target", "target": "source"})])
    return ties.groupby("source")["target"].agg(set).to_dict()


def test_everyone_gets_k_new_items_in_order(site, groups, friends):
    for result, has in (groups, sets(site.groups)), (friends, sets(site.friends)):
        table = result.to_pandas()
        assert list(table.columns[:4]) == ["entity", "item", "score", "reason"]
        assert table["rank"].tolist() == list(range(1, 11)) * 200
        assert not table.duplicated(["entity", "item"]).any()
        assert not any(item in has.get(entity, set()) | {entity} for entity, item in table.values[:, :2])
        assert (table.groupby("entity")["score"].diff().dropna() <= 0).all()
        assert table.groupby("entity")["score"].sum().between(0, 1 + 1e-9).all()


def test_every_reason_is_true_of_the_data(site, groups, friends):
    ids = {name: entity for entity, name in site.names.items()}
    for mapping in site.groups, site.interests:
        ids |= dict(zip(mapping.column_names, mapping.columns, strict=True))
    known = {"groups": sets(site.groups), "interests": sets(site.interests), "friends": sets(site.friends)}

    def of(kind, entity):
        return known[kind].get(entity, set())

    def check(kind, entity, item, sentence):
        holders = {other for other, items in known[kind].items() if item in items}
        circle = of("friends", entity) | {entity}
        if found := re.fullmatch(r"(?:Chosen by|Friend of) (\d+) of all 200 entities", sentence):
            return int(found[1]) == len(holders)
        if found := re.fullmatch(r"Fits their taste, above all for (.+)", sentence):
            text = found[1].replace("friend ", "").replace("their own circle", site.names[entity])
            allowed = circle | of("groups", entity) | of("interests", entity)
        elif found := re.fullmatch(r"(?:Goes|Shares|Has).* with their (?:choice of|friends?) (.+)", sentence):
            text, allowed = found[1], of(kind, entity)
        elif found := re.fullmatch(r"Chosen by their friends? (.+)", sentence):
            text, allowed = found[1], holders & circle
        elif found := re.fullmatch(r"(Friend|Group|Interest)s? in common: (.+)", sentence):
            text, allowed = found[2], of(found[1].lower() + "s", entity) & of(found[1].lower() + "s", item)
        elif found := re.fullmatch(r"Chosen by (.+), from the same circle of friends", sentence):
            text, allowed = (found[1], {other for other in holders if circle & (of("friends", other) | {other})})
        else:
            found = re.fullmatch(r"(?:Chosen by|Friend of) (.+), with similar (\w+)", sentence)
            text, allowed = (found[1], {other for other in holders if of(found[2], other) & of(found[2], entity)})
        named = re.split(", | and ", text)
        more = int(named.pop().split()[0]) if text.endswith(" more") else 0
        if "in common:" in sentence or sentence.startswith("Chosen by their"):
            assert len(named) + more == len(allowed)
        return len(set(named)) + more <= len(allowed) and {ids[name] for name in named} <= allowed

    for kind, result in ("groups", groups), ("friends", friends):
        for entity, item, reason in result.table[["entity", "item", "reason"]].to_numpy():
            assert all(check(kind, entity, item, sentence) for sentence in reason[:-1].split(". ")), reason

    rows, network = np.arange(0, 200, 10), sn.Supernetwork(groups=site.groups)
    for task in (
        item_task(site.groups, site.friends, site.interests, None),
        friend_task(site.friends, site.interests, network),
    ):
        for signal in signals(task, np.random.default_rng(0)):
            evidence = signal.on(rows)
            chosen = candidates(task, rows, [evidence], 10, 10, 10)
            chosen[evidence.strength(chosen) == 0] = -1
            entities, items = (task.held.rows[rows[np.nonzero(chosen >= 0)[0]]], task.held.columns[chosen[chosen >= 0]])
            assert len(items) > 10
            for said in zip(entities, items, evidence.reasons(chosen), strict=True):
                assert check(task.noun, *said), said


def test_the_reason_is_the_largest_part_and_then_the_next_on_other_grounds():
    names = ["taste", "taste", "taken together", "friends' choice", "popularity"]
    parts = np.array([[[2, 3, 4, 1, 0], [0, 0, 1, 20, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]], float)
    present = np.array([[[1, 1, 1, 1, 1]] * 3 + [[0, 0, 0, 1, 0]]], bool)
    first, second = leading(names, parts, present)
    assert (first.tolist(), second.tolist()) == ([[1, 3, 4, 3]], [[3, -1, -1, -1]])


def test_an_entity_with_only_friends_gets_their_groups(site, groups):
    best = groups.table.query("entity == 'u0001'").iloc[0]
    assert any(best["item"] in sets(site.groups).get(friend, ()) for friend in sets(site.friends)["u0001"])
    assert "friend" in best["reason"]


def test_an_entity_with_nothing_gets_the_most_popular():
    table = sn.recommend(incidence({"a": "xy", "b": "xy", "c": "xz", "new": ""}), entities=["new"]).table
    assert table["item"].tolist() == ["x", "y", "z"]
    assert table["reason"].tolist() == [f"Chosen by {count} of all 4 entities." for count in (3, 2, 1)]


def test_a_tie_to_return_is_evidence(site):
    table = sn.recommend_friends(site.replies).table.query("signal == 'tie to return'")
    assert len(table) > 20
    assert len(table.merge(site.replies.to_pandas(), left_on=["item", "entity"], right_on=["source", "target"])) == len(
        table
    )


def test_chosen_entities_get_what_they_get_among_all(site, groups):
    chosen = sn.recommend(site.groups, site.friends, site.interests, entities=[site.names["u0007"], "u0009"])
    expected = groups.table.query("entity in ['u0007', 'u0009']").reset_index(drop=True)
    pd.testing.assert_frame_equal(chosen.table, expected)


def test_results_do_not_depend_on_workers_or_row_order():
    random = np.random.default_rng(0)
    cells = pd.DataFrame({"source": random.integers(1500, size=9000), "target": random.geometric(0.03, 9000)})
    with sn.workers(1):
        one = sn.recommend(sn.Incidence.from_pandas(cells))
    with sn.workers(4):
        four = sn.recommend(sn.Incidence.from_pandas(cells[::-1]))
    pd.testing.assert_frame_equal(one.table, four.table, check_exact=True)


@settings(max_examples=25)
@given(
    arrays(float, st.tuples(st.integers(2, 5), st.integers(1, 5)), elements=st.sampled_from([0, 1, 1e-200, 1e200])),
    st.booleans(),
)
def test_tiny_and_extreme_inputs(weights, directed):
    items = sn.Incidence.from_scipy(weights)
    friends = sn.Layer.from_scipy(
        (weights @ np.ones(weights.T.shape) > 0) * np.tri(len(weights), k=-1), directed=directed
    )
    results = [sn.recommend(items, friends)] if weights.any() else []
    results += [sn.recommend_friends(friends, items)] if friends.n_edges else []
    for result in results:
        assert result.table["score"].between(0, 1).all()
        assert result.findings()[0] in repr(result)
    if weights.any():
        assert len(results[0].table) == ((weights == 0) & weights.any(axis=0)).sum()


def test_a_name_with_braces_stays_text():
    tags = incidence({"a": "xy", "b": "xy", "c": "x"})
    tags = replace(tags, column_names=pd.Index(["{two}", "{0}"], dtype="str"))
    assert sn.recommend(tags, method="item-cosine").table["reason"].tolist() == ["Chosen by some who also have {two}."]


def test_write_back_preview_and_figure(site, groups, friends):
    for result, label in (pickle.loads(pickle.dumps(groups)), "Group"), (friends, "Entity"):
        (ties,) = result.to_graph("recommend").ties
        assert (ties.type, ties.source_label, ties.target_label) == ("RECOMMENDED", "Entity", label)
        assert list(ties.frame.columns) == ["source", "target", "score", "reason", "rank"]
        (shown,) = result.preview().values()
        assert set(shown["entity"]) <= set(site.names)
        assert shown["score"].iloc[0] == result.table["score"].max()
        assert len(result.plot().axes[0].patches) == result.table["signal"].nunique()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda site: sn.recommend(site.groups, entities=["u002"]), r'Nearest: "u0'),
        (lambda site: sn.recommend(site.groups, method="adamic-adar"), "needs a layer of friends"),
        (lambda site: sn.recommend(site.friends), "incidence is a Layer"),
        (lambda site: sn.recommend(site.groups, site.interests), "friends is a"),
        (lambda site: sn.recommend(site.groups, k=0), "k is 0"),
        (lambda site: sn.recommend(sn.Incidence.from_scipy(np.zeros((2, 2)))), "nothing to learn from"),
    ],
)
def test_mistakes_are_named(site, call, message):
    with pytest.raises(sn.InputError, match=message):
        call(site)


@pytest.mark.parametrize(
    ("module", "limit", "method", "option"),
    [
        (lists, "MAX_ROWS", "blend", "--k"),
        (ranking, "MAX_CELLS", "blend", "--method"),
        (ranking, "MAX_TERMS", "biclusters", "--entities"),
    ],
)
def test_limits_name_the_option_that_bounds_them(monkeypatch, module, limit, method, option):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(sn.InputError, match=option):
        sn.recommend_friends(layer(BARBELL), method=method)
