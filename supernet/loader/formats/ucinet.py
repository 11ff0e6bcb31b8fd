"""UCINET's DL language: full and half matrices, edge lists and node lists, of one mode or two."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from supernet.loader import limits, text
from supernet.loader.files import File
from supernet.loader.options import Reading
from supernet.loader.table import Network, Row, from_rows
from supernet.model.errors import InputError, listing

_WORD = re.compile(r'"([^"]*)"|([^\s,]+)')
_LABELS = r"\b(row\s+|col(?:umn)?\s+|matrix\s+|level\s+|)labels?"
_FORMATS = "fullmatrix", "upperhalf", "lowerhalf", "edgelist1", "edgelist2", "nodelist1", "nodelist2"
_SHORT = dict(zip(("fm", "uh", "lh", "el1", "el2", "nl1", "nl2"), _FORMATS, strict=True)) | {
    "edgelist": "edgelist1",
    "nodelist": "nodelist1",
}

Lines = list[tuple[int, list[str]]]


@dataclass
class _Header:
    """What stands before DATA. Labels that it does not give are numbers from 1."""

    form: str
    rows: list[str]
    columns: list[str]
    layers: list[str]
    embedded: set[str]
    diagonal: bool
    two_mode: bool


def read(file: File, options: Reading) -> Network:
    lines = list(text.lines(file, options.get("encoding")))
    start = next((at for at, (_, line) in enumerate(lines) if re.search(r"(?i)\bdata\s*:", line)), None)
    if start is None:
        raise InputError(f'{file.name} has no line "DATA:", as a UCINET DL file has.')
    before, after = re.split(r"(?i)\bdata\s*:", lines[start][1], maxsplit=1)
    header = _header(file, "\n".join([*(line for _, line in lines[:start]), before]))
    data = [(number, _words(line)) for number, line in [(lines[start][0], after), *lines[start + 1 :]]]
    data = [(number, words) for number, words in data if words]
    ties = _lists(file, header, data) if "list" in header.form else _matrices(file, header, data)
    table = from_rows(file.name, ["source", "target", "weight", "layer"], ties)
    nodes, others = (
        from_rows(file.name, ["id"], ((1, [label]) for label in labels))
        for labels in (header.rows, header.columns if header.two_mode else [])
    )
    return Network(table, nodes, others, header.two_mode, directed="half" not in header.form)


def _header(file: File, source: str) -> _Header:
    if not re.match(r"(?i)\s*dl\b", source):
        raise InputError(f'{file.name} does not start with "DL", as a UCINET DL file does.')
    embedding = rf"(?i){_LABELS}\s+embedded\s*:?"
    embedded = {side.lower()[:3] for side in re.findall(embedding, source)}
    settings, *parts = re.split(rf"(?i){_LABELS}\s*:", re.sub(embedding, " ", source))
    labels = {}
    for side, listed in zip(parts[::2], parts[1::2], strict=True):
        listed, *later = re.split(r"(?i)(?=\b(?:format|diagonal)\s*=)", listed, maxsplit=1)
        labels[side.lower()[:3].replace("lev", "mat")] = _words(listed)
        settings += " " + "".join(later)
    found = dict(re.findall(r"\b(n|nr|nc|nm|format|diagonal)[\s=]+(\w+)", settings.lower()))
    form = _SHORT.get(found.get("format", "fm"), found.get("format"))
    if form not in _FORMATS:
        raise InputError(f'{file.name}: FORMAT "{form}" is not read. These are: {listing(_FORMATS, 7)}.')
    if "" in embedded:
        embedded |= {"row", "col"}
    named = {}
    for side, size, most in (
        ("row", found.get("nr", found.get("n", "")), limits.DECLARED_NODES),
        ("col", found.get("nc", found.get("n", "")), limits.DECLARED_NODES),
        ("mat", found.get("nm", "1"), limits.LAYERS),
    ):
        if not (size.isdecimal() and len(size) < 12 and 1 <= int(size) <= most):
            raise InputError(f'{file.name}: N, NR, NC or NM is "{size[:20]}", and should be 1 to {most:,}.')
        given = labels.get(side) or (side != "mat" and labels.get(""))
        if side == "col" and not given and "nr" not in found:
            given = labels.get("row")
        if given and (len(given) != int(size) or len(set(given)) < len(given)):
            raise InputError(f"{file.name} needs {size} different labels, and has {listing(given)}.")
        stem = f"{file.plain.stem} " if side == "mat" else ""
        numbers = (f"{stem}{number}" if size != "1" or not stem else stem for number in range(1, int(size) + 1))
        named[side] = given or ([] if side in embedded and "list" in form else list(numbers))
    rows, columns = named["row"], named["col"]
    same = set(rows) == set(columns) and ("nr" not in found or "row" in labels or "" in labels)
    two_mode = form.endswith("2") or not (same or form.endswith("1"))
    return _Header(form, rows, columns, named["mat"], embedded, found.get("diagonal") != "absent", two_mode)


def _matrices(file: File, header: _Header, data: Lines) -> Iterator[Row]:
    cells = [(line, word) for line, words in data for word in words]
    height, width, half = len(header.rows), len(header.columns), "half" in header.form
    count = (height * (height + 1) // 2 if half else height * width) - (0 if header.diagonal else height)
    count += height * ("row" in header.embedded) + width * ("col" in header.embedded)
    if len(cells) != count * len(header.layers) or (height != width and (half or not header.diagonal)):
        raise InputError(
            f"{file.name} has {len(cells):,} values after DATA, and its header calls for "
            f"{count * len(header.layers):,}, in {height:,} rows and {width:,} columns."
        )
    rest = iter(cells)
    for layer in header.layers:
        if "col" in header.embedded:
            header.columns[:] = [next(rest)[1] for _ in range(width)]
            if not header.two_mode and "row" not in header.embedded:
                header.rows[:] = header.columns
        for row in range(height):
            if "row" in header.embedded:
                header.rows[row] = next(rest)[1]
            first, last = {"upperhalf": (row, width), "lowerhalf": (0, row + 1)}.get(header.form, (0, width))
            for column in range(first, last):
                if header.diagonal or column != row:
                    line, weight = next(rest)
                    if weight.strip("0."):
                        yield line, (header.rows[row], header.columns[column], weight, layer)
    if not header.two_mode and set(header.rows) != set(header.columns):
        raise InputError(f"{file.name}: rows and columns have different labels. For two modes, give NR and NC.")


def _lists(file: File, header: _Header, data: Lines) -> Iterator[Row]:
    def label(line: int, word: str, side: str) -> str:
        labels = header.rows if side == "row" else header.columns
        if side in header.embedded:
            return word
        if not (word.isdecimal() and len(word) < 12 and 1 <= int(word) <= len(labels)):
            raise InputError(
                f'{file.name} line {line}: "{word[:30]}" should be a number from 1 to {len(labels):,}. '
                "If it is a label, add LABELS EMBEDDED to the header."
            )
        return labels[int(word) - 1]

    at = 0
    for line, words in data:
        if words in (["!"], ["|"]):
            at += 1
            continue
        is_edge = header.form.startswith("edge")
        if at >= len(header.layers) or (is_edge and len(words) not in (2, 3)):
            raise InputError(f"{file.name} line {line} should be a tie within one of the NM matrices.")
        source, weight = label(line, words[0], "row"), words[2] if is_edge and words[2:] else "1"
        for word in words[1:2] if is_edge else words[1:]:
            yield line, (source, label(line, word, "col"), weight, header.layers[at])


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)]
