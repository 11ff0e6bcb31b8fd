"""Reading many relationships or nodes, in pages of flat lists."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from supernet.model.errors import InputError
from supernet.model.graph import Relation
from supernet.model.ids import positions, union
from supernet.model.parallel import spans
from supernet.model.progress import progress
from supernet.queries import queries, quoted
from supernet.store.connection import Connection
from supernet.store.values import plain

PAGE = 1_000_000
"""About how many values a list holds: ties' numbers; a fifth as many ids; a fiftieth as many property maps."""

_FROM_NODES = "UNWIND $nodes AS node MATCH (a) WHERE id(a) = node WITH a\n"


@dataclass(frozen=True)
class Ends:
    """Nodes by sorted id, with their names."""

    ids: pd.Index
    names: pd.Index


@dataclass(frozen=True)
class StoredTies:
    """Relationships as flat columns, in which `source` and `target` are positions among their ends' ids."""

    sources: Ends
    targets: Ends
    columns: dict[str, np.ndarray]

    def frame(self) -> pd.DataFrame:
        ends = {"source": self.sources.ids, "target": self.targets.ids}
        coded = {end: pd.Categorical.from_codes(self.columns[end], ids, validate=False) for end, ids in ends.items()}
        return pd.DataFrame(self.columns | coded, copy=False)


def read_ties(connection: Connection, relation: Relation, query: str = "ties", **parameters: Any) -> StoredTies:
    """The relationships of a type between two labels, through one of the projection queries."""
    text = _query(query, type=relation.type)
    count = connection.read(f"MATCH ()-[r:{quoted(relation.type)}]->() RETURN count(r)")[0][0]
    n_pages = math.ceil(count / (PAGE // 50 if query == "tie_properties" else PAGE))
    if n_pages <= 1:
        pages = [_arrays(connection.read(text, **parameters)[0].items(), relation)]
    else:
        nodes = np.sort(np.concatenate([node for node, _ in _node_pages(connection, relation.source_label)]))
        # Runs of neighbouring nodes are dealt out in turn: reads stay local, and pages about equal.
        page_of = np.arange(len(nodes)) // max(1, min(256, len(nodes) // n_pages // 16)) % n_pages
        dealt = np.split(nodes[np.argsort(page_of, kind="stable")], np.cumsum(np.bincount(page_of))[:-1])

        def read(sources: np.ndarray) -> dict[str, np.ndarray]:
            return _arrays(
                connection.read(_FROM_NODES + text, nodes=sources.tolist(), **parameters)[0].items(), relation
            )

        pages = []
        with ThreadPoolExecutor(2) as pool, progress(f"Reading {relation.type}", len(dealt)) as advance:
            for page in pool.map(read, dealt):
                pages.append(page)
                advance(1)
    if relation.source_label == relation.target_label:
        sources = targets = _resolve(connection, relation.source_label, pages, "source", "target")
    else:
        sources = _resolve(connection, relation.source_label, pages, "source")
        targets = _resolve(connection, relation.target_label, pages, "target")
    columns = {name: np.concatenate([page.pop(name) for page in pages]) for name in list(pages[0])}
    labelled = (columns["source"] >= 0) & (columns["target"] >= 0)
    if not labelled.all():
        columns = {name: column[labelled] for name, column in columns.items()}
    return StoredTies(sources, targets, columns)


def read_ids(connection: Connection, label: str) -> pd.Index:
    """The ids of all nodes of a label."""
    return union(pd.Index(ids, dtype="str") for _, ids in _node_pages(connection, label))


def read_properties(connection: Connection, label: str, ids: pd.Index) -> Iterator[dict[str, Any]]:
    """The properties of those of the nodes that exist."""
    with progress(f"Reading {label} nodes", len(ids)) as advance:
        for start, stop in spans(len(ids), max(1, PAGE // 50)):
            for found in connection.read(_query("node_properties", label=label), ids=ids[start:stop].tolist())[0][0]:
                yield {key: plain(value) for key, value in found.items()}
            advance(stop - start)


def _node_pages(connection: Connection, label: str) -> Iterator[tuple[np.ndarray, list[str]]]:
    after, size = "", max(1, PAGE // 5)
    while True:
        nodes, ids = connection.read(_query("node_page", label=label), after=after, size=size)[0]
        yield np.array(nodes, dtype=np.int64), ids
        if len(ids) < size:
            return
        after = ids[-1]


def _resolve(connection: Connection, label: str, pages: list[dict[str, np.ndarray]], *ends: str) -> Ends:
    """Turn the pages' internal ids into positions among sorted ids; -1 for a node of another label."""
    wanted = np.sort(pd.unique(np.concatenate([pd.unique(page[end]) for page in pages for end in ends])))
    found: tuple[list[Any], ...] = [], [], []
    for start, stop in spans(len(wanted), max(1, PAGE // 5)):
        row = connection.read(_query("ends", label=label), nodes=wanted[start:stop].tolist())[0]
        for column, values in zip(found, row, strict=True):
            column.extend(values)
    nodes, given, names = (pd.Index(found[0], dtype=np.int64), *(pd.Index(texts, dtype="str") for texts in found[1:]))
    ids = union([given])
    if len(ids) and ids[0] == "":
        raise InputError(f"A tied {label} node has no id. Find it with MATCH (n:{label}) WHERE n.id IS NULL RETURN n.")
    codes = np.append(positions(given, ids), np.int32(-1))
    for page in pages:
        for end in ends:
            page[end] = codes[nodes.get_indexer(page[end])]
    return Ends(ids, names[positions(ids, given)])


def _arrays(lists: list[tuple[str, list[Any]]], relation: Relation) -> dict[str, np.ndarray]:
    types = {"weight": np.float64, "properties": object}
    try:
        return {name: np.fromiter(values, types.get(name, np.int64), len(values)) for name, values in lists}
    except (TypeError, ValueError) as error:
        raise InputError(f"A {relation.type} relationship has a weight that is no number: {error}.") from None


def _query(name: str, **names: str) -> str:
    return queries("projection")[name].naming(**names)
