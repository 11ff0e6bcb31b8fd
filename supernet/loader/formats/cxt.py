"""Burmeister's formal contexts: objects, attributes, and rows of X and dots."""

from collections import Counter

from supernet.loader import text
from supernet.loader.files import File
from supernet.loader.options import Reading
from supernet.loader.table import Network, from_rows
from supernet.model.errors import InputError


def read(file: File, options: Reading) -> Network:
    lines = [(line, content) for line, content in text.lines(file, options.get("encoding")) if content]
    counts = [int(content) if content.isdecimal() and len(content) < 10 else -1 for _, content in lines[:4]]
    for start in (3, 4):  # the context's name may stand before the counts
        height, width = [*counts[start - 2 : start], -1, -1][:2]
        if min(height, width) >= 0 and lines[0][1] == "B" and len(lines) == start + 2 * height + width:
            break
    else:
        raise InputError(
            f'{file.name} is not a whole Burmeister context: "B", the numbers of objects and of attributes, '
            "a line for each one's name, and a row for each object."
        )
    objects, attributes = lines[start : start + height], lines[start + height : start + height + width]
    for names in (objects, attributes):
        for name, count in Counter(name for _, name in names).most_common(1):
            if count > 1:
                raise InputError(f'{file.name} lists "{name}" more than once. Rename one.')
    cells = []
    for (_, name), (line, row) in zip(objects, lines[start + height + width :], strict=True):
        if len(row) != width or row.strip("Xx."):
            raise InputError(f'{file.name} line {line}: "{row[:60]}" should be {width} marks, each X or a dot.')
        cells += [(line, (name, attributes[at][1])) for at, mark in enumerate(row) if mark != "."]
    nodes, others = (from_rows(file.name, ["id"], ((n, [name]) for n, name in s)) for s in (objects, attributes))
    return Network(from_rows(file.name, ["source", "target"], cells), nodes, others, two_mode=True)
