"""Checking a table's rows, and reporting the bad ones together."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from supernet.loader import limits
from supernet.loader.options import Reading
from supernet.loader.table import Chunk, Table, as_text, flags, texts_of
from supernet.model.errors import InputError
from supernet.model.progress import progress

_SHOWN = 10
_FIELDS = ["file", "line", "column", "value", "cause", "row"]


@dataclass
class Findings:
    """The notes and the bad rows of one load."""

    skip_bad_rows: bool
    notes: list[str] = field(default_factory=list)
    count: int = 0
    bad: list[tuple[str, int, str, str, str, str]] = field(default_factory=list)
    unit: str = "line"

    def settle(self, nothing_left: bool = False) -> pd.DataFrame | None:
        """The rejected rows if they may be skipped, and otherwise one error for all of them."""
        if not self.count:
            return None
        self.bad.sort(key=lambda found: found[:2])
        if self.skip_bad_rows and not nothing_left and self.count <= limits.REJECTED:
            return pd.DataFrame(self.bad, columns=_FIELDS)
        lines = []
        for file, line, column, value, cause, row in self.bad[:_SHOWN]:
            what = f'"{column}" is "{value[:60]}", which' if value else f'"{column}"' if column else "it"
            lines.append(f"{file} {self.unit} {line}: {what} {cause}. The row: {row[:100]}")
        if self.count > _SHOWN:
            lines.append(f"... and {self.count - _SHOWN:,} more, {self.count:,} bad rows in all.")
        advice = "Fix the row" if self.count == 1 else "Fix the rows"
        if not self.skip_bad_rows:
            advice += ", or pass skip_bad_rows (--skip-bad-rows)"
        raise InputError("\n".join([*lines, f"Nothing was loaded. {advice}."]))


class Rows:
    """A chunk while it is checked: `good` marks the rows in which nothing was found yet."""

    def __init__(self, table: Table, chunk: Chunk, findings: Findings, missing: pa.Array) -> None:
        self.table, self.chunk, self.findings = table, chunk, findings
        self.good = np.ones(len(chunk.lines), dtype=bool)
        self.rejected = 0
        self._missing = missing
        self._texts: dict[int, pa.Array] = {}

    def text(self, column: int) -> pa.Array:
        """A column as trimmed text, null where it has no value."""
        if column not in self._texts:
            texts = texts_of(self.chunk.columns[column])
            if len(self._missing):
                texts = pc.if_else(pc.is_in(texts, self._missing), None, texts)
            self._texts[column] = texts
        return self._texts[column]

    def ids(self, column: int) -> pa.Array:
        """A column of ids. Rows without one are rejected."""
        array, texts = self.chunk.columns[column], self.text(column)
        if pa.types.is_floating(array.type):
            values = np.abs(array.to_numpy(zero_copy_only=False))
            inexact = ~(values < 2.0 ** (np.finfo(values.dtype).nmant + 1)) & flags(array.is_valid())
            self.reject(inexact, column, "is a float that does not hold an id's digits; keep ids as text")
        elif pa.types.is_nested(array.type):
            self.reject(flags(array.is_valid()), column, "is not one id")
        if texts.null_count:
            self.reject(flags(texts_of(array).is_null()), column, "is empty")
            self.reject(flags(texts.is_null()), column, "stands for no value")
        return texts

    def reject(self, rows: np.ndarray, column: int | None, cause: str) -> None:
        """Record the marked rows that were good until now."""
        found = np.flatnonzero(rows & self.good)
        if not len(found):
            return
        findings = self.findings
        self.good[found] = False
        self.rejected += len(found)
        findings.count += len(found)
        findings.unit = self.table.unit
        if findings.skip_bad_rows and findings.count <= limits.REJECTED:
            kept = found
        else:
            kept = found[: _SHOWN if len(findings.bad) < 100 * _SHOWN else 0]
        columns = [map(as_text, array.take(kept).to_pylist()) for array in self.chunk.columns]
        name = "" if column is None else self.table.names[column] or f"column {column + 1}"
        for line, cells in zip(self.chunk.lines[kept].tolist(), zip(*columns, strict=True), strict=True):
            value = "" if column is None else cells[column]
            findings.bad.append((self.table.file, line, name, value, cause, ", ".join(cells)))

    def matching(self, cells: list[str] | list[None]) -> np.ndarray:
        """Which rows hold exactly these cells."""
        same = self.good.copy()
        for column, cell in enumerate(cells):
            if same.any():
                texts = self.text(column) if cell else texts_of(self.chunk.columns[column])
                same &= flags(pc.equal(texts, cell) if cell else texts.is_null())
        return same


def checked(table: Table, findings: Findings, options: Reading) -> Iterator[Rows]:
    """Each chunk with its malformed rows rejected. Blank rows and repeats of the header are no rows."""
    missing = pa.array(options.get("missing", ()), pa.string())
    repeats = 0
    with progress(f"Reading {table.file}") as advance:
        for chunk in table.chunks:
            rows = Rows(table, chunk, findings, missing)
            for cause in dict.fromkeys(chunk.faults.values()):
                malformed = np.zeros_like(rows.good)
                malformed[[at for at, found in chunk.faults.items() if found == cause]] = True
                rows.reject(malformed, None, cause)
            if rows.text(0).null_count:
                rows.good &= ~rows.matching([None] * len(table.names))
            if table.header and table.separator and len(table.names) > 1:
                headers = rows.matching(table.names)
                repeats += int(headers.sum())
                rows.good &= ~headers
            yield rows
            advance(len(chunk.lines))
    findings.notes += table.notes
    if repeats:
        findings.notes.append(f"Passed over {repeats:,} rows that repeat the header.")
