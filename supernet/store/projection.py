"""The graph as layers, incidences, attributes and allocations, each read whole or not at all."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from supernet.model.allocations import Allocations
from supernet.model.errors import SupernetError
from supernet.model.graph import RELATIONS, Relation
from supernet.model.ids import positions
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.origin import Origin
from supernet.store import paging
from supernet.store.catalog import Record, read_catalog
from supernet.store.connection import Connection
from supernet.store.lease import await_writer
from supernet.store.values import to_frame

Catalog = Mapping[str, Record]
Read = TypeVar("Read")

ATTRIBUTES = "attributes"
"""The origin of the entities' attributes, whichever sources they came from."""
LAYER_PROPERTIES = ("series", "start", "end", "partial")

_ATTEMPTS = 20


def whole(connection: Connection, needs: Callable[[Record], bool], read: Callable[[Catalog], Read]) -> Read:
    """`read(catalog)`, repeated until no record that it `needs` was written meanwhile."""

    def needed(catalog: Catalog) -> list[Record]:
        return [record for record in catalog.values() if needs(record)]

    for _ in range(_ATTEMPTS):
        before = read_catalog(connection)
        if unfinished := [record for record in needed(before) if not record.whole]:
            await_writer(connection)
            if unfinished[0] in read_catalog(connection).values():
                raise unfinished[0].unfinished()
            continue
        try:
            found = read(before)
        except SupernetError:
            if needed(read_catalog(connection)) == needed(before):
                raise
        else:
            if needed(read_catalog(connection)) == needed(before):
                return found
    raise SupernetError("Other writers keep changing this data. Try again when they have finished.")


def layer_relation(record: Record) -> Relation:
    assert record.type is not None
    return Relation(record.type, "Entity", "Entity")


def layer(connection: Connection, catalog: Catalog, record: Record) -> Layer:
    stored = paging.read_ties(connection, layer_relation(record))
    ends = stored.sources
    found = Layer.from_codes(ends.ids, **stored.columns, name=record.name, directed=bool(record.directed))
    node = layer_properties(connection, record)
    return replace(
        found,
        names=ends.names[positions(found.ids, ends.ids)],
        explicit=node.get("explicit"),
        properties={key: node[key] for key in LAYER_PROPERTIES if key in node},
        origins=_origins(catalog, record.key, found.fingerprint),
    )


def layer_properties(connection: Connection, record: Record) -> dict[str, Any]:
    return next(iter(list(paging.read_properties(connection, "Layer", pd.Index([record.name])))), {})


def incidence(connection: Connection, catalog: Catalog, name: str) -> Incidence:
    """One of `RELATIONS`; empty if nothing is there."""
    relation = RELATIONS[name]
    stored = paging.read_ties(connection, relation)
    found = Incidence.from_codes(
        stored.sources.ids, stored.targets.ids, *stored.columns.values(), name=name, column_label=relation.target_label
    )
    return replace(
        found,
        row_names=stored.sources.names,
        column_names=stored.targets.names,
        row_label=relation.source_label,
        from_actions=name == "actions",
        origins=_origins(catalog, name, found.fingerprint),
    )


def has_attributes(record: Record) -> bool:
    return record.kind == "nodes" and "Entity" in record.labels


def attributes(connection: Connection, catalog: Catalog) -> pd.DataFrame:
    """Each entity's properties, loaded or an analyst's own, without those that results wrote."""
    results = {record.owner for record in catalog.values() if record.kind == "result"}
    rows = []
    for node in paging.read_properties(connection, "Entity", paging.read_ids(connection, "Entity")):
        claims = [claim.split(":", 1) for claim in node.get("_claims", ())]
        written = {key for _, key in claims} - {key for owner, key in claims if owner not in results} - {"id"}
        rows.append({key: value for key, value in node.items() if key not in written and not key.startswith("_")})
    columns = sorted({key for row in rows for key in row} - {"id", "name"})
    frame = to_frame(rows, ["id", "name", *columns]).astype({"id": "str"}).set_index("id")
    fingerprint = hashlib.sha256(frame.to_csv().encode()).hexdigest()[:16]
    frame.attrs["origins"] = (Origin(ATTRIBUTES, generation(catalog, ATTRIBUTES), fingerprint),)
    return frame


def has_members(record: Record) -> bool:
    return "Entity IN_COMMUNITY Community" in record.ties


def allocations(connection: Connection, records: Iterable[Record]) -> Allocations:
    """The allocations whose members these sources and results stored."""
    parts = []
    for record in records:
        members, owners = (
            paging.read_ties(connection, relation, "owned_ties", owner=record.owner).frame().query("weight > 0")
            for relation in (
                Relation("IN_COMMUNITY", "Entity", "Community"),
                Relation("IN_ALLOCATION", "Community", "Allocation"),
            )
        )
        owners = owners.astype({"source": "str", "target": "str"}).set_index("source").target
        labels = {
            node["id"]: node.get("label", node["id"])
            for node in paging.read_properties(connection, "Community", owners.index)
        }
        nodes = paging.read_properties(connection, "Allocation", pd.Index(owners.unique()))
        frame = pd.DataFrame(
            {
                "entity": members.source,
                "allocation": members.target.map(owners),
                "community": members.target.map(labels),
            }
        )
        mined = [node["id"] for node in nodes if node.get("mined")]
        found = Allocations.from_members(frame.dropna(), stored=True, mined=mined)
        parts.append(replace(found, origins=(Origin(record.key, record.generation, ""),)))
    return Allocations.concatenate(parts)


def generation(catalog: Catalog, key: str) -> int:
    """The number of the last write to an input; 0 if it was never loaded."""
    if key == ATTRIBUTES:
        return max((record.generation for record in catalog.values() if has_attributes(record)), default=0)
    return catalog[key].generation if key in catalog else 0


def _origins(catalog: Catalog, key: str, fingerprint: str) -> tuple[Origin, ...]:
    """Its own origin and, if it was derived, those of its inputs. No write has the generation of a stale one."""
    found = [Origin(key, generation(catalog, key), fingerprint)]
    if record := catalog.get(key):
        for source, then in zip(record.inputs, record.input_fingerprints, strict=True):
            found.append(Origin(source, -1 if record.stale else generation(catalog, source), then))
    return tuple(found)


def fingerprint(connection: Connection, catalog: Catalog, key: str) -> str | None:
    """The fingerprint that an input has now, edits in Cypher included; None if it is gone."""
    if key == ATTRIBUTES:
        return attributes(connection, catalog).attrs["origins"][0].fingerprint
    if key in RELATIONS:
        return incidence(connection, catalog, key).fingerprint
    if key not in catalog:
        return None
    return layer(connection, catalog, catalog[key]).fingerprint if catalog[key].kind == "layer" else ""
