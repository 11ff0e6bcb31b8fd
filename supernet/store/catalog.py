"""What a database holds: a record for each loaded source and each written result, and the format version."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from supernet.model.errors import SupernetError
from supernet.model.graph import Relation
from supernet.store.connection import Connection

FORMAT = 1
SOURCE_LABEL, RUN_LABEL, ROOT_LABEL = "SupernetSource", "Run", "Supernet"

Kind = Literal["layer", "relation", "nodes", "allocation", "result"]


class UnfinishedWriteError(SupernetError):
    """What was asked for is half written."""


@dataclass(frozen=True, kw_only=True)
class Record:
    """One owner of nodes, relationships and properties: a `:SupernetSource`, or a result's `:Run`.

    Attributes:
        whole: False from before a write's first change until after its last.
        generation: The number of the last write that changed it.
        loads, files: What was loaded, each as "TABLE/FILE" fingerprints, and the files' names.
        pending, appending, finish: While not whole: the load under way, its mode, and how to finish it.
        labels, ties, keys: Where it owns something: node labels, "SOURCE TYPE TARGET", and the ties' properties.
        columns: The attributes of a table of nodes.
        companions: The keys of the layers and relations that a table of nodes came with, and goes with.
        inputs, input_fingerprints: What a result or a derived layer was computed from.
    """

    kind: Kind
    name: str
    whole: bool = True
    generation: int = 0
    study: str | None = None
    loads: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    pending: str | None = None
    appending: bool | None = None
    finish: str | None = None
    labels: list[str] = field(default_factory=list)
    ties: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    companions: list[str] = field(default_factory=list)
    type: str | None = None
    directed: bool | None = None
    series: str | None = None
    inputs: list[str] = field(default_factory=list)
    input_fingerprints: list[str] = field(default_factory=list)
    stale: bool = False
    analysis: str | None = None
    parameters: str | None = None
    seed: int | None = None
    version: str | None = None
    fingerprint: str | None = None

    @property
    def key(self) -> str:
        return key_of(self.kind, self.name)

    @property
    def owner(self) -> str:
        """The mark on all that it owns. A source's is short enough to share a record with a tie's weight."""
        return self.name if self.kind == "result" else "0" + hashlib.sha256(self.key.encode()).hexdigest()[:11]

    @property
    def label(self) -> str:
        return RUN_LABEL if self.kind == "result" else SOURCE_LABEL

    @property
    def title(self) -> str:
        return f"the {self.name}" if self.kind in ("relation", "nodes") else f'the {self.kind} "{self.name}"'

    def properties(self) -> dict[str, Any]:
        """Its node's properties; None where it has none."""
        values = {name: getattr(self, name) for name in FIELDS}
        return {name: None if value == [] else value for name, value in values.items()} | {"id": self.owner}

    def unfinished(self) -> UnfinishedWriteError:
        return UnfinishedWriteError(f"A write of {self.title} was interrupted. {self.finish}")


FIELDS = tuple(found.name for found in fields(Record))


def key_of(kind: Kind, name: str) -> str:
    return name if kind in ("relation", "nodes") else f"{kind}:{name}"


def read_catalog(connection: Connection) -> dict[str, Record]:
    """Every record by its key, in order; none in a database that supernet never wrote to."""
    rows = connection.read(
        f"""
        MATCH (root:{ROOT_LABEL} {{id: 'supernet'}})
        RETURN root.format AS format,
               COLLECT {{ MATCH (n:{SOURCE_LABEL}|{RUN_LABEL}) WHERE n.whole IS NOT NULL
                          RETURN properties(n) }} AS records
        """
    )
    if not rows:
        return {}
    check_format(rows[0]["format"])
    records = (Record(**{name: found[name] for name in FIELDS if name in found}) for found in rows[0]["records"])
    return {record.key: record for record in sorted(records, key=lambda record: record.key)}


def relation_of(path: str) -> Relation:
    """An entry of `Record.ties`."""
    source_label, type, target_label = path.split()
    return Relation(type, source_label, target_label)


def stored_relations(records: Iterable[Record]) -> list[Relation]:
    """The kinds of relationship that these records own."""
    return list(dict.fromkeys(relation_of(path) for record in records for path in record.ties))


def check_format(found: int) -> None:
    if found != FORMAT:
        raise SupernetError(
            f"This database has format {found}, and this supernet reads format {FORMAT}. Upgrade supernet."
        )
