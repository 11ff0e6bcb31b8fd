"""Excel workbooks, by their saved values."""

import io
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from supernet.loader import limits
from supernet.loader.files import File, check_document, check_expansion, readable
from supernet.loader.layout import layout
from supernet.loader.options import Reading
from supernet.loader.table import SAMPLE, Row, Table, as_text, from_rows
from supernet.model.errors import InputError, listing, unknown

_ROWS = 2**20


def read(file: File, options: Reading, asked: Collection[str], pairs: bool) -> Table:
    """Pairs cannot be on a sheet of one column, such as a page of remarks."""
    widths = sheets(file)
    sheet = options.get("sheet")
    if sheet and sheet not in widths:
        raise unknown("sheet with rows named", sheet, widths)
    filled = [name for name, width in widths.items() if width > pairs] or list(widths)
    if not sheet and len(filled) > 1:
        raise InputError(f"{file.name} has the sheets {listing(filled, 10)}. Choose one with sheet (--sheet).")
    with _opened(file) as content:
        rows = _values(file, content, sheet or filled[0]) if filled else []
    if not rows:
        raise InputError(f"{file.name} has no rows.")
    margin = min(next(at for at, cell in enumerate(row) if cell) for _, row in rows)
    rows = [(line, row[margin:]) for line, row in rows]
    found = layout([list(row) for _, row in rows[:SAMPLE]], options.get("header"), asked)
    body = rows[found.start :]
    return from_rows(file.name, found.names, body, header=found.header, unit="row", notes=found.notes)


def sheets(file: File) -> dict[str, int]:
    """The most cells in one of its first rows, for each sheet that has any."""
    import openpyxl

    widths = {}
    with _opened(file) as content:
        for sheet in openpyxl.load_workbook(content, read_only=True).worksheets:
            sheet.reset_dimensions()
            rows = sheet.iter_rows(max_row=SAMPLE, values_only=True)
            widths[sheet.title] = max((len(row) - row.count(None) for row in rows), default=0)
    return {name: width for name, width in widths.items() if width}


@contextmanager
def _opened(file: File) -> Iterator[io.BytesIO]:
    """openpyxl has no error of its own for a damaged workbook, and warns of styles that it does not know."""
    content = io.BytesIO(file.read())
    with readable(file.name, Exception), warnings.catch_warnings(action="ignore"):
        size = sum(entry.file_size for entry in zipfile.ZipFile(content).infolist())
        check_expansion(file.path, size)
        check_document(file.name, size)
        yield content


def _values(file: File, content: io.BytesIO, sheet: str) -> list[Row]:
    """The rows that are not blank, as text. Cells without a value must not be formulas."""
    rows: list[Row] = []
    gaps: set[str] = set()
    errors: list[str] = []
    for line, cells in _rows(file, content, sheet, saved=True):
        listed = (cell for cell in cells if hasattr(cell, "coordinate"))
        gaps.update(cell.coordinate for cell in listed if cell.value is None and cell.data_type != "str")
        errors += [c.coordinate for c in cells if c.data_type == "e" and c.value != "#N/A"]
        values = [as_text(cell.value) for cell in cells]
        if any(values):
            rows.append((line, values))
    formulas = _rows(file, content, sheet, saved=False) if gaps else ()
    unsaved = [c.coordinate for _, cells in formulas for c in cells if c.data_type == "f" and c.coordinate in gaps]
    if unsaved:
        raise InputError(
            f'{file.name}, sheet "{sheet}": the formulas in {listing(unsaved, 10)} have no saved values. '
            "Open the workbook in a spreadsheet program and save it."
        )
    if errors:
        raise InputError(f'{file.name}, sheet "{sheet}": fix the errors in {listing(errors, 10)}.')
    return rows


def _rows(file: File, content: io.BytesIO, name: str, saved: bool) -> Iterator[tuple[int, Any]]:
    import openpyxl

    sheet = openpyxl.load_workbook(content, read_only=True, data_only=saved)[name]
    sheet.reset_dimensions()
    count = 0
    for line, cells in enumerate(sheet.iter_rows(), 1):
        count += len(cells)
        if line > _ROWS or count > limits.CELLS:
            raise InputError(f"{file.name} is past the limit of {_ROWS:,} rows and {limits.CELLS:,} cells a sheet.")
        yield line, cells
