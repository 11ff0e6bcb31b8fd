"""A database's content, in the formats of other tools."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

from supernet.model.dataset import LayerTable
from supernet.model.errors import InputError, unknown
from supernet.model.graph import Graph
from supernet.report.files import Place, replacing
from supernet.report.formats import folder, markup, mpx
from supernet.report.formats.content import entities_of

Format = Literal["csv", "parquet", "graphml", "gexf", "mpx"]

_NETWORK_FORMATS = {"graphml": markup.graphml, "gexf": markup.gexf, "mpx": mpx.mpx}


def export(
    path: Place, graph: Graph, layers: Sequence[LayerTable], *, to: Format | None = None, without: Sequence[str] = ()
) -> list[Path]:
    """Write the graph for other tools, and return the files.

    CSV and Parquet fill a folder with all tables. GraphML, GEXF and .mpx are one file, with the entities,
    their properties and the layers. What a format cannot hold is refused, and nothing is written.

    Args:
        to: The format; by default the path's extension, and csv if it has none.
        without: Properties of nodes to leave out.
    """
    path = Path(path)
    chosen = (to or path.suffix[1:] or "csv").lower()
    if chosen not in get_args(Format):
        raise InputError(
            f'{path.name}: "{chosen}" is not a format to export to. '
            f"Set to (--to), or the extension, to one of {', '.join(get_args(Format))}."
        )
    graph = _without(graph, without)
    if chosen not in _NETWORK_FORMATS:
        return folder.write(path, graph, layers, chosen)
    with replacing(path) as stream:
        stream.writelines(text.encode() for text in _NETWORK_FORMATS[chosen](entities_of(graph, layers), layers))
    return [path]


def _without(graph: Graph, names: Sequence[str]) -> Graph:
    known = {name for nodes in graph.nodes for name in nodes.frame.columns} - {"id"}
    for name in names:
        if name not in known:
            raise unknown("property", name, known)
    kept = (replace(nodes, frame=nodes.frame.drop(columns=list(names), errors="ignore")) for nodes in graph.nodes)
    return replace(graph, nodes=tuple(kept))
