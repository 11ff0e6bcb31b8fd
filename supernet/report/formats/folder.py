"""A folder of CSV or Parquet tables: edges, nodes/LABEL and relationships/TYPE."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from supernet.model.dataset import LayerTable
from supernet.model.errors import InputError
from supernet.model.graph import Graph
from supernet.report.files import WRITTEN, keep_only, listed, replacing, stems
from supernet.report.formats.content import refuse_property
from supernet.report.tables import BATCH, csv_header, csv_rows, uncoded, write_csv

_EDGES = pa.schema(
    {"source": pa.string(), "target": pa.string(), "weight": pa.float64(), "layer": pa.string(), "directed": pa.bool_()}
)


def write(folder: Path, graph: Graph, layers: Sequence[LayerTable], suffix: str) -> list[Path]:
    frames = {folder / f"{name}.{suffix}": frame for name, frame in _tables(graph).items()}
    edges = folder / f"edges.{suffix}"
    tables = {path: _arrow(frame) for path, frame in frames.items() if suffix != "csv"}  # a refusal comes first
    listing = folder / f"{WRITTEN}-{suffix}"
    for path in sorted({edges, *frames} - listed(listing)):
        if path.exists():
            raise InputError(f"{path} exists, and no export wrote it. Name another folder (--out).")
    keep_only(listing, [edges, *frames])
    if suffix == "csv":
        for path, frame in frames.items():
            write_csv(frame, path)
        with replacing(edges) as stream:
            stream.write(csv_header(_EDGES.names).encode())
            stream.writelines(csv_rows(batch).encode() for batch in _edges(layers))
    else:
        for path, table in tables.items():
            _write_parquet(path, table.schema, [table])
        _write_parquet(edges, _EDGES, (_arrow(batch).cast(_EDGES) for batch in _edges(layers)))
    return [edges, *frames]


def _tables(graph: Graph) -> dict[str, pd.DataFrame]:
    uses = Counter(ties.type for ties in graph.ties)
    types = [
        ties.type if uses[ties.type] == 1 else f"{ties.source_label}-{ties.type}-{ties.target_label}"
        for ties in graph.ties
    ]
    names = [f"nodes/{stem}" for stem in stems(nodes.label for nodes in graph.nodes)]
    names += [f"relationships/{stem}" for stem in stems(types)]
    frames = [nodes.frame for nodes in graph.nodes] + [ties.frame for ties in graph.ties]
    return dict(zip(names, frames, strict=True))


def _edges(layers: Sequence[LayerTable]) -> Iterator[pd.DataFrame]:
    for layer in layers:
        for start in range(0, len(layer.frame), BATCH):
            batch = layer.frame.iloc[start : start + BATCH][["source", "target", "weight"]]
            yield batch.assign(layer=layer.name, directed=layer.directed)


def _arrow(frame: pd.DataFrame) -> pa.Table:
    columns = {}
    for name, column in frame.items():
        try:
            columns[str(name)] = pa.array(uncoded(column), from_pandas=True)
        except (pa.ArrowException, OverflowError):
            raise refuse_property(str(name), "holds values of several types, which Parquet cannot", "csv") from None
    return pa.table(columns)


def _write_parquet(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    with replacing(path) as stream, pq.ParquetWriter(stream, schema) as writer:
        for table in tables:
            writer.write_table(table)
