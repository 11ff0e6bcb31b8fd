"""Tables as CSV and JSON."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from supernet.model.graph import TOP
from supernet.model.result import Result
from supernet.report.files import Place, replacing, stems

BATCH = 100_000
_FORMULA = r"^\s*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}]"  # the signs, and their full-width forms
_NEGATIVE_NUMBER = r"^-\d+(\.\d+)?(e[-+]?\d+)?$"
_NEEDS_QUOTES = r'[",;\t\r\n]|^[\s#\x{FEFF}]|\s$'


def write_tables(folder: Place, results: Mapping[str, Result], top: int = TOP) -> list[Path]:
    """Write each result's main table as NAME.csv, and its others as NAME-TABLE.csv."""
    mains, others = [], []
    for name, result in results.items():
        (_, main), *rest = result.tables(top).items()
        mains.append((name, main))
        others += [(f"{name}-{key}", frame) for key, frame in rest]
    tables = mains + others
    paths = [Path(folder, f"{stem}.csv") for stem in stems(name for name, _ in tables)]
    for path, (_, frame) in zip(paths, tables, strict=True):
        write_csv(frame, path)
    return paths


def write_csv(frame: pd.DataFrame, to: Place | TextIO) -> None:
    """Write a table to a file, in UTF-8, or to a text stream.

    A list is written as a JSON array. Text that a spreadsheet would run as a formula gets a leading tab,
    inside quotes. The loader trims it, as it trims all outer spaces, so nothing has to recognise the guard.
    """
    if isinstance(to, str | PathLike):
        with replacing(to) as stream:
            stream.writelines(text.encode() for text in _csv(frame))
    else:
        to.writelines(_csv(frame))


def write_json(frame: pd.DataFrame, stream: TextIO) -> None:
    """Write a table as a list of row objects, one a line. What is missing or not finite is null."""
    names = [str(name) for name in frame.columns]
    stream.write("[")
    for number, row in enumerate(frame.itertuples(index=False, name=None)):
        stream.write((",\n" if number else "\n") + as_json(dict(zip(names, row, strict=True))))
    stream.write("\n]\n")


def as_json(value: Any) -> str:
    return json.dumps(plain(value), ensure_ascii=False)


def plain(value: Any) -> Any:
    """A cell as the values that JSON has.

    >>> plain({"a": (np.int64(1), np.nan, pd.NA), "b": {"y", "x"}})
    {'a': [1, None, None], 'b': ['x', 'y']}
    """
    if isinstance(value, str | int):
        return value
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return plain(sorted(value))
    if pd.api.types.is_list_like(value):
        return [plain(item) for item in value]
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def as_texts(column: pd.Series) -> pa.Array:
    """Each cell as the text that reads back as its value; a missing one is null."""
    column = uncoded(column)
    if column.dtype.kind in "biuf" or isinstance(column.dtype, pd.StringDtype):
        texts = pa.table({"cells": column})[0].combine_chunks().cast(pa.string())
        return pc.replace_substring_regex(texts, r"^-?\d+$", r"\0.0") if column.dtype.kind == "f" else texts
    cells = (plain(cell) for cell in column)
    return pa.array([cell if isinstance(cell, str | None) else as_json(cell) for cell in cells], pa.string())


def uncoded(column: pd.Series) -> pd.Series:
    """A categorical column as its values, at a cost that does not grow with the unused categories."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    return pd.Series(column.cat.categories.array.take(column.cat.codes.to_numpy(), allow_fill=True))


def csv_header(names: Iterable[Any]) -> str:
    return ",".join(_guarded(pa.array(map(str, names), pa.string())).to_pylist()) + "\n"


def csv_rows(frame: pd.DataFrame) -> str:
    fields = (
        as_texts(cells) if cells.dtype.kind in "biuf" else _guarded(as_texts(cells)) for _, cells in frame.items()
    )
    lines = pc.binary_join_element_wise(*fields, ",", null_handling="replace").to_pylist()
    return "\n".join(line or '""' for line in lines) + "\n"  # readers skip an empty line


def quoted(texts: pa.Array, pattern: str) -> pa.Array:
    """The texts, in CSV's quotes where the pattern is found in them."""
    enclosed = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, pattern), enclosed, texts)


def _csv(frame: pd.DataFrame) -> Iterator[str]:
    yield csv_header(frame.columns)
    for start in range(0, 0 if frame.empty else len(frame), BATCH):
        yield csv_rows(frame.iloc[start : start + BATCH])


def _guarded(texts: pa.Array) -> pa.Array:
    formula = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NEGATIVE_NUMBER))
    return quoted(pc.if_else(formula, pc.binary_join_element_wise("\t", texts, ""), texts), _NEEDS_QUOTES)
