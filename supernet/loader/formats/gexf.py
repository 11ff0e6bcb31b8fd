"""Gephi's GEXF."""

from supernet.loader import graphs
from supernet.loader.files import File
from supernet.loader.markup import Element, elements
from supernet.loader.options import Reading
from supernet.loader.table import Network


def read(file: File, options: Reading) -> Network:
    """Of an attribute that changes over time, the last value listed is kept."""
    declared: dict[str, dict[str, Element]] = {"node": {}, "edge": {}}
    nodes, ties = [], []
    for element in elements(file, {"attribute", "node", "edge"}):
        own = element.attributes
        if element.tag == "attribute":
            declared["edge" if element.inherited("class") == "edge" else "node"][own.get("id", "")] = element
            continue
        attributes = declared[element.tag]
        texts = {key: default.text for key, found in attributes.items() for default in found.within("default")}
        for value in element.within("attvalue"):
            texts[value.attributes.get("for", value.attributes.get("id", ""))] = value.attributes.get("value", "")
        values = {}
        for key, text in texts.items():
            about = attributes[key].attributes if key in attributes else {}
            name = about.get("title", key)
            values[name] = graphs.typed(file.name, element.line, name, about.get("type", "string"), text)
        if element.tag == "node":
            label = own.get("label", own.get("id"))
            caption = {} if label in (own.get("id"), values.get("name")) else {"label": label}
            nodes.append((element.line, graphs.node(own.get("id"), caption | values)))
        else:
            direction = own.get("type") or element.inherited("defaultedgetype")
            tie: dict[str, str] = {name: own[name] for name in ("weight", "kind", "label") if name in own}
            if time := own.get("timestamp") or own.get("start"):
                tie["time"] = time
            ends = {"source": own.get("source"), "target": own.get("target")}
            ties.append((element.line, {"directed": direction == "directed"} | tie | values | ends))
    return graphs.network(file.name, nodes, ties)
