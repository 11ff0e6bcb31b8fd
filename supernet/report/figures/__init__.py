"""The figures of each result.

The module named after an analytics package (`networks`, `communities`, ...) registers that package's
figures with `@figure`, or imports the modules that do.
"""

import importlib.util
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import matplotlib as mpl
from matplotlib.figure import Figure

from supernet.model.errors import InputError, unknown
from supernet.model.result import Result
from supernet.report.figures.style import STYLE

Draw = TypeVar("Draw", bound=Callable[[Any], Figure])


@dataclass(frozen=True)
class _Entry:
    draw: Callable[[Any], Figure]
    when: Callable[[Any], bool]


_FIGURES: dict[type, dict[str, _Entry]] = defaultdict(dict)


def figure(kind: type[Result], name: str, when: Callable[[Any], bool] = lambda result: True) -> Callable[[Draw], Draw]:
    """Register a drawing of a kind of result, offered `when` there is something to draw.

    The first is the main one. The function's docstring is the figure's caption in the report.
    """

    def register(draw: Draw) -> Draw:
        _FIGURES[kind][name] = _Entry(draw, when)
        return draw

    return register


def area(result: Result) -> str:
    """The analytics package that made this result; empty for a kind of result defined elsewhere."""
    return type(result).__module__.partition("supernet.analytics.")[2].partition(".")[0]


def names(result: Result) -> list[str]:
    """The figures that this result has."""
    module = f"{__name__}.{area(result)}"
    if area(result) and importlib.util.find_spec(module):
        importlib.import_module(module)
    return [name for name, entry in _FIGURES[type(result)].items() if entry.when(result)]


def caption(result: Result, name: str) -> str:
    return " ".join((_FIGURES[type(result)][name].draw.__doc__ or "").split())


def draw(result: Result, name: str | None = None) -> Figure:
    """One figure of the result; without a name, the main one."""
    known = names(result)
    if not known:
        raise InputError(" ".join(["This result has nothing to draw.", *result.notes]))
    if name is not None and name not in known:
        raise unknown("figure", name, known)
    with mpl.rc_context(STYLE):
        return _FIGURES[type(result)][name or known[0]].draw(result)
