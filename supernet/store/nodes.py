"""Nodes, which sources, results and analysts share.

A node that supernet made has `_owner`. Its list `_claims` says who set what, as "OWNER:PROPERTY";
"OWNER:id" means that the owner lists the node. An unclaimed property is an analyst's, and is never changed.
A node that nobody lists, ties to or has annotated is removed.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from supernet.model.errors import InputError
from supernet.model.ids import positions, union
from supernet.model.parallel import spans
from supernet.queries import quoted
from supernet.store import paging
from supernet.store.catalog import Record
from supernet.store.connection import Connection
from supernet.store.lease import Writer
from supernet.store.schema import MAX_ID_BYTES
from supernet.store.values import storable

_UNLISTED = "n._owner IS NOT NULL AND none(claim IN coalesce(n._claims, []) WHERE split(claim, ':')[1..] = ['id'])"
_UNTOUCHED = """
NOT EXISTS { (n)--() } AND size(labels(n)) = 1
AND all(key IN keys(n) WHERE key IN ['id', '_owner', '_claims'] OR (key = 'name' AND n.name = n.id)
        OR any(claim IN coalesce(n._claims, []) WHERE claim = split(claim, ':')[0] + ':' + key))
"""


class NodeChanges:
    """The changes of one write to the nodes of one label, worked out before anything is written.

    Attributes:
        new: The ids to create, by the owner that first needs them.
        kept: How many values stay as someone else set them, by owner and property.
    """

    def __init__(self, connection: Connection, label: str, owners: Mapping[str, Record]) -> None:
        self.connection, self.label, self.owners = connection, label, owners
        self.new: dict[str, pd.Index] = {}
        self.kept: Counter[tuple[str, str]] = Counter()
        self._seen = union([])
        self._before: dict[str, dict[str, Any]] = {}
        self._after: dict[str, dict[str, Any]] = {}
        self._empty = not connection.read(f"RETURN EXISTS {{ (:{quoted(label)}) }}")[0][0]

    def need(self, owner: str, ids: pd.Index) -> pd.Index:
        """Have these nodes exist, and return those that are new."""
        unseen = ids[positions(ids, self._seen) < 0]
        if not len(unseen):
            return unseen
        if (pc.max(pc.binary_length(pa.array(unseen.array))).as_py()) > MAX_ID_BYTES:
            longest = max(unseen, key=lambda text: len(text.encode()))
            raise InputError(f'The id "{longest[:40]}..." is longer than {MAX_ID_BYTES:,} bytes. Is the column right?')
        self._seen = union([self._seen, unseen])
        missing = unseen if self._empty else self._missing(unseen)
        self.new[owner] = union([self.new.get(owner, missing[:0]), missing])
        return missing

    def release(self, owner: str) -> None:
        """Give up all that the owner claimed."""
        cypher = f"""
            MATCH (n:{quoted(self.label)}) WHERE any(claim IN n._claims WHERE claim STARTS WITH $prefix)
            RETURN collect(n.id)"""
        ids = self.connection.read(cypher, prefix=f"{owner}:")[0][0]
        self._read(pd.Index(ids, dtype="str"))
        for node in (self._after[id] for id in ids):
            released = {key for claimant, key in node["_claims"] if claimant == owner}
            node["_claims"] = {claim for claim in node["_claims"] if claim[0] != owner}
            for key in released - {key for _, key in node["_claims"]} - {"id"}:
                node[key] = node["id"] if key == "name" else None

    def claim(self, record: Record, frame: pd.DataFrame, *, listing: bool, overwrite: bool) -> None:
        """Set a table's properties. Another source's different value is refused, unless `overwrite`."""
        ids = pd.Index(frame["id"], dtype="str")
        self._read(ids)
        nodes, owner = [self._after.get(id) for id in ids.tolist()], record.owner
        for key in frame.columns:
            if not key or key.startswith("_") or "\0" in key:
                raise InputError(f"{key!r} cannot be a property's name. Rename the column.")
            for node, value in zip(nodes, storable(frame[key]), strict=True):
                if node is None or value is None or (key == "id" and not listing):
                    continue
                current = node.get(key)
                others = {claim for claim in node["_claims"] if claim[1] == key} if current is not None else set()
                analysts = current is not None and not others and not (key in ("id", "name") and current == node["id"])
                if current is not None and (current != value or isinstance(current, bool) != isinstance(value, bool)):
                    sources = [self.owners[name] for name, _ in others if name != owner and name in self.owners]
                    sources = [source for source in sources if source.kind != "result"]
                    if analysts or (sources and record.kind == "result"):
                        self.kept[owner, key] += 1
                        continue
                    if sources and not overwrite:
                        raise InputError(
                            f'{self.label} "{node["id"]}" has {key} {current!r} from {sources[0].files[0]}, and '
                            f"{record.files[0]} gives {value!r}. Pass --append or --replace to take the new values."
                        )
                    node["_claims"] -= others
                elif analysts:
                    continue
                node[key] = value
                node["_claims"].add((owner, key))

    def changes(self) -> tuple[dict[str, dict[str, Any]], set[str]]:
        """The properties to set by id, and the owners whose share they change."""
        changes = {}
        owners: set[str] = set()
        for id, after in self._after.items():
            before = self._before[id]
            if changed := {key: value for key, value in after.items() if not _same(value, before.get(key))}:
                owners.update(name for name, _ in before["_claims"] ^ after["_claims"])
                owners.update(name for name, key in after["_claims"] if key in changed)
                changes[id] = changed | {"_claims": sorted(map(":".join, after["_claims"])) or None}
        return changes, owners

    def create(self, writer: Writer) -> None:
        for owner, ids in self.new.items():
            _each_id(writer, f"CREATE (:{quoted(self.label)} {{id: id, name: id, _owner: $owner}})", ids, owner=owner)

    def update(self, writer: Writer, changes: Mapping[str, Mapping[str, Any]]) -> None:
        ids, properties = list(changes), list(changes.values())
        writer.in_batches(
            f"UNWIND range(0, size($ids) - 1) AS i MATCH (n:{quoted(self.label)} {{id: $ids[i]}}) "
            "SET n += $properties[i] RETURN count(*)",
            len(ids),
            lambda span: {"ids": ids[span], "properties": properties[span]},
            f"Writing {self.label} properties",
            weight=max(map(len, properties), default=1),
        )

    def _read(self, ids: pd.Index) -> None:
        unread = ids[[id not in self._before for id in ids.tolist()]]
        new = positions(unread, union(self.new.values())) >= 0
        found: Iterable[dict[str, Any]] = paging.read_properties(self.connection, self.label, unread[~new])
        for node in (*found, *({"id": id, "name": id} for id in unread[new].tolist())):
            claims = {tuple(claim.split(":", 1)) for claim in node.get("_claims", ())}
            self._before[node["id"]] = node | {"_claims": frozenset(claims)}
            self._after[node["id"]] = node | {"_claims": claims}

    def _missing(self, ids: pd.Index) -> pd.Index:
        cypher = f"""
            UNWIND $ids AS id OPTIONAL MATCH (n:{quoted(self.label)} {{id: id}})
            WITH id WHERE n IS NULL RETURN collect(id)"""
        pages = (
            self.connection.read(cypher, ids=ids[start:stop].tolist())[0][0] for start, stop in spans(len(ids), 100_000)
        )
        return union(pd.Index(page, dtype="str") for page in pages)


def remove_unused(writer: Writer, labels: Collection[str]) -> dict[str, list[str]]:
    """Remove the nodes that nothing needs any more. Return those kept for an analyst's additions, by label."""
    kept = {}
    for label in labels:
        removable, kept[label] = writer.connection.read(
            f"""
            MATCH (n:{quoted(label)})
            WHERE {_UNLISTED} AND NOT EXISTS {{ (n)-[r]-() WHERE r._owner IS NOT NULL AND coalesce(r.weight, 1) <> 0 }}
            WITH n.id AS id, {_UNTOUCHED} AS untouched,
                 EXISTS {{ (n)-[r]-() WHERE r._owner IS NOT NULL }} AS tied
            RETURN collect(CASE WHEN untouched THEN id END), collect(CASE WHEN NOT untouched AND NOT tied THEN id END)
            """
        )[0]
        deletion = f"CALL (id) {{ MATCH (n:{quoted(label)} {{id: id}}) WHERE {_UNTOUCHED} DELETE n }}"
        _each_id(writer, deletion, pd.Index(removable, dtype="str"))
    return kept


def _each_id(writer: Writer, clause: str, ids: pd.Index, **parameters: Any) -> None:
    cypher = f"UNWIND $ids AS id {clause} RETURN count(*)"
    writer.in_batches(
        cypher, len(ids), lambda span: {"ids": ids[span].tolist(), **parameters}, "Writing nodes", weight=2
    )


def _same(a: Any, b: Any) -> bool:
    """Equal, and not only as 1, 1.0 and True are."""
    return a == b and (type(a) is type(b) or not isinstance(a, int | float))
