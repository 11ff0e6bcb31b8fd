"""What a load promises."""

import datetime

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import supernet as sn
from supernet.store import lease, paging
from tests.servers import connect, snapshot
from tests.support import BARBELL, table, text


def ids(db, label="Entity"):
    return db.query(f"MATCH (n:{label}) RETURN n.id AS id ORDER BY id").id.tolist()


def test_repeated_rows_add_up_and_the_same_load_again_changes_nothing(db, server):
    rows = table("ab:1 ab:2 ba:4")
    summary = db.load.edges(rows, layer="both", undirected=True).table
    db.load.edges(rows, layer="each")
    assert summary[["read", "loaded", "merged", "rejected"]].to_numpy().tolist() == [[3, 1, 2, 0]]
    before = snapshot(server, without=())
    assert db.load.edges(rows[::-1], layer="each").table.status.tolist() == ["unchanged"]
    assert db.load.edges(rows, layer="each", replace=True).table.status.tolist() == ["unchanged"]
    assert snapshot(server, without=()) == before
    assert [text(layer) for layer in db.layers()] == ["ab:7", "ab:3 ba:4"]
    assert db.query("MATCH ()-[r:BOTH]->() RETURN count(r) AS n").n[0] == 1


def test_other_data_needs_append_or_replace(db):
    db.load.edges(table("ab bc"), layer="x")
    with pytest.raises(sn.InputError, match=r"--append.*--replace"):
        db.load.edges(table("ab:2 cd"), layer="x")
    with pytest.raises(sn.InputError, match="is directed"):
        db.load.edges(table("cd"), layer="x", undirected=True, append=True)
    for _ in range(2):
        db.load.edges(table("ab:2 cd"), layer="x", append=True)
        assert text(db.layer("x")) == "ab:3 bc cd"
    assert db.query("MATCH (l:Layer) RETURN l.nodes, l.edges, l.weight").to_numpy().tolist() == [[4, 3, 5]]
    db.load.edges(table("ab:9 be"), layer="x", replace=True)
    assert (text(db.layer("x")), ids(db)) == ("ab:9 be", ["a", "b", "e"])
    db.load.edges(table("ab:2 cd"), layer="x", append=True)
    assert text(db.layer("x")) == "ab:11 be cd"


def test_two_logs_with_the_same_ties_both_count_but_a_copy_does_not(db, tmp_path):
    for name, day in {"monday": 1, "tuesday": 2, "copy": 2}.items():
        (tmp_path / f"{name}.csv").write_text(f"source,target,when\na,b,2020-06-0{day}\n")
        db.load.edges(tmp_path / f"{name}.csv", layer="x", append=True)
    assert text(db.layer("x")) == "ab:2"


def test_a_bad_row_or_a_dry_run_writes_nothing(db, server, tmp_path):
    (tmp_path / "bad.csv").write_text("source,target,note\na,b,\nc,,x\n")
    with pytest.raises(sn.InputError, match=r"line 3.*target"):
        db.load.edges(tmp_path / "bad.csv")
    assert db.load.edges(table("ab"), layer="x", dry_run=True).table.loaded.tolist() == [1]
    with pytest.raises(sn.InputError, match="4,000 bytes"):
        db.load.edges(pd.DataFrame({"source": ["a"], "target": ["é" * 2001]}), layer="x", dry_run=True)
    assert snapshot(server) == ([], [])
    summary = db.load.edges(tmp_path / "bad.csv", skip_bad_rows=True)
    assert (summary.rejected.line.tolist(), text(db.layer("bad"))) == ([3], "ab")


def test_listed_entities_stay_and_unlisted_ones_are_created_and_named(db):
    db.load.entities(pd.DataFrame({"id": list("abcdez")}))
    notes = db.load.edges(table(BARBELL), layer="x", undirected=True).notes
    assert 'Created 1 new entity for the layer "x": f.' in notes
    assert (len(ids(db)), db.layer("x").n_nodes) == (7, 6)
    db.drop("x")
    assert ids(db) == list("abcdez")


def test_strange_ids_are_pointed_out_and_not_merged(db):
    db.load.edges(table("ab"), layer="x")
    notes = " ".join(db.load.edges(table("AB"), layer="y").notes)
    assert "shares no entity" in notes and '"A" and "a"' in notes
    assert len(ids(db)) == 4
    assert "shares no entity" not in " ".join(db.load.edges(table("bq"), layer="z").notes)


def test_attributes_keep_their_types_and_come_from_several_files(db):
    born = datetime.date(1990, 5, 17)
    people = pd.DataFrame({"id": ["a", "b"], "name": ["Ann", None], "key": pd.array([2**60 + 1, None], "Int64")})
    db.load.entities(people.assign(active=[True, False], born=[born, born]))
    db.load.entities(pd.DataFrame({"id": ["b", "c"], "height": [1.5, 2.0]}))
    found = db.attributes()
    assert found.name.tolist() == ["Ann", "b", "c"]
    assert (found.key["a"], found.active["b"], found.height["c"], str(found.born["a"])) == (
        2**60 + 1,
        False,
        2.0,
        "1990-05-17",
    )
    with pytest.raises(sn.InputError, match="--replace"):
        db.load.entities(pd.DataFrame({"id": ["a"], "height": [9.0]}))
    db.load.entities(pd.DataFrame({"id": ["a"], "height": [9.0]}), replace=True)
    assert db.attributes().to_dict("index") == {"a": {"name": "a", "height": 9.0}}


def test_what_an_analyst_added_survives_replace_and_drop(db):
    db.load.entities(pd.DataFrame({"id": ["a", "b"], "role": ["boss", None]}))
    db.load.edges(table("ab bc cd de ef"), layer="x")
    for statement in (
        "MATCH (:Entity {id: 'a'})-[r:X]->() SET r.checked = true",
        "MATCH (:Entity {id: 'b'})-[r:X]->() SET r.doubt = 'high'",
        "MATCH (n:Entity {id: 'b'}) SET n.role = 'mine'",
        "MATCH (n:Entity {id: 'd'}) SET n.note = 'call'",
        "MATCH (n:Entity {id: 'e'}) CREATE (:Note {id: 'n'})-[:ABOUT]->(n)",
        "MATCH (a:Entity {id: 'a'}) CREATE (a)-[:X {weight: 5}]->(:Entity {id: 'q'})",
    ):
        db.query(statement, write=True)
    assert text(db.layer("x")) == "ab aq:5 bc cd de ef"
    notes = " ".join(db.load.edges(table("ab:2"), layer="x", replace=True).notes)
    assert "1 ties" in notes and "analyst added: d, e" in notes
    assert text(db.layer("x")) == "ab:2 aq:5"
    notes = db.load.entities(pd.DataFrame({"id": ["a", "b"], "role": ["chief", "theirs"]}), replace=True).notes
    assert any('"role" was not written on 1' in note for note in notes)
    db.drop("x", "entities")
    assert ids(db) == list("abcdeq")
    kept = db.query("MATCH (n:Entity) RETURN collect(n.role) + collect(n.note) AS kept").kept[0]
    assert kept == ["mine", "call"]
    ties = db.query("MATCH (a)-[r]->(b) RETURN a.id + b.id AS tie, coalesce(r.checked, r.doubt, r.weight) AS own")
    assert ties.set_index("tie").own.to_dict() == {"ab": True, "bc": "high", "aq": 5, "ne": None}
    db.load.edges(table("bc:3"), layer="x")
    assert db.query("MATCH ()-[r:X {doubt: 'high'}]->() RETURN r.weight AS w").w.tolist() == [3]


def test_transactions_are_bounded_deletes_included(db, server, monkeypatch):
    sizes, counted = [], lease._counted
    monkeypatch.setattr(lease, "_counted", lambda cypher, rows, n: sizes.append(n) or counted(cypher, rows, n))
    db.query("CREATE (:Note {id: 'mine'})", write=True)
    with connect(server, batch_size=10) as small:
        for write in (
            lambda: small.load.edges(pd.DataFrame({"source": "hub", "target": range(25)}), layer="star"),
            lambda: small.drop("star"),
        ):
            sizes.clear()
            write()
            assert max(sizes) == 10 and sizes.count(10) == 2 and len(sizes) >= 3
    assert db.query("MATCH (n) WHERE NOT n:Supernet RETURN n.id AS id").id.tolist() == ["mine"]


def test_any_text_names_a_layer(db):
    names = ["member of", "Member-Of", "a`b\\u0060) DETACH DELETE n //", "2016", "друзья", "?!", "ǰ ß"]
    for number, name in enumerate(names, 1):
        db.load.edges(table(f"ab:{number}"), layer=name)
    found = db.layer_table().set_index("layer")
    assert found.weight[names].tolist() == list(range(1, len(names) + 1))
    assert found.type.is_unique and "MEMBER_OF" not in set(found.type)
    with pytest.raises(sn.InputError, match='Did you mean "друзья"'):
        db.layer("друзя")


def test_a_network_file_takes_its_nodes_along(db, tmp_path):
    def load(actors, **mode):
        (tmp_path / "net.mpx").write_text(f"#ACTOR ATTRIBUTES\nrole,STRING\n#ACTORS\n{actors}\n#EDGES\na,b,x\na,b,y\n")
        db.load.multiplex(tmp_path / "net.mpx", **mode)

    load("a,boss\nb,clerk\nz,temp")
    load("a,boss\nb,chief", replace=True)
    db.drop("x")
    assert db.attributes().role.to_dict() == {"a": "boss", "b": "chief"}
    db.drop("y")
    assert (ids(db), db.catalog()) == ([], {})


def test_windows_are_read_replaced_and_dropped_by_their_series(db):
    log = pd.DataFrame({"source": list("abc"), "target": list("bcd"), "t": ["2020-01-01", "2020-02-03", "2020-03-31"]})
    db.load.edges(log, layer="calls", time="t", window="month")
    assert [layer.properties["series"] for layer in db.layers("calls")] == ["calls"] * 3
    db.load.edges(log[:2], layer="calls", time="t", window="month", replace=True)
    assert len(db.layers()) == 2
    db.drop("calls")
    assert db.layers() == []


def test_allocations_go_in_and_come_back(db):
    wide = pd.DataFrame({"id": list("abc"), "one": ["x", "x", "y"], "two": ["p/q", None, "p/q"]})
    db.load.allocations(wide)
    found = db.allocations().to_pandas().astype(object)
    assert found.one.tolist() == ["x", "x", "y"] and found.two.isna().tolist() == [False, True, False]
    assert db.allocations(["two"]).names == ("two",)


def test_a_database_of_others_is_only_read(db, server):
    db.query("CREATE (:Group {id: 1})-[:KNOWS]->(:Person {id: 2})", write=True)
    before = snapshot(server)
    with pytest.raises(sn.InputError, match="labelled Group that supernet did not write"):
        db.load.edges(table("ab"), layer="x")
    assert text(db.cypher_layer("MATCH (a)-[:KNOWS]->(b) RETURN a.id AS source, b.id AS target")) == "12"
    with pytest.raises(sn.InputError, match="--write"):
        db.query("MATCH (n) DETACH DELETE n")
    assert snapshot(server) == before


def test_a_newer_format_is_refused_by_name(db):
    db.load.edges(table("ab"), layer="x")
    db.query("MATCH (root:Supernet) SET root.format = 7", write=True)
    for use in (db.layers, lambda: db.load.edges(table("ab"), layer="y")):
        with pytest.raises(sn.SupernetError, match="format 7"):
            use()


awkward = st.sampled_from(["007", "7", "1e5", "NA", "null", "1700000000000000001", "=1+1", "</script>", "a`b", 'q"\\'])
any_id = awkward | st.text(st.characters(codec="utf-8"), min_size=1, max_size=8).filter(
    lambda id: id == id.strip() and id.isprintable()
)
ties = st.lists(st.tuples(any_id, any_id, st.floats(0, 1e9)), min_size=1, max_size=25)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(ties, st.booleans(), st.sampled_from([5, 10**6]))
def test_random_layers_come_back_unchanged_in_pages_of_any_size(db, monkeypatch, rows, directed, page):
    monkeypatch.setattr(paging, "PAGE", page)
    frame = pd.DataFrame(rows, columns=["source", "target", "weight"])
    db.load.edges(frame, layer="x", undirected=not directed, replace=True)
    db.load.interests(frame, replace=True)
    assert db.layer("x").fingerprint == sn.Layer.from_pandas(frame, directed=directed).fingerprint
    assert ids(db) == ids(db, "Entity") and set(ids(db)) == {*frame.source, *frame.target}
    if frame.weight.any():
        assert db.interests().fingerprint == sn.Incidence.from_pandas(frame).fingerprint


def test_a_file_counts_once_wherever_it_lies(db, tmp_path):
    table("ab").to_csv(tmp_path / "a.csv", index=False)
    db.load.edges(tmp_path, layer="x")
    (tmp_path / "README.md").write_text("About the data")
    db.load.edges(tmp_path, layer="x", append=True)
    table("ab").to_csv(tmp_path / "packed.csv.gz", index=False)
    db.load.edges(tmp_path / "packed.csv.gz", layer="x", append=True)
    assert text(db.layer("x")) == "ab"


def test_windows_from_several_logs_keep_their_own_times(db):
    def load(time, **options):
        db.load.edges(table("ab").assign(time=time), layer="m", append=True, **options)

    load("2024-01-01", window="week")
    load("2024-03-04", window="week")
    for options in {"window": "year"}, {"window": "2w"}:
        with pytest.raises(sn.InputError, match="does not fit the other windows"):
            load("2024-03-04", **options)
    assert {layer.name: layer.weight for layer in db.layers()} == {"m 2024-01-01": 1, "m 2024-03-04": 1}
