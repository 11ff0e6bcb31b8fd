"""What the writers share: entities with typed properties, ties in batches, and refusals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from supernet.model.dataset import LayerTable
from supernet.model.errors import InputError
from supernet.model.graph import Graph
from supernet.model.ids import union
from supernet.report.tables import BATCH, as_texts

Escape = Callable[[pa.Array], pa.Array]

_TYPES = {
    "string": "string",
    "boolean": "boolean",
    "integer": "long",
    "floating": "double",
    "mixed-integer-float": "double",
    "date": "string",
    "datetime": "string",
    "datetime64": "string",
    "time": "string",
}


@dataclass(frozen=True)
class Property:
    """`type` is string, boolean, long or double. `texts` has a value for each entity, or null."""

    name: str
    type: str
    texts: pa.Array


@dataclass(frozen=True)
class Entities:
    ids: pa.Array
    properties: list[Property]


def entities_of(graph: Graph, layers: Sequence[LayerTable]) -> Entities:
    """Every entity that is listed or has a tie, with those of its properties that have a value."""
    frame = next((nodes.frame for nodes in graph.nodes if nodes.label == "Entity"), pd.DataFrame({"id": []}))
    listed = pd.Index(frame["id"], dtype="str")
    ends = (pd.Index(layer.frame[end].unique()) for layer in layers for end in ("source", "target"))
    ids = pa.array(union([listed, *ends]).tolist(), pa.string())
    rows = pc.index_in(ids, value_set=pa.array(listed.tolist(), pa.string()))
    properties = [
        Property(str(name), _type_of(column), as_texts(column).take(rows))
        for name, column in frame.drop(columns="id").dropna(axis="columns", how="all").items()
    ]
    return Entities(ids, properties)


def tie_batches(layer: LayerTable, escape: Escape) -> Iterator[tuple[pa.Array, pa.Array, pa.Array]]:
    """The layer's sources, targets and weights as text. Each id is escaped once."""
    ends = [layer.frame[end].astype("category").cat for end in ("source", "target")]
    coded = [(escape(as_texts(end.categories.to_series())), end.codes.to_numpy()) for end in ends]
    for start in range(0, len(layer.frame), BATCH):
        rows = slice(start, start + BATCH)
        sources, targets = (ids.take(codes[rows]) for ids, codes in coded)
        yield sources, targets, as_texts(layer.frame["weight"].iloc[rows])


def joined(*parts: pa.Array | str) -> pa.Array:
    """The parts side by side; null where one of them is."""
    return pc.binary_join_element_wise(*parts, "")


def lines(*parts: pa.Array | str) -> str:
    """A line for each row of the parts."""
    return "".join(joined(*parts, "\n").to_pylist())


def texts_of(*texts: str) -> pa.Array:
    return pa.array(texts, pa.string())


def refuse_text(pattern: str, cause: str, entities: Entities, layers: Sequence[LayerTable]) -> None:
    """Refuse the first id, name or value in which the pattern is found."""
    places = [
        ("The id", entities.ids),
        ("The layer name", texts_of(*(layer.name for layer in layers))),
        ("The property name", texts_of(*(found.name for found in entities.properties))),
        *((f'In the property "{found.name}", the value', found.texts) for found in entities.properties),
    ]
    for what, texts in places:
        if len(bad := texts.filter(pc.match_substring_regex(texts, pattern))):
            raise InputError(f"{what} {bad[0].as_py()[:80]!r} has {cause}. Export to parquet or csv.")


def refuse_property(name: str, cause: str, instead: str) -> InputError:
    return InputError(f'The property "{name}" {cause}. Export to {instead}, or leave it out with without (--without).')


def _type_of(column: pd.Series) -> str:
    kind = pd.api.types.infer_dtype(column.dropna().astype(object))
    if kind not in _TYPES:
        cause = "holds lists, or values of several types, which this format cannot"
        raise refuse_property(str(column.name), cause, "csv")
    return _TYPES[kind]
