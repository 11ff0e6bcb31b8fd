"""CSV, TSV and space-separated text.

Arrow reads the blocks in which each line is one regular row. Python's `csv` reads the others, because it
tells the line of a ragged row and of a stray quote.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from supernet.loader import text
from supernet.loader.columns import is_number, is_usual
from supernet.loader.files import File
from supernet.loader.layout import layout, names_columns
from supernet.loader.options import Reading
from supernet.loader.table import SAMPLE, Chunk, Row, Table, check_width, chunk_of
from supernet.model.errors import InputError

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_COMMENT = re.compile(r"[#%]+(\s|$)|%%|sep=.\s*$")


def read(file: File, options: Reading, asked: Collection[str] = (), pairs: bool = True) -> Table:
    """The file's table. One of `pairs` has two columns or more."""
    blocks = text.blocks(file, options.get("encoding"))
    _, block = next(blocks, (1, ""))
    lines = text.split_lines(block[: 2**16] if block.count("\n", 0, 2**16) > 2 * SAMPLE else block)
    top = next((at for at, line in enumerate(lines) if line.strip() and not _COMMENT.match(line)), len(lines))
    comments = [line.strip().lstrip("#% ") for line in lines[:top] if line.strip()]
    separator = _separator(file.name, lines[top : top + SAMPLE], options.get("separator"), pairs)
    records = (found for found in split(lines[top:], separator) if any(map(str.strip, found[1])))
    head = [(top + at, [cell.strip() for cell in cells]) for at, cells, _ in islice(records, SAMPLE)]
    if not head:
        raise InputError(f"{file.name} has no rows.")
    rows = [cells for _, cells in head]
    check_width(file.name, max(map(len, rows)))
    if rows[0][0][:1] in ("#", "%") and all(is_usual(cell.lstrip("#%")) for cell in rows[0]):
        rows[0][0] = rows[0][0][1:]
    found = layout(rows, options.get("header"), asked)
    if comments and not found.header and options.get("header") is None:
        names = [cell.strip() for cell in cells_of(comments[-1], separator)]
        if len(names) == len(found.names) and names_columns(names, rows) and any(map(is_usual, names)):
            found = replace(found, names=names, header=True, notes=[])
    start = head[found.start][0] if found.start < len(head) else len(lines)
    body = chain([(start + 1, block[sum(map(len, lines[:start])) :])], blocks)
    notes = list(found.notes)
    chunks = _chunks(body, separator, len(found.names), notes)
    return Table(
        file.name,
        found.names,
        chunks,
        found.sample,
        header=found.header,
        separator=separator,
        comments=comments,
        notes=notes,
    )


def split(lines: list[str], separator: str) -> Iterator[tuple[int, list[str], bool]]:
    """Each row's position among the lines, its cells, and whether it opens a quote that never closes.

    Quotes that do not enclose a whole cell are part of its text. A comment has no cells.
    """
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    at = 0
    while at < len(lines):
        first = at
        rest = ("" if _is_comment(lines[n], separator) else lines[n] for n in range(first, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield at, cells, False
                at = first + reader.line_num
        except csv.Error:
            cells = _loose_cells(lines[at], separator)
            yield at, cells, any(cell[:1] == '"' and cell.count('"') % 2 == 1 for cell in cells)
            at += 1


def cells_of(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    return next(split([line], separator), (0, [], False))[1]


def _loose_cells(line: str, separator: str) -> list[str]:
    mark = re.escape(separator)
    cell = rf' *+(?:"((?:[^"]|"")*+)" *?|([^{mark}]*+))(?:{mark}|$)'
    found = [quoted.replace('""', '"') or bare for quoted, bare in re.findall(cell, line.rstrip("\r\n"))]
    return found[:-1] or found


def _is_comment(line: str, separator: str) -> bool:
    return line[:1] in "#%" and bool(_COMMENT.match(line)) and (separator == " " or separator not in line)


def _separator(name: str, lines: list[str], stated: str | None, pairs: bool) -> str:
    if stated:
        separator = _SEPARATORS.get(stated.lower(), stated)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(f'separator is "{stated}": it should be one ASCII character, "tab" or "space".')
        return separator
    lines = [line for line in lines if line.strip()]
    rows = {mark: [cells for _, cells, _ in split(lines, mark) if cells] for mark in "\t;,| "}
    for mark in "\t;,|":
        if any(sum(map(is_usual, map(str.strip, row))) >= 2 for row in rows[mark][:1]):
            return mark
    split_rows = {mark: sum(len(row) > 1 for row in found) for mark, found in rows.items()}
    best = max("\t;,|", key=split_rows.__getitem__)
    if best == ";" and split_rows[";"] == split_rows[","] > 0:
        regular = [mark for mark in ";," if len(Counter(map(len, rows[mark]))) == 1]
        if all(is_number(cell.strip()) for row in rows[";"] for cell in row[1:] if "," in cell) and not any(
            "," in row[0] for row in rows[";"]
        ):
            return ";"
        if len(regular) != 1:
            raise InputError(f'{name} has both "," and ";" in its rows. Name the separator (--separator).')
        return regular[0]
    if split_rows[best] and 2 * split_rows[best] >= len(rows[best]) * (1 if pairs else 1.5):
        return best
    spaced = len(Counter(map(len, rows[" "]))) == 1 and any(map(is_number, chain(*rows[" "])))
    if 2 * split_rows[" "] > len(rows[" "]) and (pairs or spaced):
        return " "
    return best if split_rows[best] and pairs else ","


def _chunks(
    blocks: Iterable[tuple[int, str]], separator: str, width: int, notes: list[str]
) -> Iterator[Chunk]:
    carried: list[str] = []
    comments = 0
    for (first, block), is_last in _with_last(blocks):
        chunk = None if carried else _regular(block, first, separator, width)
        if chunk is None:
            first, lines = first - len(carried), carried + text.split_lines(block)
            rows: list[Row] = []
            faults, carried = {}, []
            for at, cells, unclosed in split(lines, separator):
                if unclosed and not is_last and _ends_within_a_cell(lines[at:]):
                    carried = lines[at:]
                    break
                if unclosed:
                    faults[len(rows)] = "opens a quote that never closes"
                if cells:
                    rows.append((first + at, cells))
                comments += not cells and bool(lines[at].strip())
            chunk = chunk_of(rows, width, faults)
        yield chunk
    if comments:
        notes.append(f"Passed over {comments:,} comment lines among the rows.")


def _regular(block: str, first: int, separator: str, width: int) -> Chunk | None:
    """The block's rows, if each line is a row of this width whose quotes enclose whole cells."""
    if any(mark in block and re.search(rf"(^|[\r\n]){mark}", block) for mark in "#%"):
        return None
    if separator == " " and (block[:1] == " " or any(gap in block for gap in ("  ", "\t", "\n ", "\r "))):
        return None
    if '"' in block:
        mark = f"\\x{ord(separator):02x}"
        cell = rf'("([^"\r\n]|"")*"|[^"\r\n{mark}]*)'
        if not pc.match_substring_regex(block, rf"^({cell}[\r\n{mark}])*{cell}$").as_py():
            return None
    names = [str(column) for column in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**26),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return Chunk([column.combine_chunks() for column in table.columns], first + np.arange(len(table)))


def _ends_within_a_cell(lines: list[str]) -> bool:
    return len(lines) < csv.field_size_limit() and sum(map(len, lines)) < 2 * csv.field_size_limit()


def _with_last(blocks: Iterable[tuple[int, str]]) -> Iterator[tuple[tuple[int, str], bool]]:
    rest = iter(blocks)
    block = next(rest)
    for following in rest:
        yield block, False
        block = following
    yield block, True
