"""A supernetwork in Neo4j: load it, project it, write results back, query it."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd

from supernet.model.allocations import Allocations
from supernet.model.dataset import LayerTable
from supernet.model.errors import InputError, listing, unknown
from supernet.model.graph import RELATIONS, TOP, Graph
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.options import Count, check
from supernet.model.outline import Outline
from supernet.model.result import Result
from supernet.model.supernetwork import Supernetwork
from supernet.store import exporting, outlining, parts, projection, querying, schema, writing
from supernet.store.catalog import Record, key_of, read_catalog
from supernet.store.connection import Connection
from supernet.store.lease import BATCH
from supernet.store.location import locate
from supernet.store.server import LocalServer

if TYPE_CHECKING:
    from supernet.store.loads import Loads

PROFILE_RELATIONS = ("actions", "action-interests", "interests", "hobbies")


def connect(
    target: str | os.PathLike[str] | None = None,
    *,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    batch_size: int = BATCH,
) -> "Database":
    """Open a database: a folder, whose private server is started if need be, or a bolt:// or neo4j:// URI.

    Args:
        target: By default SUPERNET_DB, NEO4J_URI, or else the folder `supernet-db`.
        username, password, database: For a URI. By default NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.
        batch_size: The most relationships in one transaction.
    """
    batch, place = check("batch_size", batch_size, Count), locate(target)
    if isinstance(place, Path):
        return Database(Connection.local(LocalServer(place)), batch)
    return Database(Connection.remote(place, username, password, database), batch)


class Database:
    """An open database. Closing it ends the connection; a local server stays up."""

    def __init__(self, connection: Connection, batch: int = BATCH) -> None:
        self._connection, self._batch = connection, batch

    @cached_property
    def load(self) -> "Loads":
        """`db.load.edges(...)`, `db.load.interests(...)` and the other ways in."""
        from supernet.store.loads import Loads

        return Loads(self._connection, self._batch)

    def layer(self, name: str) -> Layer:
        """One layer as it is now, with the ties that an analyst added in Cypher."""
        return self.layers([name])[0]

    def layers(self, names: str | Iterable[str] | None = None) -> list[Layer]:
        """The named layers, or all of them. The name of a log that was cut into windows means all its windows."""
        wanted = None if names is None else [names] if isinstance(names, str) else list(names)

        def needs(record: Record) -> bool:
            return record.kind == "layer" and (wanted is None or record.name in wanted or record.series in wanted)

        def read(catalog: projection.Catalog) -> list[Layer]:
            return [projection.layer(self._connection, catalog, record) for record in select_layers(catalog, wanted)]

        return projection.whole(self._connection, needs, read)

    def layer_table(self) -> pd.DataFrame:
        """A row for each layer: its size as analyses count it, and its relationship type."""

        def row(layer: Layer, record: Record) -> tuple:
            remarks = {
                f"{layer.zero_ties:,} of weight 0": layer.zero_ties,
                "a partial window": layer.properties.get("partial"),
                "its input has changed": record.stale,
            }
            sizes = layer.n_nodes, layer.n_edges, layer.weight, layer.self_ties
            note = "; ".join(text for text, holds in remarks.items() if holds)
            return layer.name, layer.directed, *sizes, record.type, layer.explicit, note

        def read(connection: Connection, catalog: projection.Catalog) -> list[tuple]:
            return [row(projection.layer(connection, catalog, found), found) for found in select_layers(catalog, None)]

        rows = self._read(lambda record: record.kind == "layer", read)
        columns = ["layer", "directed", "nodes", "edges", "weight", "self_ties", "type", "explicit", "note"]
        return pd.DataFrame(rows, columns=columns)

    def interests(self) -> Incidence:
        """Entities by their declared interests."""
        return self._relation("interests")

    def groups(self) -> Incidence:
        """Entities by their groups."""
        return self._relation("groups")

    def actions(self) -> Incidence:
        """Entities by the actions that they performed."""
        return self._relation("actions")

    def profiles(self, level: Literal["action", "interest", "hobby"] | None = None) -> Incidence:
        """Entities by their interests, declared or reached through actions; by hobbies if those are loaded."""
        return Supernetwork.from_relations(self.relations(PROFILE_RELATIONS)).profiles(level=level)

    def supernetwork(self) -> Supernetwork:
        """Actions, interests, hobbies and groups together."""
        return Supernetwork.from_relations(self.relations(RELATIONS))

    def relations(self, names: Collection[str]) -> dict[str, Incidence]:
        """The named ones of actions, action-interests, hobbies, interests and groups, empty if not loaded."""

        def read(connection: Connection, catalog: projection.Catalog) -> dict[str, Incidence]:
            return {name: projection.incidence(connection, catalog, name) for name in names}

        return self._read(lambda record: record.key in names, read)

    def attributes(self) -> pd.DataFrame:
        """The entities' names and attributes, indexed by id."""
        return self._read(projection.has_attributes, projection.attributes)

    def allocations(self, names: Iterable[str] | None = None, *, keys: Collection[str] | None = None) -> Allocations:
        """The allocations whose members are stored: all, the named ones, or those of the catalog's `keys`."""

        def needs(record: Record) -> bool:
            return projection.has_members(record) and (keys is None or record.key in keys)

        def read(connection: Connection, catalog: projection.Catalog) -> Allocations:
            return projection.allocations(connection, filter(needs, catalog.values()))

        found = self._read(needs, read)
        return found if names is None else found.select(names)

    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, /, *, write: bool = False, **more: Any
    ) -> pd.DataFrame:
        """The rows of a Cypher statement, or of a named query. It may change the graph only with `write`."""
        return querying.query(self._connection, cypher, {**(parameters or {}), **more}, write=write)

    def cypher_layer(self, cypher: str, *, name: str = "cypher", directed: bool = True, **parameters: Any) -> Layer:
        """The layer of a query that returns source, target and, if it likes, weight. It works on any graph."""
        return Layer.from_pandas(self._pairs(cypher, parameters), name=name, directed=directed)

    def cypher_incidence(
        self, cypher: str, *, name: str = "cypher", column_label: str = "Interest", **parameters: Any
    ) -> Incidence:
        """The incidence of a query that returns source (the row), target (the column) and weight."""
        return Incidence.from_pandas(self._pairs(cypher, parameters), name=name, column_label=column_label)

    def write(self, result: Result, name: str | None = None, *, top: int = TOP, study: str | None = None) -> list[str]:
        """Write a result into the graph, in place of the earlier one of that name. Return notes on it.

        Args:
            name: By default the analysis's own.
            top: How many clusters or allocations get their members.
        """
        if not isinstance(result, Result):
            raise InputError(f"Only results are written back. Store a {type(result).__name__} with db.load.")
        part = parts.of_result(result, name or result.analysis.replace("_", "-"), check("top", top, Count))
        return writing.write(self._connection, [part], mode="replace", study=study, batch=self._batch)[1]

    def results(self) -> pd.DataFrame:
        """The results that were written back. Each is checked against its input, and marked if that changed."""
        catalog = self.catalog()
        inputs = {key for record in catalog.values() if not record.stale for key in record.inputs}
        now = self._read(
            lambda record: record.key in inputs,
            lambda connection, catalog: {key: projection.fingerprint(connection, catalog, key) for key in inputs},
        )
        changed = [
            record
            for record in catalog.values()
            if not record.stale and [now[key] for key in record.inputs] != record.input_fingerprints
        ]
        if changed:
            writing.mark_stale(self._connection, changed)
        rows = [
            (record.name, record.analysis, _state(record), record.inputs, record.parameters, record.study)
            for record in self.catalog().values()
            if record.kind == "result"
        ]
        return pd.DataFrame(rows, columns=["result", "analysis", "state", "inputs", "parameters", "study"])

    def drop(self, *names: str, dry_run: bool = False) -> list[str]:
        """Remove layers, relations, node tables, allocations or results, but nothing that an analyst added.

        Where two kinds share a name, say which: "layer:NAME", "relation:NAME" or "result:NAME".
        """
        catalog = self.catalog()
        keys = [record.key for name in names for record in _named(catalog, name)]
        if not keys:
            return []
        steps, notes = writing.write(self._connection, [], drop=keys, dry_run=dry_run, batch=self._batch)
        return [f"{'Would drop' if dry_run else 'Dropped'} {step.record.title}." for step in steps] + notes

    def graph(self) -> tuple[Graph, list[LayerTable]]:
        """What was loaded and written back, as tables: the nodes and relations, and the layers."""
        return self._read(lambda record: True, exporting.read_graph)

    def catalog(self) -> dict[str, Record]:
        """The records of what was loaded and written, by key."""
        return read_catalog(self._connection)

    def outline(self) -> Outline:
        """The labels, relationship types and properties in use, as a Bloom perspective lists them."""
        return self._read(lambda record: True, outlining.read_outline)

    def index_names(self) -> None:
        """Index the nodes' names, for search in Bloom."""
        schema.create_name_indexes(self._connection)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        server = self._connection.server
        return f"<Database {server.folder if server else self._connection.uri}>"

    def _read(
        self, needs: Callable[[Record], bool], read: Callable[[Connection, projection.Catalog], projection.Read]
    ) -> projection.Read:
        return projection.whole(self._connection, needs, lambda catalog: read(self._connection, catalog))

    def _relation(self, name: str) -> Incidence:
        found = self.relations([name])[name]
        if not found.matrix.nnz:
            raise InputError(f"The database has no {name}. Load them with `supernet load {name} FILE`.")
        return found

    def _pairs(self, cypher: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
        frame = self.query(cypher, parameters)
        if not {"source", "target"} <= set(frame.columns):
            raise InputError(f"The query returns {listing(frame.columns)}. Return ids AS source and AS target.")
        for end in ("source", "target"):
            if frame[end].dtype == object and any(isinstance(value, dict | list) for value in frame[end]):
                raise InputError(f"The query's {end} is a node or a list. Return its id, as in a.id AS {end}.")
        return frame.fillna({"weight": 1})


def select_layers(catalog: projection.Catalog, names: list[str] | None) -> list[Record]:
    """The records of the layers with these names, or of a series' windows."""
    layers = [record for record in catalog.values() if record.kind == "layer"]
    if names is None:
        return layers
    found = {}
    for name in names:
        exact = catalog.get(key_of("layer", name))
        if not (named := [exact] if exact else [record for record in layers if record.series == name]):
            raise unknown("layer", name, (record.name for record in layers))
        found.update({record.key: record for record in named})
    return list(found.values())


def _named(catalog: projection.Catalog, name: str) -> list[Record]:
    records = catalog.values()
    found = [record for record in records if name in (record.name, f"{record.kind}:{record.name}")]
    if len(found) > 1:
        options = " or ".join(f'"{record.kind}:{record.name}"' for record in found)
        raise InputError(f'"{name}" names more than one thing. Say {options}.')
    if not (found := found or [record for record in records if record.series == name]):
        raise unknown("layer, relation or result", name, (record.name for record in records))
    return found


def _state(record: Record) -> str:
    return "interrupted" if not record.whole else "stale" if record.stale else "current"
