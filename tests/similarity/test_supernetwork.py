import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

import supernet as sn
from supernet.analytics.similarity.projections import action_network, interest_network
from supernet.model.origin import Origin
from tests.support import incidence, layer

SITE = sn.Supernetwork(
    actions=incidence({"a": {"p": 2, "q": 1}, "b": "qr", "c": "r"}, column_label="Action"),
    action_interests=incidence({"p": "x", "q": {"x": 1, "y": 0.5}, "r": "z"}),
    hobbies=incidence({"x": "H", "y": "H", "z": "K"}, column_label="Hobby"),
    groups=incidence({"a": "gh", "b": "gh", "c": "g"}, column_label="Group"),
)


def cells(profiles):
    return {(row, column): weight for row, column, weight in profiles.to_pandas().itertuples(index=False)}


def test_weights_multiply_along_paths():
    assert cells(SITE.profiles()) == {("a", "H"): 3.5, ("b", "H"): 1.5, ("b", "K"): 1, ("c", "K"): 1}
    assert cells(SITE.profiles(level="interest"))["a", "x"] == 3
    assert [SITE.profiles(level=level).column_label for level in SITE.levels] == ["Hobby", "Interest", "Action"]
    assert SITE.profiles().from_actions


def test_declared_and_reached_interests_count_alike():
    rng = np.random.default_rng(0)
    plays, reflects, declared = (rng.poisson(0.7, shape) for shape in [(9, 6), (6, 4), (9, 4)])
    parts = {"actions": plays * 1_000, "action_interests": reflects, "interests": declared}
    network = sn.Supernetwork(**{key: sn.Incidence.from_scipy(part) for key, part in parts.items()})
    np.testing.assert_allclose(network.profiles().matrix.toarray(), normalize(plays @ reflects) + normalize(declared))


def test_a_loose_interest_stays_apart_from_a_hobby_with_its_id():
    network = sn.Supernetwork(interests=incidence({"a": "x", "b": "Hy"}), hobbies=incidence({"x": "H"}))
    assert cells(network.profiles()) == {("a", "H"): 1, ("b", "interest:H"): 1, ("b", "y"): 1}
    assert list(network.profiles().column_names) == ["H", "H (interest)", "y"]
    assert not network.profiles().from_actions
    assert sn.hobbies(network).entities.entity.tolist() == ["a"]


def test_profiles_keep_names_and_the_origins_of_the_parts_used():
    def loaded(key):
        part = getattr(SITE, key)
        return replace(part, origins=(Origin(key, 1, ""),), row_names=part.rows + "!", column_names=part.columns + "?")

    network = sn.Supernetwork(**{key: loaded(key) for key in ["actions", "action_interests", "hobbies", "groups"]})
    profiles = replace(network, interests=incidence({"a": "w", "d": "x"})).profiles(level="interest")
    assert [origin.key for origin in profiles.origins] == ["actions", "action_interests"]
    assert list(profiles.row_names) == ["a!", "b!", "c!", "d"]
    assert list(profiles.column_names) == ["w", "x?", "y?", "z?"]


def test_a_level_that_is_not_loaded_says_what_to_load():
    with pytest.raises(sn.InputError, match="derive hobbies"):
        replace(SITE, hobbies=None).profiles(level="hobby")
    with pytest.raises(sn.InputError, match="load interests"):
        sn.Supernetwork().profiles()


def test_projections():
    assert action_network(SITE).to_pandas().to_numpy().tolist() == [["p", "q", 1]]
    assert interest_network(SITE).to_pandas().to_numpy().tolist() == [["x", "y", 1]]


def test_hobby_degrees_and_top_hobbies():
    result = sn.hobbies(SITE, layer("ab"))
    assert result.table[["hobby", "degree", "entities", "top_for"]].to_numpy().tolist() == [
        ["H", 5, 2, 2],
        ["K", 2, 2, 1],
    ]
    assert result.to_graph("hobbies").nodes[0].frame.to_dict("list") == {
        "id": ["a", "b", "c"],
        "top_hobby": ["H", "H", "K"],
    }
    assert list(result.figures()) == ["degrees", "supernetwork"]
    assert "71% of the total" in repr(pickle.loads(pickle.dumps(result)))


@pytest.mark.parametrize("weighting", ["none", "binary", "log", "tfidf"])
@pytest.mark.parametrize("level", [None, "interest", "action"])
def test_an_explanation_adds_up_to_the_score_of_similar(weighting, level):
    network, friends = replace(SITE, interests=incidence({"b": "yw", "d": "w"})), layer("ba", directed=True)
    pair = sn.similar(network.profiles(level=level), friends, among=["a", "b"], weighting=weighting).table.iloc[0]
    result = sn.explain("a", "b", network, None, friends, weighting=weighting, scored_on=level)
    assert [result.score, result.friend, result.interest] == pytest.approx([pair.score, 1, pair.interest])
    assert result.rows(level or "hobby").value.sum() == pytest.approx(pair.interest)


def test_an_explanation_lists_groups_and_ties():
    result = sn.explain("a", "b", SITE, [layer("ba:3", "reply", directed=True), layer("cd", "like")])
    assert result.rows("group").id.tolist() == ["h", "g"]
    assert result.rows("tie")[["id", "weight_a", "weight_b"]].to_numpy().tolist() == [["reply", 0, 3], ["like", 0, 0]]
    assert "tied in 1 of 2 layers: reply" in repr(pickle.loads(pickle.dumps(result)))
    assert list(result.figures()) == ["reasons", "supernetwork"]


@pytest.mark.parametrize("network", [SITE, sn.Supernetwork()])
def test_entities_without_profiles_are_explained_by_their_ties(network):
    result = sn.explain("m", "n", network, layer("mn"), layer("mn"))
    assert (result.score, result.interest, result.figures()) == (0.3, 0, {})
    assert "friendship adds 0.30" in repr(result)


def test_the_papers_scores_follow_from_their_cosines():
    """Its text gives a degree of 5.5 and three scores, but not the data: these profiles are made to fit."""
    cosines = {"b": 0.69 / 0.7, "c": 0.59 / 0.7, "d": 0.2 / 0.7}
    pages = {"a": {"p": 5, "q": 1}} | {
        key: {"p": cosine, "r": (1 - cosine**2) ** 0.5} for key, cosine in cosines.items()
    }
    network = sn.Supernetwork(
        actions=incidence(pages),
        action_interests=incidence({"p": "x", "q": {"y": 0.5}, "r": "z"}),
        hobbies=incidence({"x": ["Famous Icon"], "y": ["Famous Icon"], "z": ["Relaxation"], "w": ["Company"]}),
    )
    assert sn.similar(network.profiles(), layer("ab"), entity="a").table.score.tolist() == pytest.approx(
        [0.99, 0.59, 0.2]
    )
    found = sn.hobbies(network)
    assert found.entities.iloc[0].tolist() == ["a", "Famous Icon", 5.5, 1]
    assert found.table.iloc[-1][["hobby", "degree"]].tolist() == ["Company", 0]


@pytest.mark.parametrize(("planted", "each"), [(2, 3), (6, 5), (12, 20)])
def test_planted_hobbies_are_found_and_named(planted, each):
    truth = np.arange(planted * each) // each
    chance = np.where(np.arange(600)[:, None] % planted == truth, 0.5, 0.03)
    columns = [f"i{number:03}" for number in range(len(truth))]
    interests = sn.Incidence.from_scipy(np.random.default_rng(0).random(chance.shape) < chance, columns=columns)
    found = sn.cluster_hobbies(interests)
    assert (found.row_label, found.column_label) == ("Interest", "Hobby")
    assert adjusted_rand_score(truth, found.matrix.indices) == 1
    assert all(cells(found)[interest, hobby] for hobby in found.columns for interest in hobby.split(" / "))
    assert len(sn.cluster_hobbies(interests, count=4).columns) == 4


def test_hobbies_come_from_actions_when_no_interests_are_declared():
    assert sn.cluster_hobbies(None, SITE, count=2).to_pandas().target.tolist() == ["x / y", "x / y", "z"]
    with pytest.raises(sn.InputError, match="--count"):
        sn.cluster_hobbies(None, SITE, count=9)
