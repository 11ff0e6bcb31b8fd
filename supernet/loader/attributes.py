"""The type of a column of attributes."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from supernet.loader.checking import Rows
from supernet.loader.numbers import AMBIGUOUS, Numbers
from supernet.loader.table import array_of, flags, is_list, is_text

_GAPS = pa.array(["na", "n/a", "#n/a", "nan", "null", "none", "-"])
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def typed(rows: Rows, column: int, decimal: str | None) -> pa.Array:
    """The column as integers, floats, booleans, lists or text. Codes such as 007 stay text."""
    array = rows.chunk.columns[column]
    texts = pc.if_else(rows.good, rows.text(column), None)
    if pa.types.is_boolean(array.type):
        return array
    if pa.types.is_floating(array.type) or pa.types.is_decimal(array.type):
        return pc.if_else(texts.is_valid(), array.cast(pa.float64()), None)
    if is_list(array):
        return _plain_lists(array, texts)
    if rows.table.typed and not pa.types.is_integer(array.type):
        return texts
    values = pc.if_else(pc.is_in(pc.utf8_lower(texts), _GAPS), None, texts)
    if values.null_count == len(values):
        return texts
    if _all(values, r"(?i)^(true|false)$"):
        return pc.equal(pc.utf8_lower(values), "true")
    try:
        if _all(values, r"^\[.*\]$"):
            return _plain_lists(array_of([cell and json.loads(cell) for cell in values.to_pylist()]), texts)
        if _all(values, r"^-?(0|[1-9]\d*)$"):
            return values.cast(pa.int64())
    except (ValueError, RecursionError):
        return texts
    return _floats(rows, column, decimal, values, texts)


def series(array: pa.Array) -> pd.Series:
    if is_list(array):
        lists = [items and [item for item in items if item is not None] for items in array.to_pylist()]
        return pd.Series(lists, dtype=object)
    return array.to_pandas(types_mapper=_NULLABLE.get)


def _floats(rows: Rows, column: int, decimal: str | None, values: pa.Array, texts: pa.Array) -> pa.Array:
    """The values as floats if all are numbers, and else the texts, with a note if most are."""
    filled = flags(values.is_valid())
    if 2 * pc.match_substring_regex(values, r"^[^\pL]+([eE][+-]?\d+)?$").true_count <= filled.sum():
        return texts
    numbers, ambiguous = Numbers(decimal, rows.table.separator).read(values)
    codes = flags(pc.match_substring_regex(values, r"^(-?0\d|\+)"))
    others = filled & (codes | ~(np.isfinite(numbers) | ambiguous))
    if not others.any():
        rows.reject(ambiguous, column, AMBIGUOUS)
        return pa.array(numbers, from_pandas=True)
    if 2 * others.sum() < filled.sum():
        at = others.argmax()
        rows.findings.notes.append(
            f'"{rows.table.names[column]}" is mostly numbers, but was kept as text for '
            f'"{values[at].as_py()[:40]}" in {rows.table.unit} {rows.chunk.lines[at]}.'
        )
    return texts


def _plain_lists(lists: pa.Array, texts: pa.Array) -> pa.Array:
    """The graph stores lists of numbers or of text. Any other stays as it was written."""
    items = lists.flatten()
    return lists if is_text(items) or pa.types.is_integer(items.type) or pa.types.is_floating(items.type) else texts


def _all(texts: pa.Array, pattern: str) -> bool:
    return not pc.match_substring_regex(texts, pattern).false_count
