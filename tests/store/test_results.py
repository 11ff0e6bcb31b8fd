"""Writing results back."""

import json

import pandas as pd
import pytest

import supernet as sn
from tests.servers import snapshot
from tests.support import BARBELL, table


def similar_pairs(db):
    cypher = "MATCH (a)-[s:SIMILAR_TO]->(b) WHERE s.score IS NOT NULL RETURN a.id + b.id AS pair, s.score AS score"
    return db.query(cypher).set_index("pair").score.to_dict()


def states(db):
    return db.results().set_index("result").state.to_dict()


def test_a_result_replaces_the_earlier_one_of_its_name(db, server):
    db.load.interests(table("ux uy vx vy"))
    db.write(sn.similar(db.profiles()))
    once = snapshot(server)
    db.write(sn.similar(db.profiles()))
    assert snapshot(server) == once
    assert similar_pairs(db) == pytest.approx({"uv": 1, "vu": 1})
    db.load.interests(table("ux uy vz"), replace=True)
    assert states(db) == {"similar": "stale"}
    db.write(sn.similar(db.profiles()))
    assert (similar_pairs(db), states(db)) == ({}, {"similar": "current"})


def test_a_run_records_how_its_result_came_about(db):
    for name in ("x", "y"):
        db.load.edges(table(BARBELL), layer=name)
    db.write(sn.correlate(db.layers(), n_resamples=99, rng=7), "agreement")
    run = db.query("MATCH (run:Run) RETURN run").run[0]
    assert (run["id"], run["analysis"], run["seed"], run["inputs"]) == (
        "agreement",
        "correlate",
        7,
        ["layer:x", "layer:y"],
    )
    assert json.loads(run["parameters"])["n_resamples"] == 99 and run["version"] and run["fingerprint"]
    found = db.query("MATCH (:Layer {name: 'x'})-[c:CORRELATES_WITH]-(:Layer {name: 'y'}) RETURN c.correlation AS r")
    assert found.r.tolist() == [pytest.approx(1)]


@pytest.mark.parametrize(
    "change",
    [
        lambda db: db.load.edges(table("az"), layer="x", append=True),
        lambda db: db.drop("x"),
        lambda db: db.query("MATCH (:Entity {id: 'a'})-[r:X]->() SET r.weight = 2", write=True),
    ],
)
def test_a_result_is_stale_once_its_input_changes(db, change):
    for name in ("x", "y"):
        db.load.edges(table(BARBELL), layer=name)
        db.write(sn.describe(db.layer(name)), f"of-{name}")
    early = sn.describe(db.layer("x"))
    change(db)
    db.write(early, "late")
    assert states(db) == {"late": "stale", "of-x": "stale", "of-y": "current"}


def test_profiles_are_stale_once_hobbies_are_loaded(db):
    db.load.interests(table("ux vy"))
    db.write(sn.similar(db.profiles()))
    db.load.hobbies(table("xh yh"))
    assert states(db) == {"similar": "stale"}


def test_staleness_passes_through_a_derived_layer(db):
    db.load.edges(table(BARBELL), layer="x")
    db.load.derived(sn.reverse(db.layer("x"), called="back"))
    db.write(sn.describe(db.layer("back")))
    db.load.edges(table("ab"), layer="x", replace=True)
    assert states(db) == {"describe": "stale"}


def test_dropping_results_leaves_the_graph_as_it_was_loaded(db, server):
    db.load.edges(table(BARBELL), layer="x", undirected=True)
    db.load.interests(table("ax ay bx by cx cy dz ez fz"))
    before = snapshot(server)
    for result in (sn.communities(db.layers()), sn.describe(db.layers()), sn.biclusters(db.interests())):
        db.write(result)
    found = db.query(
        "MATCH (e:Entity)-[:IN_COMMUNITY]->(c) WITH c, e ORDER BY e.id RETURN c.id, collect(e.id) AS members"
    )
    assert sorted(found.members) == [list("abc"), list("def")]
    assert list(db.attributes().columns) == ["name"]
    db.drop("communities", "describe", "biclusters")
    assert snapshot(server) == before


def test_a_result_overwrites_nothing_of_an_analyst_or_a_file(db):
    db.load.entities(pd.DataFrame({"id": ["a"], "community": ["parish"]}))
    db.load.edges(table(BARBELL), layer="x", undirected=True)
    db.load.interests(table("ax bx"))
    db.query("MATCH (e:Entity {id: 'b'}) SET e.community = 'mine'", write=True)
    assert any('"community" was not written on 2' in note for note in db.write(sn.communities(db.layers())))
    db.write(sn.similar(db.profiles()))
    db.query("MATCH (:Entity {id: 'a'})-[s:SIMILAR_TO]->() SET s.verdict = 'twins'", write=True)
    db.drop("communities", "similar")
    assert db.attributes().community.dropna().to_dict() == {"a": "parish", "b": "mine"}
    assert db.query("MATCH ()-[s:SIMILAR_TO]->() RETURN s").s.tolist() == [
        {"type": "SIMILAR_TO", "verdict": "twins", "weight": 0}
    ]


def test_a_weight_that_an_analyst_gave_a_results_ties_stays(db):
    def write(ties):
        db.load.interests(table(ties), replace=True)
        db.write(sn.similar(db.interests()))
        return db.query("MATCH ()-[s:SIMILAR_TO]->() RETURN collect(s.weight) AS weights").weights[0]

    write("ux vx")
    db.query("MATCH ()-[s:SIMILAR_TO]->() SET s.weight = 5", write=True)
    assert write("ux vx vy") == [5, 5]
    db.query("MATCH ()-[s:SIMILAR_TO]->() SET s.note = 'checked'", write=True)
    assert (write("ux vy"), write("ux vx")) == ([0, 0], [])


def test_a_loaded_attribute_stays_one_where_a_result_agrees_with_it(db):
    db.load.edges(table("ab bc"), layer="x", undirected=True)
    db.load.entities(pd.DataFrame({"id": list("abc"), "degree": [1, 9, 1]}))
    db.write(sn.centrality(db.layers()))
    assert db.attributes().degree.tolist() == [1, 9, 1]


def test_a_layer_that_is_derived_again_is_current_also_if_it_is_the_same(db):
    db.load.edges(table("ab:2"), layer="x")
    db.load.derived(sn.threshold(db.layer("x")))
    db.load.edges(table("cd"), layer="x", append=True)
    db.load.derived(sn.threshold(db.layer("x")))
    db.write(sn.describe(db.layer("x_strong")))
    assert states(db) == {"describe": "current"}
