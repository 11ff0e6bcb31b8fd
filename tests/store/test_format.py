"""A graph of format 1, as plain Cypher. Every later release must open it whole: add to this file, never change it."""

from pathlib import Path

import pandas as pd
import pytest

from tests.servers import snapshot
from tests.support import BARBELL, table, text


@pytest.fixture
def stored(db):
    db.query(Path(__file__).with_name("format-1.cypher").read_text(), write=True)
    return db


def test_all_of_it_is_read(stored):
    friend, reply = stored.layers()
    assert (text(friend), friend.directed, friend.explicit) == ("ab ac bc cd de df ef", False, True)
    assert (text(reply), reply.directed, reply.self_ties) == ("ab:5 ba", True, 1)
    found = stored.relations(["interests", "actions", "action-interests", "hobbies", "groups"])
    assert [text(incidence) for incidence in found.values()] == ["ax bx", "ap:2", "px", "xH", "aG"]
    assert stored.attributes().loc["a"].to_dict() == {"name": "Ann", "age": 30, "note": "mine"}
    assert stored.allocations().to_pandas().dropna().to_dict("list") == {"halves": ["L", "R"]}
    assert stored.results()[["result", "state"]].to_numpy().tolist() == [["describe", "stale"], ["similar", "current"]]


def test_its_loads_are_known_again(stored, server):
    before = snapshot(server)
    stored.load.edges(table(BARBELL), layer="friend", undirected=True, explicit=True)
    stored.load.edges(table("ab:2"), layer="reply", append=True)
    stored.load.entities(pd.DataFrame({"id": ["a"], "name": ["Ann"], "age": [30]}))
    assert snapshot(server) == before


def test_dropping_it_leaves_what_the_analyst_added(stored):
    stored.drop(*(f"{record.kind}:{record.name}" for record in stored.catalog().values()))
    assert stored.query("MATCH (n WHERE NOT n:Supernet) RETURN n.id, n.note").to_numpy().tolist() == [["a", "mine"]]
