"""GraphML."""

from typing import Any

from supernet.loader import graphs
from supernet.loader.files import File
from supernet.loader.markup import Element, elements
from supernet.loader.options import Reading
from supernet.loader.table import Network
from supernet.model.errors import InputError


def read(file: File, options: Reading) -> Network:
    keys: dict[str, Element] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    nodes, ties = [], []
    for element in elements(file, {"key", "node", "edge", "hyperedge"}):
        own = element.attributes
        if element.tag == "hyperedge":
            raise InputError(f"{file.name} line {element.line} has a hyperedge. Load those from a table, as groups.")
        if element.tag == "key":
            keys[own.get("id", "")] = element
            for default in element.within("default"):
                for tag in defaults.keys() & ({own.get("for")} if own.get("for", "all") != "all" else defaults):
                    defaults[tag][own.get("id", "")] = default.text
            continue
        values = _values(file, element, keys, defaults[element.tag])
        if element.tag == "node":
            nodes.append((element.line, graphs.node(own.get("id"), values)))
        else:
            default_direction = str(element.inherited("edgedefault") != "undirected")
            direction = own.get("directed", default_direction).lower()
            ends = {"source": own.get("source"), "target": own.get("target")}
            ties.append((element.line, {"directed": direction in ("true", "1")} | values | ends))
    return graphs.network(file.name, nodes, ties)


def _values(file: File, element: Element, keys: dict[str, Element], defaults: dict[str, str]) -> dict[str, Any]:
    """The element's data by attribute name. Data that holds markup, such as a drawing, is passed over."""
    given = (child for child in element.children if child.tag == "data" and not child.children)
    values = {}
    for key, text in (defaults | {data.attributes.get("key", ""): data.text for data in given}).items():
        declared = keys[key].attributes if key in keys else {}
        name = declared.get("attr.name", key)
        values[name] = graphs.typed(file.name, element.line, name, declared.get("attr.type", "string"), text)
    return values
