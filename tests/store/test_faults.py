"""Kills and races, on the real server. `make soak` runs many more rounds."""

import multiprocessing
import random
import threading
import time

import numpy as np
import pandas as pd
import psutil
import pytest

import supernet as sn
from supernet.store import lease
from supernet.store.catalog import UnfinishedWriteError
from supernet.store.connection import Connection
from tests.servers import connect, snapshot, wipe
from tests.support import table, text

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["supernet.store.loads", "supernet.store.database", __name__])


def ties(seed, count=400):
    rng = np.random.default_rng(seed)
    ends = rng.integers(seed * 10, seed * 10 + 40, (2, count)).astype(str)
    return pd.DataFrame({"source": ends[0], "target": ends[1], "weight": rng.integers(1, 5, count)})


def prepare(db):
    db.load.edges(ties(1), layer="x")
    db.load.interests(ties(1))
    db.write(sn.similar(db.interests(), k=3))
    db.query("MATCH (e:Entity {id: '11'}) CREATE (:Note {id: 'mine'})-[:ABOUT]->(e)", write=True)


WRITES = {
    "load": lambda db: db.load.edges(ties(2), layer="y"),
    "append": lambda db: db.load.edges(ties(2), layer="x", append=True),
    "replace": lambda db: db.load.edges(ties(2), layer="x", replace=True),
    "drop": lambda db: db.drop("x") if "layer:x" in db.catalog() else None,
    "write-back": lambda db: db.write(sn.similar(db.interests(), k=9, weighting="binary")),
}


def reading(db):
    """What supernet shows of the graph, or None where it says that a write was interrupted."""
    try:
        layers = {layer.name: layer.fingerprint for layer in db.layers()}
    except UnfinishedWriteError as error:
        assert "again" in str(error)
        return None
    if not db.catalog()["result:similar"].whole:
        return None
    return layers, db.query(
        "MATCH ()-[s:SIMILAR_TO]->() RETURN count(s) AS n, round(sum(s.score), 6)"
    ).to_numpy().tolist()


def write_in_small_batches(server, name, began):
    transact = lease.Writer.transact

    def announcing(writer, work):
        began.release()
        transact(writer, work)

    lease.Writer.transact = announcing
    with sn.connect(*server[:1], password=server[1], batch_size=40) as db:
        WRITES[name](db)


def start(server, name):
    began = processes.Semaphore(0)
    process = processes.Process(target=write_in_small_batches, args=((server.uri, server.password), name, began))
    process.start()
    return process, began


@pytest.fixture(scope="module")
def undisturbed(server):
    """For each write: what is read before and after it, the graph that it leaves, and its transactions."""
    found = {}
    for name in WRITES:
        wipe(server)
        with connect(server) as db:
            prepare(db)
            before = reading(db)
            process, began = start(server, name)
            process.join()
            assert process.exitcode == 0
            count = sum(1 for _ in iter(lambda: began.acquire(block=False), False))  # noqa: B023
            found[name] = before, reading(db), snapshot(server), count
    return found


def pytest_generate_tests(metafunc):
    for name in {"kill", "race"} & set(metafunc.fixturenames):
        metafunc.parametrize(name, range(metafunc.config.getoption(f"{name}s")))


def test_a_killed_write_is_never_taken_as_whole_and_is_finished_by_running_it_again(db, server, undisturbed, kill):
    chance, name = random.Random(kill), list(WRITES)[kill % len(WRITES)]
    before, after, graph, transactions = undisturbed[name]
    prepare(db)
    process, began = start(server, name)
    for _ in range(chance.randint(1, transactions)):
        assert began.acquire(timeout=120)
    time.sleep(chance.uniform(0, 0.02))
    if kill % 7 == 1:  # Neo4j dies, and the writer's retries meet the recovered server
        (java := server.process()).kill()
        java.wait()
        server.start()
    else:
        process.kill()
    process.join()
    assert reading(db) in (before, after, None)
    WRITES[name](db)
    assert snapshot(server) == graph


def test_two_writers_queue(db, server, undisturbed, race):
    names = random.Random(race).sample(["load", "replace", "write-back"], 2) if race % 2 else ["append", "append"]
    prepare(db)
    for process, _ in (started := [start(server, name) for name in names]):
        process.join()
    assert [process.exitcode for process, _ in started] == [0, 0]
    raced = snapshot(server, without=("generation", "_append", "_owner", "stale"))
    wipe(server)
    prepare(db)
    for name in names:
        WRITES[name](db)
    assert raced == snapshot(server, without=("generation", "_append", "_owner", "stale"))


def test_a_reader_during_a_replace_sees_one_state_whole(db, server, undisturbed):
    before, after, *_ = undisturbed["replace"]
    prepare(db)
    process, _ = start(server, "replace")
    seen = set()
    while process.is_alive():
        seen.add(db.layer("x").fingerprint)
    assert seen | {db.layer("x").fingerprint} == {before[0]["x"], after[0]["x"]}


def test_two_first_writers_make_one_root(db, server):
    def load(name):
        with connect(server) as own:
            own.load.edges(table("ab bc"), layer=name)

    for row in db.query("SHOW CONSTRAINTS YIELD name").name:
        db.query(f"DROP CONSTRAINT `{row}`", write=True)
    threads = [threading.Thread(target=load, args=(name,)) for name in "xyz"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [text(layer) for layer in db.layers()] == ["ab bc"] * 3
    assert db.query("RETURN COUNT { (:Supernet) }, COUNT { (:Entity) }").to_numpy().tolist() == [[1, 3]]


def test_a_batch_whose_commit_is_repeated_counts_once(db, monkeypatch):
    db.load.edges(table("ab bc"), layer="x")
    write = Connection.write
    monkeypatch.setattr(Connection, "write", lambda connection, work: [write(connection, work) for _ in range(2)][1])
    db.load.edges(table("ab cd"), layer="x", append=True)
    assert text(db.layer("x")) == "ab:2 bc cd"


def interrupt_at(monkeypatch, transaction, fault):
    transact = lease.Writer.transact

    def failing(writer, work):
        if writer._batches + 1 == transaction:
            monkeypatch.setattr(lease.Writer, "transact", transact)
            fault()
        transact(writer, work)

    monkeypatch.setattr(lease.Writer, "transact", failing)


def press_control_c():
    raise KeyboardInterrupt


def test_after_control_c_other_data_waits_for_the_load_to_be_finished(cli, tmp_path, monkeypatch):
    table("ab bc").to_csv(tmp_path / "x.csv", index=False)
    table("cd").to_csv(tmp_path / "more.csv", index=False)
    interrupt_at(monkeypatch, 3, press_control_c)
    ran = cli("load", "edges", "x.csv")
    assert (ran.status, "run the command again" in ran.err) == (1, True)
    for command in (["layers"], ["describe"], ["load", "edges", "more.csv", "--layer", "x", "--append"]):
        assert "Run the same load of x.csv again" in cli(*command).err
    assert "may show a part" in cli("query", "RETURN 1").err
    assert cli("load", "edges", "x.csv").status == 0
    assert cli("layers", "--format", "json").rows[0]["edges"] == 2


def test_a_writer_that_lost_its_lease_writes_nothing_more(db, monkeypatch):
    silent = "MATCH (root:Supernet) SET root.writer = 'other', root.host = 'elsewhere', root.renewed = 0"
    interrupt_at(monkeypatch, 2, lambda: db.query(silent, write=True))
    with pytest.raises(sn.SupernetError, match="took over"):
        db.load.edges(table("ab"), layer="x")
    assert db.query("MATCH (e:Entity) RETURN e").empty
    db.load.edges(table("ab"), layer="x")  # the other has been silent for too long
    assert text(db.layer("x")) == "ab"


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux, to limit a running process")
def test_a_disk_that_takes_no_more_loses_nothing(db, server, undisturbed, monkeypatch):
    before, after, graph, _ = undisturbed["append"]
    prepare(db)
    interrupt_at(monkeypatch, 3, lambda: server.process().rlimit(psutil.RLIMIT_FSIZE, (1, 1)))
    with pytest.raises(sn.SupernetError, match="free disk space"):
        WRITES["append"](db)
    monkeypatch.setattr("supernet.store.server.STOP_SECONDS", 2)
    server.stop()
    server.start()
    assert reading(db) in (before, None)
    WRITES["append"](db)
    assert (reading(db), snapshot(server)) == (after, graph)
