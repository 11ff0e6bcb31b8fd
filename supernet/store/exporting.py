"""What was loaded and written back, as tables for export."""

import pandas as pd

from supernet.model import cells
from supernet.model.dataset import LayerTable
from supernet.model.graph import LABELS, RELATIONS, Graph, Nodes, Relation, Ties
from supernet.store import paging, projection
from supernet.store.catalog import Record, stored_relations
from supernet.store.connection import Connection
from supernet.store.values import plain, to_frame, visible


def read_graph(connection: Connection, catalog: projection.Catalog) -> tuple[Graph, list[LayerTable]]:
    """The nodes, the relations and the written-back relationships; and the layers as they are stored."""
    nodes = []
    for label in LABELS:
        rows = [visible(node) for node in paging.read_properties(connection, label, paging.read_ids(connection, label))]
        if rows:
            columns = sorted({key for row in rows for key in row} - {"id", "name"})
            nodes.append(Nodes(label, to_frame(rows, ["id", "name", *columns])))
    others = (record for record in catalog.values() if record.kind != "layer")
    relations = dict.fromkeys([*RELATIONS.values(), *stored_relations(others)])
    ties = [found for relation in relations if len((found := _ties(connection, relation)).frame)]
    layers = [_layer(connection, record) for record in catalog.values() if record.kind == "layer"]
    return Graph(tuple(nodes), tuple(ties)), layers


def _ties(connection: Connection, relation: Relation) -> Ties:
    loaded = relation in RELATIONS.values()
    frame = paging.read_ties(connection, relation, "ties" if loaded else "tie_properties").frame()
    if not loaded:
        rows = [{"run": found.get("_owner")} | plain(visible(found)) for found in frame.properties]
        frame = pd.concat([frame[["source", "target"]], to_frame(rows)], axis=1)
    frame = frame.sort_values(["source", "target"], ignore_index=True)
    return Ties(relation.type, relation.source_label, relation.target_label, frame)


def _layer(connection: Connection, record: Record) -> LayerTable:
    stored = paging.read_ties(connection, projection.layer_relation(record))
    ids = stored.sources.ids
    source, target, weight = stored.columns.values()
    matrix = cells.merge(source, target, weight, (len(ids), len(ids)))
    frame = cells.to_frame(matrix if record.directed else cells.fold(matrix)[0], ids, ids)
    node = projection.layer_properties(connection, record)
    return LayerTable(record.name, frame, bool(record.directed), node.get("explicit"))
