"""Matrices, as the table of their filled cells."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supernet.loader.columns import is_number, usual
from supernet.loader.options import Pairs
from supernet.loader.table import Chunk, Network, Table, flags, from_arrays, texts_of
from supernet.model.errors import InputError, listing
from supernet.model.graph import Relation

_MARKS = {"x": "1", "true": "1", "yes": "1", "false": "0", "no": "0", ".": "0", "-": "0"}
_GAPS = "na", "nan"


def is_matrix(table: Table, options: Pairs, relation: Relation | None) -> bool:
    """Whether the table is a matrix: by its labels, or for a relation by its cells of 0 and 1."""
    if options.get("matrix") is not None:
        return bool(options["matrix"])
    if not table.sample or options.get("source") or options.get("target"):
        return False
    if not table.header:
        square = len(table.sample) == len(table.names) > 2
        return square and all(cell in ("0", "1") for row in table.sample for cell in row)
    if usual(table, "target") is not None and usual(table, "source") is not None:
        return False
    if relation is None:
        labels = [label.casefold() for label in table.values(0)]
        return 2 * len(set(labels) & {name.casefold() for name in table.names[1:]}) >= max(len(labels), 2)
    cells = [cell.lower() for row in table.sample for cell in row[1:] if cell]
    if 10 * sum(is_number(cell) or cell in _MARKS or cell in _GAPS for cell in cells) < 8 * len(cells):
        return False
    if len(table.names) < 3 or any(usual(table, role) for role in (relation.target_label, "target", "weight")):
        return False
    indexed_pairs = usual(table, relation.source_label)
    return (not table.names[0] and not indexed_pairs) or set(cells) <= {"0", "1", *_MARKS, *_GAPS}


def network(table: Table, options: Pairs, two_mode: bool) -> Network:
    """The cells that are neither empty nor 0. Rows and columns without labels are numbered from 1."""
    chunks = list(_thinned(table, options, two_mode))
    rows = [label for _, labels in chunks for label in labels]
    columns = _column_labels(table)
    for axis, labels in (("row", rows), ("column", columns)):
        if twice := [label for label, count in Counter(labels).items() if count > 1 and label]:
            raise InputError(f'{table.file}: the matrix has the {axis} "{twice[0]}" more than once.')
    if not two_mode and set(rows) != set(columns):
        alone = [f'"{label}"' for label in sorted(set(rows) ^ set(columns))]
        raise InputError(
            f"{table.file}: a layer's matrix has the same labels on rows and columns, but only one side has "
            f"{listing(alone)}. Fix the labels, or load a "
            "two-mode matrix as interests or groups."
        )
    notes = [note for note in table.notes if not note.startswith("The first row")]
    notes.append(f"Read as a matrix of {len(rows):,} rows and {len(columns):,} columns.")
    ties = replace(
        table,
        names=["source", "target", "weight"],
        chunks=[chunk for chunk, _ in chunks],
        sample=[],
        header=True,
        typed=False,
        notes=notes,
    )
    nodes, others = (
        from_arrays(table.file, {"id": pa.array([label for label in labels if label], pa.string())})
        for labels in (rows, columns)
    )
    return Network(ties, nodes, others if two_mode else None, two_mode)


def _first_column(table: Table) -> int:
    """1 if the rows start with their labels, else 0."""
    labels = table.values(0)
    if not table.header:
        return int(not all(map(is_number, labels)))
    if table.names[0] and table.names[0] not in labels and all(map(is_number, labels)):
        return int(len(set(labels)) == len(labels) and not (len(labels) == len(table.names) and "0" in labels))
    return 1


def _column_labels(table: Table) -> list[str]:
    names = table.names[_first_column(table) :]
    return names if table.header else [str(number) for number in range(1, len(names) + 1)]


def _thinned(table: Table, options: Pairs, two_mode: bool) -> Iterator[tuple[Chunk, list[str]]]:
    """Each chunk's filled cells, and its rows' labels."""
    first, columns, count = _first_column(table), pa.array(_column_labels(table), pa.string()), 0
    if not len(columns):
        raise InputError(f"{table.file} has one column, so it is no matrix. Check separator (--separator).")
    missing = pa.array(["0", *options.get("missing", ())])
    for chunk in table.chunks:
        for at, cause in chunk.faults.items():
            raise InputError(f"{table.file} {table.unit} {chunk.lines[at]} {cause}.")
        height = len(chunk.lines)
        cells = pa.concat_arrays([texts_of(column) for column in chunk.columns[first:]])
        blank = np.logical_and.reduce(flags(cells.is_null()).reshape(len(columns), height))
        if first:
            labels = texts_of(chunk.columns[0])
            blank &= flags(labels.is_null())
        else:
            labels = pa.array(count + np.cumsum(~blank)).cast(pa.string())
            if table.header and not two_mode:
                labels = columns.take(np.clip(count + np.cumsum(~blank) - 1, 0, len(columns) - 1))
        count += int((~blank).sum())
        if table.typed:
            cells = cells.fill_null("NaN")
        column, row = np.divmod(
            np.flatnonzero(flags(pc.invert(pc.is_in(cells, missing))) & flags(cells.is_valid())), max(height, 1)
        )
        sources, targets, values = labels.take(row), columns.take(column), cells.take(column * height + row)
        lowered = pc.utf8_lower(values)
        marks = pa.array(_MARKS.values()).take(pc.index_in(lowered, pa.array(list(_MARKS))))
        values = pc.coalesce(marks, values)
        empty = flags(pc.match_substring_regex(values, r"^(0+[.,]?0*|[.,]0+)([eE][+-]?\d+)?$")) | blank[row]
        if not two_mode:
            empty |= flags(pc.and_(pc.equal(sources, targets), pc.is_in(lowered, pa.array(_GAPS))))
        arrays = [array.filter(~empty) for array in (sources, targets, values)]
        yield Chunk(arrays, chunk.lines[row][~empty]), labels.filter(~blank).fill_null("").to_pylist()
