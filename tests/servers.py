"""Real Neo4j servers for the tests. Each is started here, in a temporary folder; no other is ever touched."""

import io
import json
import os
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import neo4j
import pytest

import supernet as sn
from supernet.cli.main import main
from supernet.store.distribution import Distribution
from supernet.store.server import LocalServer

RELEASES = {
    "5.26": Distribution(),
    "2026.08": Distribution(
        Path(__file__).with_name("neo4j-2026.08.1.txt"),
        "org.neo4j.server.Neo4jCommunity",
        {"dbms.fleet_manager.enabled": "false", "server.fleet_discovery.enabled": "false"},
    ),
}


def pytest_addoption(parser):
    parser.addoption("--neo4j", choices=RELEASES, default="5.26", help="the release that the tests reach by URI")
    parser.addoption("--kills", type=int, default=6, help="how many writes the fault tests kill")
    parser.addoption("--races", type=int, default=2, help="how many pairs of writers the fault tests race")


def pytest_configure():
    for name in list(os.environ):
        if name.startswith("NEO4J_") or name == "SUPERNET_DB":
            del os.environ[name]
    os.environ["SUPERNET_DB_MEMORY"] = "2"


@pytest.fixture(scope="session")
def server(request, tmp_path_factory):
    found = LocalServer(tmp_path_factory.mktemp("server") / "db", RELEASES[request.config.getoption("neo4j")])
    found.start()
    yield found
    found.stop()


@pytest.fixture
def folder(tmp_path):
    """Makes folders for servers of a test's own, and stops those afterwards."""
    made = []

    def make(name="db"):
        made.append(tmp_path / name)
        return made[-1]

    yield make
    for path in made:
        LocalServer(path).stop()


def driver_of(server):
    return neo4j.GraphDatabase.driver(server.uri, auth=("neo4j", server.password), notifications_min_severity="OFF")


def wipe(server):
    server.start()
    with driver_of(server) as driver, driver.session() as session:
        session.run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 50000 ROWS").consume()
        session.run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 50000 ROWS").consume()


def connect(server, **options):
    return sn.connect(server.uri, password=server.password, **options)


@pytest.fixture
def db(server):
    """An empty database."""
    wipe(server)
    with connect(server) as database:
        yield database


def snapshot(server, without=("generation", "_append")):
    """The whole graph as plain values, read with the driver alone. Write counters are left out."""

    def properties(entity):
        return sorted((key, repr(value)) for key, value in entity.items() if key not in without)

    with driver_of(server) as driver:
        nodes = driver.execute_query("MATCH (n) RETURN labels(n), properties(n)").records
        ties = driver.execute_query("MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, properties(r)").records
    return (
        sorted((sorted(labels), properties(found)) for labels, found in nodes),
        sorted((str(a), kind, str(b), properties(found)) for a, kind, b, found in ties),
    )


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def run_cli(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Ran(status, out.getvalue(), err.getvalue())


def aim_at(server, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", server.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)


@pytest.fixture
def cli(db, server, monkeypatch, tmp_path):
    """Runs a command in a scratch folder, against the empty database."""
    aim_at(server, monkeypatch)
    monkeypatch.chdir(tmp_path)
    return run_cli
