"""What every analysis returns, and the decorator that checks its options and records them."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, ParamSpec, TypeVar, get_args

import pandas as pd

from supernet.model.errors import unknown
from supernet.model.graph import TOP, Graph
from supernet.model.options import check
from supernet.model.streams import as_seed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """The outcome of one analysis.

    Attributes:
        notes: What a reader must know to trust it: what was left out, estimated or undefined.
        analysis, parameters, inputs: The function's name, its options and its data.
    """

    title: ClassVar[str]
    """The heading of its part of the report."""
    method: ClassVar[str]
    """The method, in a line."""

    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    analysis: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Any] = field(default_factory=dict)

    def to_pandas(self) -> pd.DataFrame:
        """The main table."""
        return self.table.copy()

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        """Every table by a short name, the main one first. `top` bounds those whose rows list members."""
        return {self.analysis: self.to_pandas()}

    def preview(self) -> dict[str, pd.DataFrame]:
        """The tables for reading, by caption: names for ids, the telling columns, the best rows first."""
        return self.tables()

    def findings(self) -> list[str]:
        """What it shows, in plain sentences with their figures, the most telling first."""
        return []

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        """What is written back under this name."""
        return Graph()

    def figures(self) -> dict[str, "Figure"]:
        """Every figure by a short name, the main one first."""
        return {name: self.plot(name) for name in _plotting().names(self)}

    def plot(self, name: str | None = None) -> "Figure":
        """The main figure, or the one of that name in `figures()`."""
        return _plotting().draw(self, name)

    def __repr__(self) -> str:
        table = next(iter(self.preview().values())).head(20).to_string(max_colwidth=60, index=False)
        return "\n".join([self.title, *self.findings(), table, *self.notes])

    def _repr_html_(self) -> str:
        from supernet.report.notebook import as_html

        return as_html(self)


def analysis(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Check a public function's options against their annotations, and record the call in its result.

    Options are its keyword-only parameters, and the keys of `**options: Unpack[SomeTypedDict]`.
    `rng` reaches the function as an integer seed.
    """
    signature = inspect.signature(function)
    annotations: dict[str, Any] = {}
    defaults = {}
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY:
            annotations[name], defaults[name] = parameter.annotation, parameter.default
        elif parameter.kind is parameter.VAR_KEYWORD:
            annotations |= get_args(parameter.annotation)[0].__annotations__
    data = [
        name for name, parameter in signature.parameters.items() if parameter.kind is parameter.POSITIONAL_OR_KEYWORD
    ]

    @wraps(function)
    def checked(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        for name in kwargs.keys() - annotations.keys() - set(data):
            raise unknown(f"option of {function.__name__} named", name, annotations)
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        inputs = {name: _reusable(call.arguments[name]) for name in data}
        options = defaults | {
            name: check(name, _plain(name, value), annotations[name])
            for name, value in kwargs.items()
            if name in annotations
        }
        result = function(**inputs, **options)  # type: ignore[call-arg]
        if isinstance(result, Result):
            return replace(result, analysis=function.__name__, parameters=options, inputs=inputs)
        return result

    return checked


def _reusable(value: Any) -> Any:
    return list(value) if isinstance(value, Iterator) else value


def _plain(name: str, value: Any) -> Any:
    """Generators, sets, and numpy and pandas values as the Python values that annotations describe."""
    if name == "rng":
        return as_seed(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else value


def _plotting() -> Any:
    from supernet.report import figures

    return figures
