"""Bringing one owner's relationships of one type from what they are to what they should be.

Only the difference is written, so running it again after an interruption finishes the work.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from supernet.model.graph import Relation
from supernet.model.ids import positions, union
from supernet.queries import quoted
from supernet.store import paging
from supernet.store.connection import Connection
from supernet.store.lease import Writer
from supernet.store.values import storable

_EACH_TIE = """
UNWIND range(0, size($references) - 1) AS i
MATCH ()-[r]->() WHERE id(r) = $references[i] AND r._owner = $owner
"""
_ANNOTATED = "any(key IN keys(r) WHERE NOT key IN $keys AND (key <> 'weight' OR r.weight <> 0))"


@dataclass(frozen=True, eq=False)
class TieChanges:
    """What to do to one owner's relationships of one type.

    Attributes:
        create, update: Rows of the wanted table; `update` has each one's `reference`.
        delete: References of those that are no longer wanted.
        retire: Those among them that an analyst annotated. They stay, with weight 0.
        keys: The properties that this owner has ever set on them.
    """

    relation: Relation
    owner: str
    create: pd.DataFrame
    update: pd.DataFrame
    delete: np.ndarray
    retire: np.ndarray
    annotated: int
    keys: list[str]

    def __bool__(self) -> bool:
        return bool(len(self.create) or len(self.update) or len(self.delete) or len(self.retire))

    @cached_property
    def ends(self) -> list[tuple[str, pd.Index]]:
        """The label and the ids of the nodes that the new ties need, at either end."""
        labels = {"source": self.relation.source_label, "target": self.relation.target_label}
        found = []
        for end, label in labels.items():
            column = self.create[end].array
            used = np.zeros(len(column.categories), dtype=bool)
            used[column.codes] = True
            found.append((label, column.categories[used]))
        return found

    def apply(self, writer: Writer, append_mark: int | None) -> None:
        """Write the changes. An append marks each tie, so that finishing it adds no weight twice."""
        name = self.relation.type
        columns = [column for column in self.create.columns if column not in ("source", "target")]
        values = [f"{quoted(column)}: $columns[{number}][i]" for number, column in enumerate(columns)]
        values += ["_owner: $owner"] + ["_append: $mark"] * (append_mark is not None)
        cleared = [f"{quoted(key)}: null" for key in self.keys if key not in columns]
        cleared += ["weight: nullIf(r.weight, 0)"] * ("weight" not in self.keys)  # it may have been retired
        retired = [f"{quoted(key)}: null" for key in (*self.keys, "_append") if key != "weight"] + ["weight: 0.0"]

        def cells(rows: pd.DataFrame) -> dict[str, Any]:
            return {"columns": [storable(rows[column]) for column in columns], "owner": self.owner, "mark": append_mark}

        def on_each(references: np.ndarray, clause: str, verb: str, rows: pd.DataFrame | None = None) -> None:
            writer.in_batches(
                f"{_EACH_TIE} {clause} RETURN count(*)",
                len(references),
                lambda span: (
                    {"references": references[span].tolist(), "owner": self.owner}
                    | ({} if rows is None else cells(rows[span]))
                ),
                f"{verb} {name}",
            )

        on_each(self.delete, "DELETE r", "Removing")
        on_each(self.retire, f"SET r += {{{', '.join(retired)}}}", "Removing")
        on_each(
            self.update.reference.to_numpy(), f"SET r += {{{', '.join(values + cleared)}}}", "Updating", self.update
        )
        order = _by_lesser_end(self.create)

        def new(span: slice) -> dict[str, Any]:
            rows = self.create.take(np.sort(order[span]))
            return _ends(rows, self.relation) | cells(rows)

        writer.in_batches(
            f"""
            WITH {_nodes(self.relation.source_label, "ids")} AS some,
                 {_nodes(self.relation.target_label, "more_ids")} AS more
            WITH COLLECT {{ UNWIND some + more AS n RETURN n }} AS nodes
            WHERE size(nodes) = size($ids) + size($more_ids)
            UNWIND range(0, size($source) - 1) AS i
            WITH i, nodes[$source[i]] AS a, nodes[$target[i]] AS b
            CREATE (a)-[:{quoted(name)} {{{", ".join(values)}}}]->(b)
            RETURN count(*)
            """,
            len(self.create),
            new,
            f"Writing {name}",
        )


def read_owned(connection: Connection, relation: Relation, owner: str) -> pd.DataFrame:
    """The owner's ties: source, target, weight and the `reference` by which each is found again."""
    return paging.read_ties(connection, relation, "owned_ties", owner=owner).frame()


def not_yet_appended(
    connection: Connection, relation: Relation, owned: pd.DataFrame, new: pd.DataFrame, mark: int
) -> pd.DataFrame:
    """The rows of an interrupted append whose weights are still to be added."""
    cypher = f"MATCH ()-[r:{quoted(relation.type)}]->() WHERE r._append = $mark RETURN collect(id(r))"
    done = owned[owned.reference.isin(connection.read(cypher, mark=mark)[0][0])]
    return new[_matches(new, done) < 0]


def compare(
    connection: Connection, relation: Relation, owner: str, owned: pd.DataFrame, wanted: pd.DataFrame, keys: list[str]
) -> TieChanges:
    """The changes that turn `owned` into `wanted`."""
    wanted = wanted.astype({"source": "category", "target": "category"}).reset_index(drop=True)
    for column in wanted.columns[wanted.dtypes == "object"]:
        storable(wanted[column])  # refuse now what could not be written later
    match = _matches(wanted, owned)
    kept = match >= 0
    references = owned.reference.to_numpy()
    update = wanted[kept].assign(reference=references[match[kept]])
    if keys in ([], ["weight"]):
        weights = update.weight.to_numpy() if "weight" in update else 1.0
        update = update[weights != owned.weight.to_numpy()[match[kept]]]
    surplus = np.ones(len(owned), dtype=bool)
    surplus[match[kept]] = False
    annotated = np.zeros(len(owned), dtype=bool)
    if surplus.any():
        cypher = (
            f"MATCH ()-[r:{quoted(relation.type)}]->() WHERE r._owner = $owner AND {_ANNOTATED} RETURN collect(id(r))"
        )
        found = connection.read(cypher, owner=owner, keys=[*keys, "_owner", "_append"])[0][0]
        annotated = surplus & np.isin(references, found)
    retire = references[annotated & (owned.weight.to_numpy() != 0)]
    create = wanted[~kept] if kept.any() else wanted
    return TieChanges(
        relation, owner, create, update, references[surplus & ~annotated], retire, int(annotated.sum()), keys
    )


def _matches(rows: pd.DataFrame, within: pd.DataFrame) -> np.ndarray:
    """For each row, the position of the same pair in `within`, or -1."""
    if within.empty:
        return np.full(len(rows), -1, dtype=np.int8)
    keys = [np.zeros(len(rows), dtype=np.int64), np.zeros(len(within), dtype=np.int64)]
    for end in ("source", "target"):
        columns = rows[end].array, within[end].array
        ids = union(column.categories for column in columns)
        for key, column in zip(keys, columns, strict=True):
            key *= len(ids)
            key += positions(column.categories, ids)[column.codes]
    order = np.argsort(keys[1], kind="stable")
    nearest = order[np.minimum(np.searchsorted(keys[1][order], keys[0]), len(order) - 1)]
    return np.where(keys[1][nearest] == keys[0], nearest, -1)


def _by_lesser_end(rows: pd.DataFrame) -> np.ndarray:
    """An order that groups ties by their end with fewer of them. A batch costs by its distinct nodes."""
    ends = [rows[end].array.codes.astype(np.int64) for end in ("source", "target")]
    degrees = [np.bincount(codes)[codes] for codes in ends]
    return np.argsort(np.where(degrees[0] <= degrees[1], ends[0], ends[1]), kind="stable")


def _ends(rows: pd.DataFrame, relation: Relation) -> dict[str, list[Any]]:
    """A batch's ends as positions among its distinct `ids` and `more_ids`, so that each node is looked up once."""
    source, target = (rows[end].array.remove_unused_categories() for end in ("source", "target"))
    if relation.source_label == relation.target_label:
        ids, more = union([source.categories, target.categories]), union([])
        targets = positions(target.categories, ids)[target.codes]
    else:
        ids, more = source.categories, target.categories
        targets = target.codes.astype(np.int64) + len(ids)
    sources = positions(source.categories, ids)[source.codes]
    return {"ids": ids.tolist(), "more_ids": more.tolist(), "source": sources.tolist(), "target": targets.tolist()}


def _nodes(label: str, parameter: str) -> str:
    """The nodes with the ids in a parameter, in its order."""
    return (
        f"COLLECT {{ UNWIND range(0, size(${parameter}) - 1) AS at "
        f"MATCH (n:{quoted(label)} {{id: ${parameter}[at]}}) RETURN n ORDER BY at }}"
    )
