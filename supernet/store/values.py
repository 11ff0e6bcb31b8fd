"""Values on their way into and out of Neo4j."""

import datetime
from typing import Any

import numpy as np
import pandas as pd
from neo4j import graph, time

from supernet.model.errors import InputError

_STORABLE = str, bool, int, float, datetime.date, datetime.time, datetime.timedelta
_TEMPORAL = time.Date, time.DateTime, time.Time


def storable(column: pd.Series) -> list[Any]:
    """A column as the values of a property; None where a cell is missing."""
    values = column.to_numpy(dtype=object, na_value=None).tolist()
    if column.dtype.kind in "bif" or isinstance(column.dtype, pd.StringDtype):
        return values
    return [None if value is None else _storable(value, column.name) for value in values]


def _storable(value: Any, name: object) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        items = [_storable(item, name) for item in value]
        if len({type(item) for item in items}) <= 1 and not any(isinstance(item, list) for item in items):
            return items
    elif isinstance(value, pd.Timestamp):
        return value.to_pydatetime(warn=False)
    elif isinstance(value, np.generic):
        return _storable(value.item(), name)
    elif isinstance(value, _STORABLE) and not (isinstance(value, int) and abs(value) >= 2**63):
        return value
    raise InputError(f'"{name}" holds {value!r}, which Neo4j cannot store. Make the column text, or leave it out.')


def plain(value: Any) -> Any:
    """A value from the driver as plain Python; a node or a relationship is its visible properties."""
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, _TEMPORAL):
        return value.to_native()
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, graph.Node):
        return plain(visible(dict(value)))
    if isinstance(value, graph.Relationship):
        return {"type": value.type} | plain(visible(dict(value)))
    if isinstance(value, graph.Path):
        steps = (step for pair in zip(value.relationships, value.nodes[1:], strict=True) for step in pair)
        return [plain(step) for step in (value.start_node, *steps)]
    return value


def visible(properties: dict[str, Any]) -> dict[str, Any]:
    """Properties without supernet's bookkeeping."""
    return {key: value for key, value in properties.items() if key not in ("_owner", "_claims", "_append")}


def to_frame(rows: list[dict[str, Any]], columns: list[str] | None = None) -> pd.DataFrame:
    """Rows as a table in which whole numbers keep every digit, also beside missing cells."""
    names = columns if columns is not None else list(dict.fromkeys(key for row in rows for key in row))
    table = {}
    for name in names:
        values = [row.get(name) for row in rows]
        kinds = {type(value) for value in values}
        nullable = {frozenset({int, type(None)}): "Int64", frozenset({bool, type(None)}): "boolean"}
        table[name] = pd.Series(values, dtype=nullable.get(frozenset(kinds)))
    return pd.DataFrame(table)
