"""A function's data and options, read from its source.

An option is declared once, in its function's signature and docstring. Reading them without importing
the function lets `--help` and the study file's check answer before any numeric library has loaded.
"""

import ast
import builtins
import importlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import docstring_parser

from supernet.model.errors import InputError
from supernet.model.options import check

REQUIRED: Any = ...

_ROOT = Path(__file__).parents[2]
_LIGHT_MODULES = ("typing", "collections.abc", "annotated_types", "datetime", "supernet.model.options")


@dataclass(frozen=True)
class Option:
    name: str
    annotation: Any
    default: Any
    help: str

    @property
    def forms(self) -> list[Any]:
        """The types that it may have, without None and without their bounds."""
        return list(_forms(self.annotation))

    def takes(self, container: type) -> bool:
        return any(get_origin(form) is container for form in self.forms)

    def parse(self, value: Any, label: str) -> Any:
        """`value` as the option's type. One item may stand for a list of one, and the reverse."""
        if not self.takes(Sequence) or isinstance(value, Mapping):
            return check(label, value, self.annotation)
        items = value if isinstance(value, list) else [value]
        if len(items) == 1 and any(get_origin(form) is not Sequence for form in self.forms):
            try:
                return check(label, items[0], self.annotation)
            except InputError:
                pass
        return check(label, items, self.annotation)


@dataclass(frozen=True)
class Datum:
    """A positional parameter. `annotation` is its source text."""

    name: str
    annotation: str
    optional: bool
    help: str


@dataclass(frozen=True)
class Signature:
    summary: str
    data: tuple[Datum, ...]
    options: tuple[Option, ...]


@cache
def signature(target: str) -> Signature:
    """The signature of "module:function" or "module:Class.method"."""
    module, _, path = target.partition(":")
    first, *methods = path.split(".")
    module, node = _definition(module, first)
    for method in methods:
        node = next(child for child in node.body if getattr(child, "name", None) == method)
    summary, helps = _documentation(node)
    arguments = node.args
    n_required = len(arguments.args) - len(arguments.defaults)
    data = [
        Datum(found.arg, ast.unparse(found.annotation), position >= n_required, helps.get(found.arg, ""))
        for position, found in enumerate(arguments.args)
        if found.arg != "self"
    ]
    options = [
        Option(
            found.arg,
            _value(module, found.annotation),
            _value(module, default) if default else REQUIRED,
            helps.get(found.arg, ""),
        )
        for found, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    ]
    if arguments.kwarg:
        options += _keys(module, arguments.kwarg.annotation.slice.id)
    return Signature(summary, tuple(data), tuple(options))


def resolve(target: str) -> Any:
    """The function itself."""
    module, _, name = target.partition(":")
    return getattr(importlib.import_module(module), name)


def _keys(module: str, name: str) -> Iterator[Option]:
    """The options in a TypedDict, its own before those that it inherits."""
    module, node = _definition(module, name)
    _, helps = _documentation(node)
    for key in node.body:
        if isinstance(key, ast.AnnAssign) and isinstance(key.target, ast.Name):
            yield Option(key.target.id, _value(module, key.annotation), None, helps.get(key.target.id, ""))
    for base in node.bases:
        if base.id != "TypedDict":
            yield from _keys(module, base.id)


def _documentation(node: Any) -> tuple[str, dict[str, str]]:
    parsed = docstring_parser.parse(ast.get_docstring(node) or "", docstring_parser.Style.GOOGLE)
    helps = {
        name.strip(): " ".join((found.description or "").split())
        for found in parsed.params
        for name in found.arg_name.split(",")
    }
    return parsed.short_description or "", helps


def _value(module: str, expression: Any) -> Any:
    """An annotation or a default of supernet's own source, evaluated."""
    names = {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}
    return eval(compile(ast.Expression(expression), module, "eval"), {name: _named(module, name) for name in names})


def _named(module: str, name: str) -> Any:
    if name not in _top_level(module):
        return getattr(builtins, name)
    module, node = _definition(module, name)
    return resolve(f"{module}:{name}") if node is None else _value(module, node.value)


def _definition(module: str, name: str) -> tuple[str, Any]:
    """The module that defines a name, and its definition; None where the module is light enough to import."""
    if module in _LIGHT_MODULES:
        return module, None
    node = _top_level(module)[name]
    if isinstance(node, ast.ImportFrom):
        return _definition(f"{module}.{node.module}" if node.level else str(node.module), name)
    return module, node


@cache
def _top_level(module: str) -> dict[str, ast.stmt]:
    path = _ROOT.joinpath(*module.split("."))
    file = path / "__init__.pyi" if path.is_dir() else path.with_suffix(".py")
    found: dict[str, ast.stmt] = {}
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.ImportFrom):
            found.update({alias.name: node for alias in node.names})
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            found[ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)] = node
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name] = node
    return found


def _forms(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) is Annotated:
        yield from _forms(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        yield from (form for member in get_args(annotation) for form in _forms(member))
    elif annotation is not NoneType:
        yield annotation
