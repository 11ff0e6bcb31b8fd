"""multinet's .mpx files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from supernet.loader import text
from supernet.loader.files import File
from supernet.loader.formats.delimited import split
from supernet.loader.options import Reading
from supernet.loader.table import Network, Row, from_records
from supernet.model.errors import InputError

_HEADING = re.compile(
    r"#\s*(TYPE|VERSION|LAYERS|ACTORS|VERTICES|NODES|EDGES|(?:ACTOR|VERTEX|NODE|EDGE) ATTRIBUTES)"
    r"(?:\s+(multiplex|multilayer|[\d.]+))?[\s,]*",
    re.IGNORECASE,
)
_ALIASES = {"number": "count"}  # multinet's own data sets count ties under this name
_NUMBERS = {"numeric": float, "double": float, "integer": int}


def read(file: File, options: Reading) -> Network:
    """Layers are undirected unless #LAYERS says otherwise, and NA is no value, both as in multinet."""
    sections = _sections(file, options.get("encoding"))
    multilayer = any(cells[0].lower() == "multilayer" for _, cells in sections["TYPE"])
    directed = {}
    for line, cells in sections["LAYERS"]:
        words = [cell.upper() for cell in cells[1:]]
        if not {"DIRECTED", "UNDIRECTED"} & set(words):
            raise InputError(f"{file.name} line {line}: a layer is its name, then DIRECTED or UNDIRECTED.")
        if words[0] in ("DIRECTED", "UNDIRECTED") or cells[0] == cells[1]:
            directed[cells[0]] = "DIRECTED" in words
    declared = [(cells[0], cells[-1].lower()) for _, cells in sections["ACTOR ATTRIBUTES"]]
    actors = [(line, _actor(file, line, cells, declared)) for line, cells in sections["ACTORS"]]
    listed = {actor["id"] for _, actor in actors}
    vertices = {cells[0]: line for line, cells in sections["VERTICES"] + sections["NODES"]}
    actors += [(line, {"id": actor}) for actor, line in vertices.items() if actor not in listed]
    ties = _ties(file, sections, directed, multilayer)
    return Network(
        from_records(file.name, ["source", "target", "layer", "directed"], ties),
        from_records(file.name, ["id"], actors, typed=True) if actors else None,
    )


def _sections(file: File, encoding: str | None) -> dict[str, list[Row]]:
    sections: dict[str, list[Row]] = defaultdict(list)
    current = "EDGES"
    lines = [line + "\n" for _, line in text.lines(file, encoding)]
    for at, cells, unclosed in split(lines, ","):
        line = lines[at].strip()
        if heading := _HEADING.fullmatch(line):
            current = heading[1].upper()
            cells = [heading[2] or ""]
        elif unclosed or (line[:1] == "#" and len(cells) == 1 and current != "ACTORS"):
            fault = "opens a quote that never closes" if unclosed else "is no section of an .mpx file"
            raise InputError(f'{file.name} line {at + 1}: "{line[:60]}" {fault}.')
        if any(cells) and not line.startswith("--"):
            sections[current].append((at + 1, [cell.strip() for cell in cells]))
    return sections


def _actor(file: File, line: int, cells: Any, declared: list[tuple[str, str]]) -> dict[str, Any]:
    if any(cells[1 + len(declared) :]):
        raise InputError(f"{file.name} line {line} has more values than #ACTOR ATTRIBUTES declares.")
    actor = {"id": cells[0]}
    for (name, kind), cell in zip(declared, cells[1:], strict=False):
        try:
            actor[name if name != "id" else "_id"] = None if cell in ("", "NA") else _NUMBERS.get(kind, str)(cell)
        except ValueError:
            raise InputError(f'{file.name} line {line}: "{name}" is "{cell}", which is not {kind}.') from None
    return actor


def _ties(
    file: File, sections: dict[str, list[Row]], directed: dict[str, bool], multilayer: bool
) -> Iterator[tuple[int, dict[str, Any]]]:
    everywhere = [cells[0] for _, cells in sections["EDGE ATTRIBUTES"] if len(cells) == 2]
    local = defaultdict(list)
    for _, cells in sections["EDGE ATTRIBUTES"]:
        if len(cells) > 2:
            local[cells[0]].append(cells[1])
    for line, cells in sections["EDGES"]:
        if multilayer:
            if len(cells) < 4 or cells[1] != cells[3]:
                raise InputError(f"{file.name} line {line} is no tie within one layer. Remove it.")
            cells = [cells[0], *cells[2:]]
        source, target, layer = [*cells, "", ""][:3]
        names = local[layer] + everywhere
        if any(cells[3 + len(names) :]):
            raise InputError(f"{file.name} line {line} has more values than #EDGE ATTRIBUTES declares.")
        tie = {_ALIASES.get(name, name): cell for name, cell in zip(names, cells[3:], strict=False) if cell != "NA"}
        ends = {"source": source, "target": target, "layer": layer, "directed": directed.get(layer, False)}
        yield line, tie | ends
