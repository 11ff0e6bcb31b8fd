"""Nodes and ties with typed attributes, as GraphML and GEXF list them.

networkx reads both formats, but refuses a graph with directed and undirected ties, forgets which way round
an undirected tie was listed, and names no line.
"""

from collections.abc import Callable, Iterable
from typing import Any

from supernet.loader.table import Network, from_records
from supernet.model.errors import InputError

Record = tuple[int, dict[str, Any]]

_TYPES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("int", "integer", "long", "short", "byte"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": lambda text: {"true": True, "1": True, "false": False, "0": False}[text.lower()],
}


def typed(file: str, line: int, name: str, kind: str, text: str) -> Any:
    """An attribute's text as the type that the file declares."""
    try:
        return _TYPES.get(kind.lower(), str)(text) if text else None
    except (ValueError, KeyError):
        raise InputError(f'{file} line {line}: "{name}" is "{text[:60]}", which is not {kind}.') from None


def node(id: str | None, values: dict[str, Any]) -> dict[str, Any]:
    """A node's record. An attribute "id" that differs from its id is kept under another name."""
    own = values.pop("id", id)
    return {"id": id} | values | ({} if own == id else {"_id": own})


def network(file: str, nodes: list[Record], ties: Iterable[Record]) -> Network:
    """Two-mode if the nodes have networkx's attribute "bipartite" or igraph's boolean "type"."""
    ties = list(ties)
    if not nodes and not ties:
        raise InputError(f"{file} holds no nodes or edges. Check that its format is what its extension says.")
    second = {values["id"] for _, values in nodes if values.get("bipartite") == 1 or values.get("type") is True}
    two_mode = bool(second) and all((tie["source"] in second) != (tie["target"] in second) for _, tie in ties)
    for _, tie in ties if two_mode else ():
        if tie["source"] in second:
            tie["source"], tie["target"] = tie["target"], tie["source"]
    first, others = (
        from_records(file, ["id"], (n for n in nodes if (two_mode and n[1]["id"] in second) == side), typed=True)
        for side in (False, True)
    )
    return Network(from_records(file, ["source", "target"], ties), first, others, two_mode)
