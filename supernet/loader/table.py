"""What every format's reader returns: tables of unchecked cells, in chunks."""

import datetime
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supernet.loader import limits
from supernet.model.errors import InputError

SAMPLE = 200
CHUNK = 100_000

Row = tuple[int, Sequence[Any]]
"""A row's line number and its cells."""


@dataclass(frozen=True)
class Chunk:
    """Some rows: an array for each column, each row's line, and by position why a row is malformed."""

    columns: list[pa.Array]
    lines: np.ndarray
    faults: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    """Rows under column names. Its chunks may be readable only once.

    Attributes:
        sample: The first rows as text, from which the columns' roles are told.
        header: Whether the source named the columns; if not they are "column 1" and so on.
        unit: What the chunks' `lines` count, for messages.
        separator: The character between cells, if it was delimited text.
        comments: The comment lines above it.
        typed: Whether a column of text is known to be text, and not numbers written out.
    """

    file: str
    names: list[str]
    chunks: Iterable[Chunk]
    sample: list[list[str]]
    header: bool = True
    unit: str = "line"
    separator: str | None = None
    comments: Sequence[str] = ()
    typed: bool = False
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_size(self.file, len(self.names))

    def values(self, column: int) -> list[str]:
        """The filled cells of one column in the sample."""
        return [row[column] for row in self.sample if row[column]]


@dataclass(frozen=True)
class Network:
    """What a network format holds.

    Attributes:
        ties: Columns source and target, and perhaps weight, layer, directed, time and others.
        nodes: Column id, and perhaps name and attributes.
        others: Likewise, the nodes of the second mode, which are the ties' targets.
        directed: The direction of ties that state none.
        name: What to call its layer, if not by the file's stem.
    """

    ties: Table
    nodes: Table | None = None
    others: Table | None = None
    two_mode: bool = False
    directed: bool = True
    name: str | None = None
    notes: Sequence[str] = ()


def from_arrays(file: str, columns: Mapping[str, pa.Array], lines: np.ndarray | None = None, **how: Any) -> Table:
    arrays = list(columns.values())
    chunk = Chunk(arrays, np.arange(1, len(arrays[0]) + 1) if lines is None else lines)
    return Table(file, list(columns), [chunk], sample_of(chunk), **how)


def from_rows(file: str, names: Sequence[str], rows: Iterable[Row], **how: Any) -> Table:
    chunks = [chunk_of(file, batch, len(names)) for batch in batches(rows)]
    return Table(file, list(names), chunks, sample_of(chunks[0]) if chunks else [], **how)


def from_records(
    file: str, names: Sequence[str], records: Iterable[tuple[int, Mapping[str, Any]]], **how: Any
) -> Table:
    """A table of the named columns, and of any other that a record has."""
    known, parts = dict.fromkeys(names), []
    for batch in batches(records):
        known.update(dict.fromkeys(key for _, record in batch for key in record))
        check_size(file, len(known), len(batch))
        columns = [array_of([record.get(name) for _, record in batch]) for name in known]
        parts.append((columns, np.array([line for line, _ in batch])))
    chunks = [Chunk(columns + [pa.nulls(len(lines))] * (len(known) - len(columns)), lines) for columns, lines in parts]
    return Table(file, list(known), chunks, sample_of(chunks[0]) if chunks else [], **how)


def chunk_of(file: str, rows: Sequence[Row], width: int, faults: Mapping[int, str] | None = None) -> Chunk:
    """Rows as a chunk. A short row ends in empty cells, and a long one is malformed."""
    check_size(file, width, len(rows))
    faults, cells = dict(faults or {}), [row for _, row in rows]
    for position, row in enumerate(cells):
        if len(row) > width and any(as_text(cell) for cell in row[width:]):
            faults.setdefault(position, f"has {len(row):,} cells, and the table has {width:,} columns")
            cells[position] = [*row[: width - 1], ", ".join(map(as_text, row[width - 1 :]))]
    columns = [array_of(column) for column in islice(zip_longest(*cells), width)]
    columns += [pa.nulls(len(rows))] * (width - len(columns))
    return Chunk(columns, np.array([line for line, _ in rows], dtype=np.int64), faults)


def array_of(values: Sequence[Any]) -> pa.Array:
    """The values in their own type, or as text if they have several."""
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        if any(isinstance(value, list) for value in values):
            lists = (value if isinstance(value, list) else [value] for value in values)
            return pa.array([[as_text(item) for item in items] for items in lists], pa.list_(pa.string()))
        return pa.array([as_text(value) for value in values], pa.string())


def decoded(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One plain array: not chunked, not categorical, and text in place of types such as pandas's periods."""
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    array = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
    if isinstance(array.type, pa.BaseExtensionType):
        return decoded(pa.array(array.to_pandas().astype("str")))
    return array


def as_text(value: Any) -> str:
    """A cell as a person would type it.

    >>> as_text(7.0), as_text(None), as_text(datetime.date(2016, 2, 1))
    ('7', '', '2016-02-01')
    """
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if value is None else str(value).strip().encode(errors="backslashreplace").decode()


def texts_of(array: pa.Array) -> pa.Array:
    """`as_text` of each cell, with null for an empty one."""
    kind = array.type
    if pa.types.is_integer(kind):
        return array.cast(pa.string())
    if not is_text(array):
        values = array.cast(pa.timestamp("us", kind.tz), safe=False) if pa.types.is_timestamp(kind) else array
        if pa.types.is_nested(kind):
            array = pa.array(map(as_text, array.to_pylist()), pa.string())
        elif not pa.types.is_null(kind):
            distinct = values.dictionary_encode()
            array = pa.array(map(as_text, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)
    trimmed = pc.utf8_trim_whitespace(array.cast(pa.string()))
    empty = pc.equal(pc.binary_length(trimmed), 0)
    return pc.if_else(empty, None, trimmed) if empty.true_count else trimmed


def is_text(array: pa.Array) -> bool:
    return pa.types.is_string(array.type) or pa.types.is_large_string(array.type)


def is_list(array: pa.Array) -> bool:
    return pa.types.is_list(array.type) or pa.types.is_large_list(array.type)


def flags(array: pa.Array) -> np.ndarray:
    """A boolean array for numpy, where null is false."""
    return array.fill_null(False).to_numpy(zero_copy_only=False, writable=True)


def sample_of(chunk: Chunk) -> list[list[str]]:
    columns = (texts_of(column[:SAMPLE]).fill_null("").to_pylist() for column in chunk.columns)
    return [list(row) for row in zip(*columns, strict=True)]


def numbered(width: int) -> list[str]:
    return [f"column {position}" for position in range(1, width + 1)]


def batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    rest = iter(items)
    while batch := list(islice(rest, CHUNK)):
        yield batch


def check_size(file: str, width: int, height: int = 1) -> None:
    if width > limits.COLUMNS:
        raise InputError(f"{file} has more than {limits.COLUMNS:,} columns, which is the limit.")
    if width * height > limits.CELLS:
        raise InputError(
            f"{file} has {width:,} columns, and {height:,} rows of it pass {limits.CELLS:,} cells, "
            "which is the limit. Write it with a row for each pair."
        )
