import pickle
import random
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import supernet as sn
from supernet.analytics.communities import consensus
from supernet.analytics.communities.evidence import Evidence
from supernet.analytics.communities.fusion import fuse
from supernet.analytics.communities.hiding import HIDDEN, split
from supernet.analytics.communities.meaning import stability
from supernet.analytics.communities.tuning import tune
from supernet.model.origin import Origin
from tests.support import BARBELL, incidence, layer


@pytest.fixture(scope="module")
def found(layers, tags):
    return sn.communities(layers, tags)


def recovery(result, truth):
    return adjusted_rand_score(truth[result.table.entity], result.table.community)


def test_planted_communities_are_found_and_the_noise_is_named(found, truth):
    assert recovery(found, truth) > 0.97
    assert found.layer_table.set_index("layer").weight["noise"] == 0
    assert '"noise" is no better than chance and got no weight' in found.findings()[1]


def test_noise_in_the_majority_does_no_harm(planted, truth):
    noise = [planted(f"noise {at}", 2500, 0, 10 + at) for at in range(3)]
    result = sn.communities([planted("friend", 1400, 0.8, 1), *noise])
    assert recovery(result, truth) > 0.9
    means = result.hidden[result.hidden.layer == "friend"].set_index("method").modularity
    assert means["guided"] > means["plain Leiden"] + 0.2


def test_profiles_make_up_for_sparse_ties(planted, tags, truth):
    sparse = planted("friend", 220, 0.85, 5)
    result = sn.communities(sparse, tags)
    assert result.similarity > 0
    assert len(result.table) == len(truth)
    assert recovery(result, truth) > recovery(sn.communities(sparse), truth) + 0.3


def test_pure_noise_is_called_so(planted):
    assert "no better than chance" in sn.communities(planted("noise", 2000, 0, 7)).findings()[1]


def test_hidden_pairs_leave_every_layer_both_ways(layers):
    mirror = sn.Layer.from_scipy(layers[1].matrix.T, ids=layers[1].ids, name="mirror")
    seen, hidden = (
        {frozenset(tie) for part in parts for tie in part.to_pandas()[["source", "target"]].to_numpy()}
        for parts in zip(*(split(each, 3) for each in [*layers, mirror]), strict=True)
    )
    assert not seen & hidden
    assert len(hidden) / len(seen | hidden) == pytest.approx(0.2, abs=0.02)
    evidence = Evidence.of(layers, None, 3, 10**6)
    ends = (evidence.ids[end[evidence.folds == HIDDEN]] for end in evidence.pairs[1:])
    assert set(map(frozenset, zip(*ends, strict=True))) == hidden


def test_tuning_does_not_look_at_the_hidden_pairs(layers):
    evidence = Evidence.of(layers, None, 0, 10**6)
    one, two = (tune(each, None, None, None, 0) for each in (evidence, evidence.without(HIDDEN)))
    pd.testing.assert_frame_equal(one.trials, two.trials)


def test_a_shuffled_ring_gives_one_partition():
    ties = pd.DataFrame({"source": np.arange(12), "target": (np.arange(12) + 1) % 12})
    tables = [
        sn.communities(sn.Layer.from_pandas(ties.sample(frac=1, random_state=seed), directed=False), rng=1).table
        for seed in range(3)
    ]
    assert tables[0].equals(tables[1]) and tables[0].equals(tables[2])
    assert tables[0].community.nunique() in (3, 4)


def test_threads_and_the_global_generator_change_nothing(found, layers, tags):
    random.seed(5)
    before = random.getstate()
    with sn.workers(1):
        again = sn.communities(layers, tags)
    assert random.getstate() == before
    for name, table in found.tables().items():
        pd.testing.assert_frame_equal(table, again.tables()[name], check_exact=True)


def test_small_networks_get_their_best_partition():
    assert sn.communities(layer(BARBELL)).table.community.tolist() == [1, 1, 1, 2, 2, 2]
    karate = sn.Layer.from_networkx(nx.karate_club_graph(), weight=None)
    assert sn.rate(sn.communities(karate), karate).table.modularity[0] == pytest.approx(0.4198, abs=1e-4)


def test_many_components_stay_apart():
    graph = nx.disjoint_union_all([nx.complete_graph(5)] * 150)
    table = sn.communities(sn.Layer.from_networkx(graph)).table
    assert adjusted_rand_score(table.entity.astype(int) // 5, table.community) == 1


def test_a_higher_resolution_gives_more_communities(layers):
    counts = [sn.communities(layers[:2], resolution=each).table.community.nunique() for each in (0.1, 1, 4)]
    assert counts[0] < counts[1] < counts[2]


def test_fusion_scales_each_layer_to_its_weight():
    one, two = (
        replace(layer("ab bc:3", "one"), origins=(Origin("layer:one", 1, ""),)),
        layer("ab:5 ba:5", "two", True),
    )
    fused = fuse([one, two, layer("xy", "unused")], weights={"one": 1, "two": 3})
    assert (fused.to_pandas().weight / fused.weight).tolist() == pytest.approx([13 / 16, 3 / 16])
    assert fused.origins == one.origins


def test_the_result_holds_the_fused_layer(found, layers, tags):
    assert fuse(layers, tags).fingerprint == found.fused.fingerprint


def test_meaning(found, truth):
    for row in found.summary().itertuples():
        assert {int(tag[1:]) % 4 for tag in row.interests} == set(truth[row.central_members])
        assert row.stability > 0.9
    assert stability(np.array([0, 0, 1, 1]), [np.array([0, 0, 0, 1])]) == pytest.approx([2 / 3, 1 / 2])


def test_write_back(found):
    graph = pickle.loads(pickle.dumps(found)).to_graph("mine")
    allocation, communities, entities = (nodes.frame for nodes in graph.nodes)
    assert allocation[["id", "mined"]].to_numpy().tolist() == [["mine", True]]
    assert communities.id.tolist() == ["mine/1", "mine/2", "mine/3", "mine/4"]
    assert list(entities.columns) == ["id", "mine_community"]
    assert list(found.to_graph("communities").nodes[2].frame.columns) == ["id", "community"]
    ties = {(each.type, each.source_label): each.frame for each in graph.ties}
    assert len(ties["IN_COMMUNITY", "Entity"]) == communities["size"].sum() == 240
    assert set(ties["TAGGED", "Community"].source) == set(communities.id)
    assert "2 largest of 4" in found.to_graph("mine", top=2).notes[0]


@pytest.mark.parametrize(
    ("ties", "profiles"),
    [
        (["ab"], None),
        (["ab", "aa"], {"a": "", "b": ""}),
        (["ab bc", "xy"], {"p": "x", "q": "x"}),
        ([BARBELL], {"a": "x", "b": "xy", "z": "x", "lone": "w"}),
    ],
)
def test_awkward_inputs_give_whole_results(ties, profiles):
    result = sn.communities([layer(each, each) for each in ties], profiles and incidence(profiles))
    assert {"a", "b"} <= set(result.table.entity)
    assert "nan" not in " ".join(result.findings())
    assert result.figures() and result.tables() and result.preview() and result.to_graph("name").ties


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": {"layre": 1}}, 'Did you mean "layer"'),
        ({"weights": {"layer": 0}}, "needs one"),
        ({"similarity": 0.5}, "no similar profiles"),
        ({"max_ties": 3}, "max_ties"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(sn.InputError, match=message):
        sn.communities(layer(BARBELL), **options)


def test_profiles_that_made_a_layer_are_named(layers, tags):
    tags = replace(tags, origins=(Origin("interests", 1, ""),))
    given = [layers[0], sn.shared(tags, min_shared=4, called="alike")]
    assert "alike were derived from the same data" in sn.communities(given, tags, runs=1).notes[-1]
    with pytest.warns(UserWarning, match="alike were derived from the same data"):
        fuse(given, tags)
    with pytest.warns(UserWarning, match="through actions"):
        fuse(layers[0], replace(tags, from_actions=True))


def test_given_weights_hold_in_the_forecast(monkeypatch):
    rings = [sn.Layer.from_networkx(nx.cycle_graph([f"{name}{at}" for at in range(100)]), name=name) for name in "ab"]
    seen, forecast = [], consensus._Forecast.of
    monkeypatch.setattr(consensus._Forecast, "of", lambda ties, *rest: seen.append(ties) or forecast(ties, *rest))
    sn.communities(rings, weights={"a": 3, "b": 1})
    assert seen[0][:100].sum() / seen[0].sum() == pytest.approx(3 / 4)


@pytest.mark.parametrize(("options", "expected"), [({}, 1), ({"resolution": 2}, 2), ({"runs": 1}, 0.5)])
def test_the_resolution_is_that_of_the_final_objective(layers, monkeypatch, options, expected):
    monkeypatch.setattr("supernet.analytics.communities.tuning._RESOLUTIONS", (0.5,))
    assert sn.communities(layers[0], **options).resolution == expected
