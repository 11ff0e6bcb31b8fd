"""Every named query, search phrase and scene action, on a small known graph."""

import json
import re

import neo4j.graph
import pandas as pd
import pytest

import supernet as sn
from supernet.queries import queries
from supernet.report.bloom import perspective
from tests.servers import connect, driver_of, wipe
from tests.support import BARBELL, table


@pytest.fixture(scope="module")
def known(server):
    """Two triangles abc and def, joined by cd, each with interests and a group of its own."""
    wipe(server)
    with connect(server) as db:
        db.load.entities(pd.DataFrame({"id": ["a"], "name": ["Ann"]}))
        db.load.edges(table(BARBELL + " aa af:0"), layer="friend", undirected=True)
        db.load.edges(table("ab:3 ba ca de"), layer="reply")
        db.load.interests(table("ax ay bx by cx cy dz ez fz dw ew"))
        db.load.actions(table("ap:2 bp"))
        db.load.action_interests(table("px"))
        db.load.hobbies(table("xH yH"))
        db.load.groups(table("aG bG cG dK eK"))
        db.load.allocations(pd.DataFrame({"id": list("abcdef"), "halves": list("LLLRRR"), "pairs": list("112233")}))
        layers, friend = db.layers(), db.layer("friend")
        for result in (
            sn.correlate(layers),
            sn.centrality(layers),
            sn.communities(friend),
            sn.rate(db.allocations(), friend),
            sn.similar(db.interests(), friend, k=2),
            sn.biclusters(db.interests(), min_rows=3),
            sn.tag_groups(db.interests(), db.groups()),
            sn.recommend(db.groups(), friend, method="popularity"),
        ):
            db.write(result)
        db.index_names()
        yield db


ONE, approx = pytest.approx(1), pytest.approx
CASES = [
    (
        "ties",
        {"id": "b"},
        "entity layer direction weight",
        [["a", "reply", "in", 3], ["a", "friend", "both", 1], ["a", "reply", "out", 1], ["c", "friend", "both", 1]],
    ),
    ("neighbourhood", {"id": "a"}, "entity distance", [["b", 1], ["c", 1], ["d", 2]]),
    ("neighbourhood", {"id": "a", "depth": 9, "limit": 4}, "entity distance", [["b", 1], ["c", 1], ["d", 2], ["e", 3]]),
    ("neighbourhood", {"id": "b", "layer": "reply", "depth": "3"}, "name distance", [["Ann", 1], ["c", 2]]),
    ("confirmed_ties", {}, "source target layers", [[*pair, ["friend", "reply"]] for pair in ("ab", "ac", "de")]),
    ("common_neighbours", {"a": "a", "b": "d"}, "entity with_a with_b", [["c", ["friend", "reply"], ["friend"]]]),
    ("most_similar", {"id": "a"}, "entity score", [["b", ONE], ["c", ONE]]),
    (
        "why_similar",
        {"a": "a", "b": "b"},
        "kind item weight",
        [
            *(["score", "similar", ONE], ["tie", "reply", 4], ["tie", "friend", 1], ["hobby", "H", 3]),
            *(["interest", "x", 2], ["interest", "y", 1], ["action", "p", 1], ["group", "G", 1]),
        ],
    ),
    ("communities_of", {"id": "d"}, "allocation size", [["communities", 3], ["halves", 3], ["pairs", 2]]),
    ("community_members", {"community": "halves/R"}, "entity neighbours_inside", [["d", 2], ["e", 2], ["f", 2]]),
    ("community_interests", {"community": "halves/R"}, "interest share", [["z", 1], ["w", approx(2 / 3)]]),
    ("bridges", {}, "entity neighbours_outside other_communities", [["c", 1, 1], ["d", 1, 1]]),
    ("group_tags", {"group": "G"}, "interest", [["x"], ["y"]]),
    ("clusters_of", {"id": "a"}, "density about", [[1, ["x", "y"]]]),
    ("recommendations", {"id": "f"}, "rank item", [[1, "G"], [2, "K"]]),
    ("layer_correlations", {}, "layer_a layer_b", [["friend", "reply"]]),
    ("best_allocations", {"limit": 1}, "modularity", [[approx(5 / 14)]]),
    (
        "provenance",
        {"run": "similar"},
        "analysis stale inputs files",
        [["similar", False, ["interests", "layer:friend"], ["DataFrame"]]],
    ),
]
PARAMETERS = {name: parameters for name, parameters, *_ in reversed(CASES)}


@pytest.mark.parametrize(("name", "parameters", "columns", "expected"), CASES, ids=[case[0] for case in CASES])
def test_a_named_query_returns_the_expected_rows(known, name, parameters, columns, expected):
    assert known.query(name, parameters)[columns.split()].to_numpy().tolist() == expected


def test_every_query_has_a_case_and_documents_its_parameters():
    assert PARAMETERS.keys() == queries().keys()
    for query in (*queries().values(), *queries("projection").values()):
        used = set(re.findall(r"\$(\w+)", re.sub(r"//.*", "", query.text)))
        assert used == {parameter.name for parameter in query.parameters}, query.name


def test_projection_queries_run_as_they_stand(known):
    found = known.query(queries("projection")["ties"].text, type="REPLY")
    assert sorted(found.weight[0]) == [1, 1, 1, 3]


def operators(plan):
    return [
        plan["operatorType"].partition("@")[0],
        *(found for child in plan.get("children", ()) for found in operators(child)),
    ]


def scans(server, name):
    """The operators in a named query's plan that read a whole label or type."""
    query = queries()[name]
    with driver_of(server) as driver:
        plan = driver.execute_query("EXPLAIN " + query.text, query.defaults | PARAMETERS[name]).summary.plan
    return [operator for operator in operators(plan) if "Scan" in operator]


FROM_AN_ID = [name for name, query in queries().items() if len(query.defaults) < len(query.parameters)]


@pytest.mark.parametrize("name", FROM_AN_ID)
def test_a_query_that_starts_from_an_id_scans_nothing(known, server, name):
    assert scans(server, name) == []


def test_mistakes_in_a_query_are_named(known):
    for text, parameters, message in [
        ("neighborhood", {}, 'Did you mean "neighbourhood"'),
        ("neighbourhood", {}, "needs the parameter id"),
        ("neighbourhood", {"id": "a", "deph": 1}, 'Did you mean "depth"'),
        ("neighbourhood", {"id": "a", "depth": "far"}, "depth is 'far'"),
        ("MATCH (n RETURN n", {}, "Neo4j refused the query"),
    ]:
        with pytest.raises(sn.InputError, match=message):
            known.query(text, parameters)


def test_every_bloom_phrase_and_action_draws_what_its_query_finds(known, server):
    found = perspective(known.outline())
    assert len(found["templates"]) == len(queries()) - 1 and len(found["sceneActions"]) == 9
    with driver_of(server) as driver:

        def drawn(cypher, **parameters):
            elements = [row[0] for row in driver.execute_query(cypher, parameters).records]
            assert elements and all(isinstance(element, neo4j.graph.Entity) for element in elements), cypher
            return {element.element_id for element in elements}

        scenes = {}
        for phrase in found["templates"]:
            query = queries()[phrase["id"].removeprefix("tmpl:")]
            given = {name: PARAMETERS[query.name][name] for name in re.findall(r"\$(\w+)", phrase["text"])}
            assert [f"${name}" for name in given] == [parameter["name"] for parameter in phrase["params"]]
            rows = driver.execute_query(query.text, query.defaults | given).records
            assert drawn(phrase["cypher"], **given) == {element.element_id for row in rows for element in row["scene"]}
            if len(given) == 1:
                scenes[query.name] = (*given.values(), drawn(phrase["cypher"], **given))
        for action, (id, scene) in zip(found["sceneActions"], scenes.values(), strict=True):
            assert drawn(action["cypher"], nodes=list(drawn("MATCH (n {id: $id}) RETURN n", id=id))) == scene


def test_the_perspective_has_the_shape_of_a_real_one(known, shared):
    real = json.loads((shared / "bloom" / "ricgraph_2.7.0.json").read_text())
    ours = json.loads(json.dumps(perspective(known.outline())))

    def same_shape(ours, real, path):
        if isinstance(real, dict) and not path.endswith(("labels", "stats")):
            assert ours.keys() >= real.keys() - {
                "condition",
                "conditionValue",
                "isTimeZoneConvertEnabled",
                "selectedTimeZone",
            }, path
            for key in ours.keys() & real.keys():
                same_shape(ours[key], real[key], f"{path}.{key}")
        elif isinstance(real, list):
            for item in ours if real else ():
                same_shape(item, real[0], path)
        elif real not in (None, "unprocessed"):
            assert ours is None or type(ours) is type(real), path

    same_shape(ours, real, "")
    rules = ours["categories"][0]["styleRules"]
    assert [rule["basedOn"].split("_")[0] for rule in rules] == ["community", "community", "degree"]
    colours = {kind["name"]: kind["color"] for kind in ours["relationshipTypes"]}
    assert len({colours["FRIEND"], colours["REPLY"], colours["SIMILAR_TO"]}) == 3
    indexed = known.query("SHOW INDEXES YIELD type, labelsOrTypes, properties WHERE type = 'RANGE'")
    for index in ours["metadata"]["indexes"]:
        for key in index["propertyKeys"]:
            assert ["RANGE", [index["label"]], [key["key"]]] in indexed.to_numpy().tolist()
