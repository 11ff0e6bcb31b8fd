"""Tables for reading: each column's numbers in one format, lists cut short."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from supernet.model.errors import listing
from supernet.report.tables import plain

_MEMBERS = 8
_CHARACTERS = 400
_MISSING = "\N{EN DASH}"
_P_VALUE = re.compile(r"p($|[_ -])")


@dataclass(frozen=True)
class Cell:
    """`key` is the number that a cell sorts by, if it is not sorted by its text."""

    text: str
    key: float | None = None
    missing: bool = False


@dataclass(frozen=True)
class Column:
    """`kind` is "number", "word" or "prose"; only prose wraps."""

    heading: str
    kind: str
    cells: list[Cell]


@dataclass(frozen=True)
class Table:
    caption: str
    columns: list[Column]
    cut: bool

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def table(caption: str, frame: pd.DataFrame, most: int = 100) -> Table:
    """The first rows of a table, formatted."""
    columns = [_column(str(name), plain(cells)) for name, cells in frame.head(most).items()]
    return Table(caption, columns, len(frame) > most)


def text(value: Any) -> str:
    """One value of any kind, as a reader would write it.

    >>> [text(value) for value in (None, True, 0.25, ["a", "b"], {"work": 2.0})]
    ['none', 'yes', '0.25', 'a, b', 'work: 2']
    """
    match plain(value):
        case None | []:
            return "none"
        case bool(flag):
            return "yes" if flag else "no"
        case float(number):
            return f"{number:.0f}" if 1e6 <= abs(number) < 1e15 else f"{number:g}"
        case list(items):
            return listing([*map(text, items[:_MEMBERS]), *items[_MEMBERS:]], _MEMBERS)
        case dict(items):
            return ", ".join(f"{key}: {text(item)}" for key, item in items.items())
        case other:
            whole = str(other)
            return whole if len(whole) <= _CHARACTERS else whole[: _CHARACTERS - 1] + "…"


def _column(name: str, values: list[Any]) -> Column:
    present = [value for value in values if value is not None]
    numeric = bool(present) and all(type(value) in (int, float) for value in present)
    write = _number_format(name, present) if numeric else text
    cells = [
        Cell(_MISSING, missing=True) if value is None else Cell(write(value), _key(value, numeric)) for value in values
    ]
    long = any(len(cell.text) > 28 for cell in cells)
    return Column(name.replace("_", " "), "number" if numeric else "prose" if long else "word", cells)


def _key(value: Any, numeric: bool) -> float | None:
    return value if numeric else len(value) if isinstance(value, list) else None


def _number_format(name: str, numbers: list[float]) -> Callable[[float], str]:
    """Equal decimals down a column, enough for three digits of its largest number, and no false zero.

    >>> [_number_format("r", [0.45021, 0.00002])(number) for number in (0.45021, 0.00002, 0)]
    ['0.450', '2.0e-05', '0.000']
    >>> _number_format("weight", [1200.0])(1200.0), _number_format("p_value", [1.0])(1.0)
    ('1,200', '1.000')
    """
    if _P_VALUE.match(name):
        decimals = 3
    elif all(number == round(number) for number in numbers):
        decimals = 0
    else:
        decimals = min(6, max(1, 2 - math.floor(math.log10(max(map(abs, numbers))))))
        decimals = 3 if max(map(abs, numbers)) == 1 else decimals
        exact = (fewer for fewer in range(1, decimals) if all(round(n, fewer) == round(n, 9) for n in numbers))
        decimals = next(exact, decimals)

    def write(number: float) -> str:
        if decimals == 0:
            return f"{round(number):,}"
        if 0 < abs(number) < 10**-decimals:
            return f"{number:.2g}" if abs(number) >= 1e-4 else f"{number:.1e}"
        return f"{number:z,.{decimals}f}"

    return write
