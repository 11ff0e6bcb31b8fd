"""De Domenico's multiplex folders: NAME_multiplex.edges, NAME_layers.txt and NAME_nodes.txt."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from supernet.loader import text
from supernet.loader.files import File
from supernet.loader.formats import delimited
from supernet.loader.options import Reading
from supernet.loader.table import Chunk, Network, texts_of
from supernet.model.errors import InputError

_ENDING = "multiplex.edges"


def is_multiplex(file: File) -> bool:
    return file.plain.name.endswith(_ENDING)


def companions(file: File) -> tuple[File | None, File | None]:
    """The files of layers and of nodes."""
    stem = file.plain.name.removesuffix(_ENDING)
    return file.beside(f"{stem}layers.txt"), file.beside(f"{stem}nodes.txt")


def read(file: File, options: Reading) -> Network:
    """The format does not say whether ties are directed, so they are."""
    spaced: Reading = {"encoding": options.get("encoding"), "separator": "space"}
    table = delimited.read(file, spaced | {"header": False})
    if len(table.names) not in (3, 4):
        raise InputError(f"{file.name} should have four columns: layer, node, node and weight.")
    layers, nodes = companions(file)
    rows = [line.split(maxsplit=1) for _, line in text.lines(layers, spaced["encoding"])] if layers else []
    labels = {row[0]: row[-1] for row in rows if row}
    numbers, names = pa.array(list(labels), pa.string()), pa.array(list(labels.values()), pa.string())

    def labelled() -> Iterator[Chunk]:
        for chunk in table.chunks:
            layer = texts_of(chunk.columns[0])
            named = pc.coalesce(names.take(pc.index_in(layer, numbers)), layer)
            yield replace(chunk, columns=[named, *chunk.columns[1:]])

    columns = ["layer", "source", "target", "weight"][: len(table.names)]
    return Network(
        replace(table, names=columns, header=True, chunks=labelled()),
        delimited.read(nodes, spaced | {"header": True}, pairs=False) if nodes else None,
        name=file.plain.name.removesuffix(_ENDING).rstrip("_-") or None,
        notes=[] if layers else ["No file of layers stands beside it, so layers are named by number."],
    )
