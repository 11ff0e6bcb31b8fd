"""Pajek's .net and .paj files: several networks, relations, partitions and vectors."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from supernet.loader import limits, text
from supernet.loader.files import File
from supernet.loader.options import Reading
from supernet.loader.table import Network, Row, from_records, from_rows
from supernet.model.errors import InputError

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_TIES = "arcs", "edges", "arcslist", "edgeslist", "matrix"
_VALUES = "partition", "vector"
_UNUSED = "permutation", "cluster", "hierarchy"


@dataclass
class _Section:
    line: int
    keyword: str
    rest: str
    rows: list[tuple[int, list[str]]] = field(default_factory=list)


@dataclass
class _Vertices:
    """One network's vertices. The first `first_mode` of them are one mode, if it has two."""

    name: str
    line: int
    ids: list[str]
    first_mode: int
    attributes: dict[str, list[str]]


def read(file: File, options: Reading) -> Network:
    """A vertex's id is its label or, where labels are missing or repeat, its number."""
    networks: list[_Vertices] = []
    ties: list[Row] = []
    notes: list[str] = []
    relations: dict[str, str] = {}
    previous = _Section(0, "", "")
    sections = _sections(file, options.get("encoding"))
    several = sum(section.keyword == "network" for section in sections) > 1
    for section in sections:
        if section.keyword == "vertices" and previous.keyword in _VALUES:
            _add_attribute(file, previous, section, networks)
        elif section.keyword == "vertices" and previous.keyword not in _UNUSED:
            name = previous.rest if several and previous.keyword == "network" else file.plain.stem
            networks.append(_vertices(file, section, name, networks, notes))
            relations = {}
        elif section.keyword in _TIES and networks:
            ties += _ties(file, section, networks[-1], relations)
        elif section.keyword not in ("network", "vertices", *_VALUES, *_UNUSED):
            cause = "comes before *Vertices" if section.keyword in _TIES else "is no section of a Pajek file"
            raise _error(file, section.line, f"*{section.keyword[:30]} {cause}")
        previous = section
    modes = {bool(vertices.first_mode) for vertices in networks}
    if len(modes) != 1:
        raise InputError(f"{file.name} should hold *Vertices, and not both one-mode and two-mode networks.")
    nodes, others = (from_records(file.name, ["id"], _nodes(networks, second)) for second in (False, True))
    table = from_rows(file.name, ["source", "target", "weight", "layer", "directed"], ties)
    return Network(table, nodes, others, two_mode=modes.pop(), notes=notes)


def _sections(file: File, encoding: str | None) -> list[_Section]:
    sections: list[_Section] = []
    for line, content in text.lines(file, encoding):
        if heading := re.fullmatch(r"\*\s*([A-Za-z]*)\s*(.*)", content):
            sections.append(_Section(line, heading[1].lower(), heading[2]))
        elif content and content[0] not in "%#":
            if not sections:
                raise _error(file, line, "a Pajek file starts with *Vertices or *Network")
            sections[-1].rows.append((line, _words(content)))
    return sections


def _vertices(file: File, section: _Section, name: str, earlier: list[_Vertices], notes: list[str]) -> _Vertices:
    size, first_mode = [*section.rest.split(), "0", "0"][:2]
    room = max(len(section.rows), limits.DECLARED_NODES - sum(len(vertices.ids) for vertices in earlier))
    numbers = list(map(str, range(1, _number(file, section.line, size, room, "a count of vertices") + 1)))
    labels = numbers.copy()
    for line, words in section.rows:
        at = _number(file, line, words[0], len(labels)) - 1
        labels[at] = "".join(words[1:2]).strip() or numbers[at]
    ids, attributes = labels, {}
    split = 0 if first_mode == "0" else _number(file, section.line, first_mode, len(ids), "a count of vertices")
    if len(set(labels[:split])) + len(set(labels[split:])) < len(labels):
        ids, attributes = numbers, {"name": labels}
        notes.append("Some vertices share a label, so their numbers are the ids and their labels the names.")
    only_numbered = all(label.removeprefix("v") == number for label, number in zip(ids, numbers, strict=True))
    if only_numbered and earlier and len(earlier[0].ids) != len(ids):
        ids = [f"{name} {label}" for label in ids]
        notes.append(f'Network "{name}" numbers other vertices than the first, so its ids are like "{ids[0]}".')
    return _Vertices(name, section.line, ids, split, attributes)


def _ties(file: File, section: _Section, vertices: _Vertices, relations: dict[str, str]) -> Iterator[Row]:
    layer, ids, split = vertices.name, vertices.ids, vertices.first_mode
    if named := re.match(r":\s*(\d+)\s*(.*)", section.rest):
        if named[2]:
            relations[named[1]] = named[2].strip('"')
        layer = relations.get(named[1], f"{vertices.name} {named[1]}")
    directed = not section.keyword.startswith("edges")
    if section.keyword == "matrix":
        cells = [(line, word) for line, words in section.rows for word in words]
        height, width = split or len(ids), len(ids) - split
        if len(cells) != height * width:
            raise _error(file, section.line, f"the matrix has {len(cells):,} cells, and needs {height * width:,}")
        for at, (line, weight) in enumerate(cells):
            if weight.strip("0."):
                yield line, (ids[at // width], ids[split + at % width], weight, layer, True)
        return
    for line, words in section.rows:
        own = layer
        if words[0].endswith(":"):
            own, words = relations.get(words[0][:-1], f"{vertices.name} {words[0][:-1]}"), words[1:]
        is_list = section.keyword.endswith("list")
        if len(words) < 2 - is_list:
            raise _error(file, line, "a tie needs two vertices")
        ends = [_number(file, line, word, len(ids)) - 1 for word in (words if is_list else words[:2])]
        drawing = is_list or len(words) < 3 or (len(words) > 3 and words[2].isalpha())
        for end in ends[1:]:
            source, target = sorted((ends[0], end)) if split else (ends[0], end)
            if split and not source < split <= target:
                raise _error(file, line, "a tie of a two-mode network joins one vertex of each mode")
            yield line, (ids[source], ids[target], "1" if drawing else words[2], own, directed)


def _add_attribute(file: File, heading: _Section, values: _Section, networks: list[_Vertices]) -> None:
    """Give a partition or a vector to the latest network of its size."""
    fitting = [vertices for vertices in networks if len(vertices.ids) == len(values.rows)]
    if not fitting:
        raise _error(file, heading.line, f"no network above has {len(values.rows):,} vertices, as this has values")
    fitting[-1].attributes[heading.rest or heading.keyword] = [words[0] for _, words in values.rows]


def _nodes(networks: list[_Vertices], second: bool) -> Iterator[tuple[int, dict[str, Any]]]:
    found: dict[str, tuple[int, dict[str, Any]]] = {}
    for vertices in networks:
        split = vertices.first_mode or len(vertices.ids)
        for at in range(split, len(vertices.ids)) if second else range(split):
            _, record = found.setdefault(vertices.ids[at], (vertices.line, {}))
            record.update({name: values[at] for name, values in vertices.attributes.items()}, id=vertices.ids[at])
    return iter(found.values())


def _number(file: File, line: int, word: str, most: int, what: str = "a vertex's number") -> int:
    if not (word.isdecimal() and len(word) < 12 and 1 <= int(word) <= most):
        raise _error(file, line, f'"{word[:30]}" should be {what}, from 1 to {most:,}')
    return int(word)


def _words(content: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(content)]


def _error(file: File, line: int, cause: str) -> InputError:
    return InputError(f"{file.name} line {line}: {cause}.")
