"""What is to be written, cut into parts that each have one owner."""

import hashlib
import itertools
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib import metadata
from typing import Any

import numpy as np
import pandas as pd

from supernet.model import cells
from supernet.model.allocations import members_graph
from supernet.model.dataset import NOUNS, Dataset, LayerTable
from supernet.model.errors import InputError
from supernet.model.graph import RELATIONS, Graph, Nodes, Ties
from supernet.model.ids import encode
from supernet.model.names import check_result_name
from supernet.model.origin import Origin
from supernet.model.result import Result
from supernet.store.catalog import Record

DERIVED = "derived"
"""What stands for the file of a derived layer."""


@dataclass(frozen=True, eq=False)
class Part:
    """All that one owner is to have in the database.

    A layer's relationship type depends on the other layers, so its graph is made when it is written.
    """

    record: Record
    graph: Graph
    layer: LayerTable | None = None
    origins: tuple[Origin, ...] = ()


def of_dataset(dataset: Dataset, digest: str) -> list[Part]:
    """The parts of a file whose bytes have that digest."""

    def source(kind: Any, name: str, *content: object, **details: Any) -> Record:
        return Record(
            kind=kind, name=name, loads=[f"{fingerprint(*content)}/{digest}"], files=[dataset.file], **details
        )

    parts = []
    for table in dataset.layers:
        content = table.frame, table.directed, table.explicit, dict(table.properties)
        record = source("layer", table.name, *content, directed=table.directed, series=table.properties.get("series"))
        parts.append(Part(record, Graph(), table))
    for name, frame in dataset.relations.items():
        relation = RELATIONS[name]
        ties = Ties(relation.type, relation.source_label, relation.target_label, frame)
        parts.append(Part(source("relation", name, frame), Graph(ties=(ties,))))
    if dataset.allocations is not None:
        for name, members in dataset.allocations.groupby("allocation", observed=True):
            parts.append(Part(source("allocation", str(name), members), members_graph(members)))
    companions = sorted(part.record.key for part in parts)
    came_with = f" of {', '.join(sorted(part.record.name for part in parts))}" if parts else ""
    for nodes in dataset.nodes:
        columns = sorted(set(nodes.frame.columns) - {"id"})
        record = source("nodes", NOUNS[nodes.label] + came_with, nodes.frame, companions=companions, columns=columns)
        parts.append(Part(record, Graph(nodes=(nodes,))))
    return parts


def combined(parts: Iterable[Part]) -> list[Part]:
    """One part for each owner: the ties of several files add up, and their attributes stand side by side."""
    found: dict[str, Part] = {}
    for part in parts:
        earlier = found.setdefault(part.record.key, part)
        if part.record.loads[0] not in earlier.record.loads:
            found[part.record.key] = _joined(earlier, part)
    return list(found.values())


def check_windows(layers: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
    """Refuse windows of one series that overlap without being the same, or share a name but not their times."""
    windows = {
        (found["series"], isinstance(found["start"], str), found["start"], found["end"], name)
        for name, found in layers
        if "series" in found
    }
    names = Counter(window[-1] for window in windows)
    for before, (series, dated, start, _, name) in itertools.pairwise(sorted(windows)):
        if names[name] > 1 or (before[0] == series and (before[1] != dated or before[3] > start)):
            raise InputError(
                f'The window "{name}" does not fit the other windows of "{series}". Cut all its files with the same '
                "window and since (--window, --since), name another layer (--layer), or pass --replace."
            )


def of_result(result: Result, name: str, top: int) -> Part:
    check_result_name(name)
    parameters = dict(result.parameters)
    data = list(_data(result.inputs.values()))
    record = Record(
        kind="result",
        name=name,
        analysis=result.analysis,
        parameters=json.dumps(parameters, default=str, ensure_ascii=False),
        seed=parameters["rng"] if 0 <= parameters.get("rng", -1) < 2**63 else None,
        version=metadata.version("supernet"),
        fingerprint=fingerprint(*(getattr(item, "fingerprint", None) or _content(item) for item in data)),
    )
    return Part(record, result.to_graph(name, top), origins=origins_of(data))


def origins_of(data: Iterable[Any]) -> tuple[Origin, ...]:
    """Where in the database these layers, incidences and tables came from."""
    holders = (
        item.attrs.get("origins", ()) if isinstance(item, pd.DataFrame) else getattr(item, "origins", ())
        for item in data
    )
    return tuple(dict.fromkeys(origin for origins in holders for origin in origins))


def summed(*frames: pd.DataFrame) -> pd.DataFrame:
    """Tables of ties as one, in which the weights of a pair add up."""
    ids, codes = encode(*(frame[end] for end in ("source", "target") for frame in frames))
    source, target = np.concatenate(codes[: len(frames)]), np.concatenate(codes[len(frames) :])
    weight = np.concatenate([frame.weight for frame in frames])
    return cells.to_frame(cells.merge(source, target, weight, (len(ids), len(ids))), ids, ids)


def fingerprint(*content: object) -> str:
    """A hash of tables, whatever the order of their rows, and of plain values."""
    digest = hashlib.sha256()
    for item in content:
        if isinstance(item, pd.DataFrame):
            hashable = item.astype(dict.fromkeys(item.columns[item.dtypes == "object"], "str"))
            rows = pd.util.hash_pandas_object(hashable, index=False).to_numpy()
            item = list(item.columns), len(rows), int(rows.sum()), int((rows >> np.uint64(32)).sum())
        digest.update(repr(item).encode())
    return digest.hexdigest()[:16]


def _joined(first: Part, second: Part) -> Part:
    a, b = first.record, second.record
    record = replace(a, loads=a.loads + b.loads, files=a.files + b.files, columns=sorted({*a.columns, *b.columns}))
    if first.layer and second.layer and a.directed == b.directed:
        check_windows((table.name, table.properties) for table in (first.layer, second.layer))
        return Part(record, Graph(), replace(first.layer, frame=summed(first.layer.frame, second.layer.frame)))
    if a.kind == "relation":
        ties = first.graph.ties[0]
        return Part(record, Graph(ties=(replace(ties, frame=summed(ties.frame, second.graph.ties[0].frame)),)))
    if a.kind == "nodes":
        return Part(record, Graph(nodes=first.graph.nodes + second.graph.nodes))
    cause = "one is directed and one is not" if a.kind == "layer" else "they cannot add up"
    raise InputError(f"{a.files[0]} and {b.files[0]} both hold {a.title}, but {cause}. Rename one.")


def _data(values: Iterable[Any]) -> Iterator[Any]:
    """The layers, incidences and tables among a call's inputs."""
    for value in values:
        if isinstance(value, Result):
            yield from _data(value.inputs.values())
        elif isinstance(value, list | tuple | Mapping):
            yield from _data(value.values() if isinstance(value, Mapping) else value)
        elif value is not None:
            yield value


def _content(item: Any) -> object:
    """What stands for an input that has no fingerprint of its own."""
    if isinstance(item, pd.DataFrame | pd.Series):
        return pd.DataFrame(item).reset_index(allow_duplicates=True).rename(columns=str)
    if isinstance(labels := getattr(item, "labels", None), np.ndarray):
        return hashlib.sha256(np.ascontiguousarray(labels).data).hexdigest(), item.names
    if isinstance(item, set | frozenset):
        return sorted(map(str, item))
    return [origin.fingerprint for origin in item.origins] if hasattr(item, "origins") else item


def layer_node(table: LayerTable, frame: pd.DataFrame, type: str) -> Nodes:
    """A layer's own node, with the statistics of these ties."""
    source, target, weight = frame.source.array.codes, frame.target.array.codes, frame.weight.to_numpy()
    counted = (source != target) & (weight > 0)
    tied = np.zeros(len(frame.source.cat.categories), dtype=bool)
    tied[source[counted]] = tied[target[counted]] = True
    properties = {
        "id": table.name,
        "name": table.name,
        "type": type,
        "directed": table.directed,
        "explicit": table.explicit,
        "nodes": int(tied.sum()),
        "edges": int(counted.sum()),
        "weight": float(weight.sum(where=counted)),
        "self_ties": int((source == target).sum()),
    }
    return Nodes("Layer", pd.DataFrame([properties | dict(table.properties)]))
