"""One writer at a time, and the one place that batches writes.

Neo4j's locks end with each transaction, so a writer holds a lease on the root node. Every batch checks
that it still holds it and records its own number, in the transaction that writes the batch: a writer that
lost the lease writes nothing more, and a batch whose commit is retried is applied once.
"""

import logging
import os
import socket
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from supernet.model.errors import SupernetError
from supernet.model.parallel import spans
from supernet.model.progress import progress
from supernet.store import schema
from supernet.store.catalog import ROOT_LABEL
from supernet.store.connection import Connection, Transaction, run

log = logging.getLogger("supernet")

BATCH = 50_000
LEASE_SECONDS = 120
"""How long a writer on another machine may be silent before it counts as gone."""
WAIT_SECONDS = 600

_ROOT = f"MATCH (root:{ROOT_LABEL} {{id: 'supernet'}})"
_STATE = "RETURN root {.*, silent: timestamp() - root.renewed} AS root"
_LOCK = f"{_ROOT} SET root.id = root.id {_STATE}"
_holding: set[str] = set()


class Writer:
    """The holder of the lease."""

    def __init__(self, connection: Connection, batch: int) -> None:
        self.connection, self.batch = connection, batch
        self.token = uuid.uuid4().hex
        self.generation = 0
        self._batches = 0

    def transact(self, work: Callable[[Transaction], Any]) -> None:
        """Run `work` exactly once, as long as the lease is ours."""
        self._batches += 1

        def fenced(transaction: Transaction) -> None:
            root = run(transaction, _LOCK)[0]["root"]
            if root.get("writer") != self.token:
                raise SupernetError("Another writer took over while this one was silent. Run the command again.")
            if root["batch"] != self._batches:
                work(transaction)
                run(transaction, f"{_ROOT} SET root.batch = $batch, root.renewed = timestamp()", batch=self._batches)

        self.connection.write(fenced)

    def in_batches(
        self, cypher: str, total: int, rows: Callable[[slice], Mapping[str, Any]], description: str, weight: int = 1
    ) -> None:
        """Run a statement that returns how many rows it handled, on `rows(span)` for each span of `total`.

        A row that costs `weight` times as much as a plain tie makes batches that much shorter.
        """
        with progress(description, total) as advance:
            for start, stop in spans(total, max(1, self.batch // weight)):
                self.transact(_counted(cypher, rows(slice(start, stop)), stop - start))
                advance(stop - start)

    def _take(self, transaction: Transaction) -> Mapping[str, Any] | None:
        """Take the lease, or return the root that shows who has it."""
        root = run(transaction, _LOCK)[0]["root"]
        if root.get("writer") != self.token and _is_held(root):
            return root
        lease = {"writer": self.token, "host": socket.gethostname(), "pid": os.getpid(), "batch": 0}
        run(transaction, f"{_ROOT} SET root += $lease, root.renewed = timestamp()", lease=lease)
        self.generation = root["generation"] + 1
        return None

    def count_generation(self, transaction: Transaction) -> None:
        run(transaction, f"{_ROOT} SET root.generation = $generation", generation=self.generation)

    def _release(self) -> None:
        # Not retried: where the server is gone, the next writer sees that this one is.
        with suppress(SupernetError), self.connection.session(write=True) as session:
            session.run(
                f"{_ROOT} SET root.id = root.id WITH root WHERE root.writer = $token "
                "REMOVE root.writer, root.host, root.pid, root.batch, root.renewed",
                token=self.token,
            ).consume()


@contextmanager
def writing(connection: Connection, batch: int = BATCH) -> Iterator[Writer]:
    """Queue for the lease, and hold it inside the block."""
    schema.create_root(connection)
    writer = Writer(connection, batch)
    _holding.add(writer.token)
    try:
        _wait(lambda: connection.write(writer._take))
        schema.create_constraints(connection)
        yield writer
    finally:
        _holding.discard(writer.token)
        writer._release()


def await_writer(connection: Connection) -> None:
    """Return once nobody is writing."""
    _wait(lambda: next((row["root"] for row in connection.read(f"{_ROOT} {_STATE}") if _is_held(row["root"])), None))


def _wait(holder: Callable[[], Mapping[str, Any] | None]) -> None:
    deadline, told = time.monotonic() + WAIT_SECONDS, False
    while root := holder():
        who = f"process {root['pid']} on {root['host']}"
        if time.monotonic() > deadline:
            raise SupernetError(f"Another supernet, {who}, is still writing. Try again when it has finished.")
        if not told:
            log.info("Waiting for %s, which is writing to this database.", who)
            told = True
        time.sleep(0.2)


def _is_held(root: Mapping[str, Any]) -> bool:
    """Whether the lease's holder is at work. A wrong "no" costs that writer its write, and harms no data."""
    if not root.get("writer"):
        return False
    if root["host"] != socket.gethostname():
        return root["silent"] < LEASE_SECONDS * 1000
    if root["pid"] == os.getpid():
        return root["writer"] in _holding
    try:
        process = psutil.Process(root["pid"])
        return process.status() != psutil.STATUS_ZOMBIE and root["silent"] < WAIT_SECONDS * 1000
    except psutil.Error:
        return False


def _counted(cypher: str, parameters: Mapping[str, Any], expected: int) -> Callable[[Transaction], None]:
    def work(transaction: Transaction) -> None:
        if sum(row[0] for row in run(transaction, cypher, **parameters)) != expected:
            raise SupernetError("Another client deleted data that this write needs. Run the command again.")

    return work
