"""The fast route for a large first load into the local server: Neo4j's offline importer."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from supernet.model.errors import SupernetError
from supernet.model.ids import positions, union
from supernet.model.parallel import spans
from supernet.store import schema, staging
from supernet.store.catalog import ROOT_LABEL, SOURCE_LABEL
from supernet.store.lease import Writer
from supernet.store.planning import Plan
from supernet.store.server import DATABASE, heap_megabytes
from supernet.store.ties import TieChanges

log = logging.getLogger("supernet")

MIN_TIES = 700_000
"""From about here on, importing and restarting the server is quicker than writing over Bolt."""

_SEPARATOR = "\x1f"
_CSV_TYPES = {str: "string", bool: "boolean", int: "long", list: "string[]"}


def suits(plan: Plan) -> bool:
    if plan.connection.server is None or any(
        step.record.kind == "result" or step.action == "dropped" for step in plan.steps
    ):
        return False
    ties = sum(len(changes.create) for step in plan.changing for changes in step.ties)
    return ties >= MIN_TIES and schema.is_blank(plan.connection)


def import_ties(writer: Writer, plan: Plan) -> None:
    """Build a store with the new nodes and ties beside the running one, and exchange the two.

    The new store has the same lease and unfinished records, so the write goes on in it like any other.
    """
    connection = plan.connection
    assert connection.server is not None
    log.info("Importing offline, which is faster at this size. Neo4j restarts once.")
    with staging.staged(connection.server) as home:
        files: list[str] = []
        numbers = {}
        for label, nodes in plan.nodes.items():
            numbers[label] = union(nodes.new.values())
            for owner, ids in nodes.new.items():
                table = {f":ID({label})": positions(ids, numbers[label]), "id": ids, "name": ids, "_owner": owner}
                files.append(f"--nodes={label}={_write(home, f'nodes{len(files)}', pd.DataFrame(table))}")
        for label in (ROOT_LABEL, SOURCE_LABEL):
            for row in connection.read(f"MATCH (n:{label}) RETURN properties(n)"):
                files.append(f"--nodes={label}={_write(home, f'nodes{len(files)}', _typed(row[0]))}")
        for changes in (changes for step in plan.changing for changes in step.ties):
            files.append(
                f"--relationships={changes.relation.type}={_write_ties(home, f'ties{len(files)}', changes, numbers)}"
            )
        options = (
            "--id-type=integer",
            "--array-delimiter=U+001F",
            "--multiline-fields-format=v2",
            "--multiline-fields=.*nodes\\d+.csv",
        )
        connection.server.distribution.admin(
            home, ["database", "import", "full", DATABASE, *options, *files], heap_megabytes() // 2
        )
        if not schema.is_blank(connection):
            raise SupernetError("Another client wrote to the database during the import. Run the command again.")
        staging.exchange(connection.server, home)
    connection.reopen()
    schema.create_constraints(connection)


def _typed(properties: dict[str, Any]) -> pd.DataFrame:
    row = {
        f"{key}:{_CSV_TYPES[type(value)]}": _SEPARATOR.join(value) if isinstance(value, list) else value
        for key, value in properties.items()
    }
    return pd.DataFrame([row])


def _write(home: Path, name: str, frame: pd.DataFrame) -> str:
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), home / f"{name}.csv")
    return f"{name}.csv"


def _write_ties(home: Path, name: str, changes: TieChanges, numbers: dict[str, pd.Index]) -> str:
    frame, relation = changes.create, changes.relation
    ends = {
        f":START_ID({relation.source_label})": frame.source.array,
        f":END_ID({relation.target_label})": frame.target.array,
    }
    labels = relation.source_label, relation.target_label
    renumbered = [positions(end.categories, numbers[label]) for end, label in zip(ends.values(), labels, strict=True)]

    def rows(start: int, stop: int) -> pa.Table:
        columns = {
            header: codes[end.codes[start:stop]] for (header, end), codes in zip(ends.items(), renumbered, strict=True)
        }
        if "weight" in frame:
            columns["weight:double"] = np.asarray(frame.weight)[start:stop]
        return pa.table(columns | {"_owner": pa.repeat(changes.owner, stop - start)})

    with pyarrow.csv.CSVWriter(home / f"{name}.csv", rows(0, 0).schema) as file:
        for span in spans(len(frame), 1_000_000):
            file.write(rows(*span))
    return f"{name}.csv"
