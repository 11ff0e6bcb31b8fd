"""Labels, constraints and the names of relationship types."""

import re
from collections.abc import Collection
from contextlib import suppress

from supernet.model.errors import InputError, SupernetError, listing
from supernet.model.graph import LABELS, RELATIONS, RESULT_TYPES
from supernet.store.catalog import FORMAT, ROOT_LABEL, RUN_LABEL, SOURCE_LABEL, check_format
from supernet.store.connection import Connection, Transaction, run

ALL_LABELS = (ROOT_LABEL, SOURCE_LABEL, RUN_LABEL, *LABELS)
BUILT_IN_TYPES = frozenset(RESULT_TYPES) | {relation.type for relation in RELATIONS.values()}
MAX_ID_BYTES = 4_000

_TYPE_INDEX = "supernet_Layer_type"


def relationship_type(layer: str, taken: Collection[str | None]) -> str:
    """The type for a new layer.

    >>> relationship_type("replies to", []), relationship_type("member of", []), relationship_type("2016", [])
    ('REPLIES_TO', 'MEMBER_OF_2', 'LAYER_2016')
    """
    stem = "_".join(re.findall(r"[^\W_]+", layer.upper()))[:60]
    if not stem[:1].isalpha():
        stem = f"LAYER_{stem}".rstrip("_")
    name, number = stem, 1
    while name in taken or name in BUILT_IN_TYPES:
        number += 1
        name = f"{stem}_{number}"
    return name


def is_ours(connection: Connection) -> bool:
    """Whether supernet has written here. A database that uses its labels for something else is refused."""
    counts = ", ".join(f"EXISTS {{ (:{label}) }}" for label in ALL_LABELS)
    used = [
        label for label, found in zip(ALL_LABELS, connection.read(f"RETURN [{counts}]")[0][0], strict=True) if found
    ]
    if root := connection.read(f"MATCH (root:{ROOT_LABEL} {{id: 'supernet'}}) RETURN root.format"):
        check_format(root[0][0])
        return True
    if used:
        raise InputError(
            f"This database has nodes labelled {listing(used)} that supernet did not write, so supernet only "
            "reads it. Load into another database, such as a local one with --db."
        )
    return False


def create_root(connection: Connection) -> None:
    """Mark the database as supernet's. Two writers may get here at once."""
    if is_ours(connection):
        return
    with suppress(SupernetError):  # the other writer made the same constraint first; see the next line
        create_constraints(connection, [ROOT_LABEL])
    create_constraints(connection, [ROOT_LABEL])
    root = f"MERGE (root:{ROOT_LABEL} {{id: 'supernet'}}) ON CREATE SET root.format = $format, root.generation = 0"
    connection.write(lambda transaction: run(transaction, root, format=FORMAT))


def create_constraints(connection: Connection, labels: Collection[str] = ALL_LABELS) -> None:
    """Make `id` unique, and so indexed, under each label."""
    present = {row["name"] for row in connection.read("SHOW CONSTRAINTS YIELD name")}

    def create(transaction: Transaction) -> None:
        for label in missing:
            name = _constraint(label)
            run(transaction, f"CREATE CONSTRAINT {name} IF NOT EXISTS FOR (n:{label}) REQUIRE n.id IS UNIQUE")
        if "Layer" in missing:
            run(transaction, f"CREATE INDEX {_TYPE_INDEX} IF NOT EXISTS FOR (n:Layer) ON (n.type)")

    if missing := [label for label in labels if _constraint(label) not in present]:
        connection.write(create)


def create_name_indexes(connection: Connection) -> None:
    """Index the captions, which Bloom searches."""

    def create(transaction: Transaction) -> None:
        for label in LABELS:
            run(transaction, f"CREATE INDEX supernet_{label}_name IF NOT EXISTS FOR (n:{label}) ON (n.name)")
        labels = "|".join(LABELS)
        run(transaction, f"CREATE FULLTEXT INDEX supernet_names IF NOT EXISTS FOR (n:{labels}) ON EACH [n.name]")

    if is_ours(connection):
        connection.write(create)


def is_blank(connection: Connection) -> bool:
    """Whether the database holds nothing but supernet's own records and constraints."""
    records = " + ".join(f"COUNT {{ (:{label}) }}" for label in (ROOT_LABEL, SOURCE_LABEL))
    empty = connection.read(f"RETURN COUNT {{ () }} = {records} AND COUNT {{ ()-->() }} = 0")[0][0]
    indexes = {row["name"] for row in connection.read("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'")}
    return empty and indexes <= {_TYPE_INDEX, *map(_constraint, ALL_LABELS)}


def _constraint(label: str) -> str:
    return f"supernet_{label}_id"
