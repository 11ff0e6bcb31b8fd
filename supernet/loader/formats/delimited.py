"""CSV, TSV and space-separated text.

Arrow reads the blocks in which each line is one regular row. Python's `csv` reads the others, because it
tells the line of a ragged row and of a stray quote.
"""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from supernet.loader import limits, text
from supernet.loader.columns import is_number, is_usual
from supernet.loader.files import File
from supernet.loader.layout import layout, names_columns
from supernet.loader.options import Reading
from supernet.loader.table import SAMPLE, Chunk, Row, Table, check_size, chunk_of
from supernet.model.errors import InputError, listing

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_COMMENT = re.compile(r"[#%]+(\s|$)|%%|sep=.\s*$")


def read(file: File, options: Reading, asked: Collection[str] = (), pairs: bool = True) -> Table:
    """The file's table. One of `pairs` has two columns or more."""
    blocks = text.blocks(file, options.get("encoding"))
    _, block = next(blocks, (1, ""))
    lines = text.split_lines(block[: 2**16] if block.count("\n", 0, 2**16) > 2 * SAMPLE else block)
    top = next((at for at, line in enumerate(lines) if line.strip() and not _COMMENT.match(line)), len(lines))
    comments = [line.strip().lstrip("#% ") for line in lines[:top] if line.strip()]
    separator = _separator(file.name, lines[top : top + SAMPLE], options, pairs)
    records = (found for found in split(lines[top:], separator) if any(map(str.strip, found[1])))
    head = [(top + at, [cell.strip() for cell in cells]) for at, cells, _ in islice(records, SAMPLE)]
    if not head:
        raise InputError(f"{file.name} has no rows.")
    rows = [cells for _, cells in head]
    check_size(file.name, max(map(len, rows)))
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
    chunks = _chunks(file.name, body, separator, len(found.names), notes)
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

    def rest(first: int) -> Iterator[str]:
        for number in range(first, len(lines)):
            yield "" if number == at and _is_comment(lines[number], separator) else lines[number]

    while at < len(lines):
        first = at
        reader = csv.reader(rest(first), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield at, cells, False
                at = first + reader.line_num
        except csv.Error:
            # The lines that a stray quote swallowed are rows. Taking each alone keeps the work linear.
            for line in lines[at : first + reader.line_num]:
                cells = [] if _is_comment(line, separator) else _loose_cells(line, separator)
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


def _separator(name: str, lines: list[str], options: Reading, pairs: bool) -> str:
    """The stated separator, one that stands between usual names, or the one that splits the most rows."""
    if stated := options.get("separator"):
        separator = _SEPARATORS.get(stated.lower(), stated)
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise InputError(f'separator is "{stated}": it should be one ASCII character, "tab" or "space".')
        return separator
    lines = [line for line in lines if line.strip()]
    marks = [mark for mark in "\t;,|" if mark != options.get("split") or mark == ","]
    rows = {mark: [cells for _, cells, _ in split(lines, mark) if cells] for mark in (*marks, " ")}
    for mark in marks:
        if any(sum(map(is_usual, map(str.strip, row))) >= 2 for row in rows[mark][:1]):
            return mark
    counts = {mark: sum(len(row) > 1 for row in found) for mark, found in rows.items()}
    regular = [mark for mark, found in rows.items() if len(set(map(len, found))) == 1]
    best = max(marks, key=counts.__getitem__)
    if best == "," and all(len(row) > 2 for row in rows[" "]) and _has_decimal_commas(rows[" "]):
        return " "
    if best == ";" and counts[";"] == counts[","] > 0 and not _has_decimal_commas(rows[";"]):
        if (";" in regular) == ("," in regular):
            raise InputError(f'{name} has both "," and ";" in its rows. Name the separator (--separator).')
        return ";" if ";" in regular else ","
    if counts[best] and counts[best] >= len(rows[best]) * (0.5 if pairs else 0.75):
        return best
    is_table = pairs or (" " in regular and any(map(is_number, chain(*rows[" "]))))
    if is_table and 2 * counts[" "] > len(rows[" "]):
        return " "
    return best if counts[best] and pairs else ","


def _has_decimal_commas(rows: list[list[str]]) -> bool:
    """Whether every comma stands in a number after the first cell."""
    cells = ((at, cell.strip()) for row in rows for at, cell in enumerate(row) if "," in cell)
    return all(at and is_number(cell) and cell[-1] != "," for at, cell in cells)


def _chunks(
    file: str, blocks: Iterable[tuple[int, str]], separator: str, width: int, notes: list[str]
) -> Iterator[Chunk]:
    carried: list[str] = []
    comments, spanning = 0, []
    for (first, block), is_last in _with_last(blocks):
        if not carried and (chunk := _regular(block, first, separator, width)):
            yield chunk
            continue
        first, lines = first - len(carried), carried + text.split_lines(block)
        to_end = np.cumsum([len(line) for line in reversed(lines)])[::-1]
        rows: list[Row] = []
        faults, carried = {}, []
        for at, cells, unclosed in split(lines, separator):
            if unclosed and not is_last and to_end[at] < 2 * csv.field_size_limit():
                carried = lines[at:]  # the quote may close in the next block
                break
            if unclosed:
                faults[len(rows)] = f"opens a quote that does not close in {csv.field_size_limit():,} characters"
            elif '"' in lines[at] and "\n" in "".join(cells):
                spanning.append(first + at)
            if cells:
                rows.append((first + at, cells))
            comments += not cells and bool(lines[at].strip())
        yield chunk_of(file, rows, width, faults)
    if comments:
        notes.append(f"Comment lines among the rows, passed over: {comments:,}.")
    if spanning:
        notes.append(f"A quoted cell runs over several lines, from line {listing(spanning, 3)}.")


def _regular(block: str, first: int, separator: str, width: int) -> Chunk | None:
    """The block's rows, if each line is a row of this width whose quotes enclose whole cells.

    Empty cells may follow, as where every line ends in the separator.
    """
    if any(mark in block and re.search(rf"(^|[\r\n]){mark}", block) for mark in "#%"):
        return None
    if separator == " " and (block[:1] == " " or any(gap in block for gap in ("  ", "\t", "\n ", "\r "))):
        return None
    if '"' in block:
        mark = f"\\x{ord(separator):02x}"
        cell = rf'("([^"\r\n]|"")*"|[^"\r\n{mark}]*)'
        if not pc.match_substring_regex(block, rf"^({cell}[\r\n{mark}])*{cell}$").as_py():
            return None
    top = re.split(r"[\r\n]", block, maxsplit=1)[0]
    padded = max(width, top.count(separator) + 1) if top.endswith(separator) else width
    names = [str(column) for column in range(min(padded, limits.COLUMNS))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**26),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if any(pc.max(pc.binary_length(column)).as_py() for column in table.columns[width:]):
        return None
    return Chunk([column.combine_chunks() for column in table.columns[:width]], first + np.arange(len(table)))


def _with_last(blocks: Iterable[tuple[int, str]]) -> Iterator[tuple[tuple[int, str], bool]]:
    rest = iter(blocks)
    block = next(rest)
    for following in rest:
        yield block, False
        block = following
    yield block, True
