"""Loading and projecting, beside what one would write with the driver. Each row has a server of its own."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path

import neo4j
import numpy as np
import pandas as pd

import supernet as sn
from benchmarks.inputs import heavy_cells
from benchmarks.race import AFTERWARDS, Race, Timed, row
from benchmarks.watching import scratch_server
from supernet.store.server import LocalServer

PEER_BATCH = 10_000
MERGE = """
UNWIND $rows AS row
MERGE (a:Entity {id: row.source}) MERGE (b:Entity {id: row.target})
MERGE (a)-[r:TIE]->(b) SET r.weight = row.weight
"""
TOTALS = "MATCH ()-[r:TIE]->() RETURN count(r), sum(r.weight), COUNT { (:Entity) }"


def ties(count: int) -> pd.DataFrame:
    cells = heavy_cells(count // 10, count // 10, count, 1, loops=False)
    return pd.DataFrame({"source": cells.row, "target": cells.col, "weight": cells.data}).astype(
        {"source": "str", "target": "str"}
    )


def driver_of(server: LocalServer) -> neo4j.Driver:
    return neo4j.GraphDatabase.driver(server.uri, auth=("neo4j", server.password))


def loading(count: int, target: Callable[[LocalServer], str | Path]) -> Race:
    """Each side starts from a new, running server."""
    frame, server = ties(count), AFTERWARDS.enter_context(scratch_server())

    def reset() -> None:
        server.stop()
        shutil.rmtree(server.folder, ignore_errors=True)
        server.start()

    def timed(load: Callable[[], None]) -> Timed:
        began = time.perf_counter()
        load()
        seconds = time.perf_counter() - began
        with driver_of(server) as driver:
            return Timed(tuple(driver.execute_query(TOTALS).records[0]), seconds)

    def ours() -> None:
        with sn.connect(target(server), password=server.password) as db:
            db.load.edges(frame, layer="tie")

    def peer() -> None:
        with driver_of(server) as driver:
            driver.execute_query("CREATE CONSTRAINT FOR (e:Entity) REQUIRE e.id IS UNIQUE")
            for start in range(0, count, PEER_BATCH):
                driver.execute_query(MERGE, rows=frame[start : start + PEER_BATCH].to_dict("records"))

    return Race(lambda: timed(ours), lambda: timed(peer), np.testing.assert_equal, reset=reset)


@row("load", work="Load 1M ties over Bolt", peer="batched `UNWIND ... MERGE`", target=2, repeats=1)
def load_over_bolt() -> Race:
    return loading(1_000_000, lambda server: server.uri)


@row("first-load", work="First load of 10M ties, local server", peer="batched `UNWIND ... MERGE`", target=5, repeats=1)
def first_load() -> Race:
    return loading(10_000_000, lambda server: server.folder)


@row("project", work="Project 1M ties to a matrix", peer="one record a tie, through the driver", target=10, repeats=5)
def project() -> Race:
    server = AFTERWARDS.enter_context(scratch_server())
    db = AFTERWARDS.enter_context(sn.connect(server.folder))
    db.load.edges(ties(1_000_000), layer="tie")

    def peer() -> sn.Layer:
        with driver_of(server) as driver, driver.session() as session:
            rows = session.run("MATCH (a:Entity)-[r:TIE]->(b:Entity) RETURN a.id, b.id, r.weight").values()
        return sn.Layer.from_pandas(pd.DataFrame(rows, columns=["source", "target", "weight"]))

    return Race(
        lambda: db.layer("tie"),
        peer,
        lambda ours, theirs: np.testing.assert_equal(ours.fingerprint, theirs.fingerprint),
    )
