"""The study file: read and checked whole before any work starts."""

import datetime
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from supernet.model.errors import InputError, unknown
from supernet.model.names import check_result_name
from supernet.model.options import Count, Natural, check
from supernet.study.commands import ANALYSES, DERIVATIONS, LOADS, Command

_SETTINGS = {
    "name": str,
    "title": str,
    "about": str,
    "seed": Natural,
    "top": Count,
    "friends": str,
    "cypher": Mapping[str, str],
    "undirected": Sequence[str],
}


@dataclass(frozen=True)
class Load:
    command: Command
    files: list[Path]
    options: dict[str, Any]


@dataclass(frozen=True)
class Task:
    """A derivation or an analysis. One that is `optional` is passed over where its data is not loaded."""

    command: Command
    name: str
    options: dict[str, Any]
    optional: bool = False


@dataclass(frozen=True, kw_only=True)
class Study:
    """What a study file asks for. The database knows a study by `name`."""

    name: str
    title: str
    about: str = ""
    seed: int = 0
    top: int = 100
    friends: str | None = None
    cypher: Mapping[str, str] = field(default_factory=dict)
    undirected: Sequence[str] = ()
    loads: Sequence[Load] = ()
    derivations: Sequence[Task] = ()
    analyses: Sequence[Task] = ()


def read_study(path: Path, data: Path | None = None) -> Study:
    """The study in a TOML file. Its data files are in `data`, by default beside it."""
    try:
        tables = _normal(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Put text in straight quotes, write paths with /, and true and false "
            "in lower case."
        ) from None
    if data is not None and not data.exists():
        raise InputError(f"There is no data folder {data}.")
    with _within(path.name):
        for key in tables.keys() - {*_SETTINGS, "load", "derive"} - {name.replace("-", "_") for name in ANALYSES}:
            raise unknown("key", key, [*_SETTINGS, "load", "derive", *ANALYSES])
        settings = {key: check(key, tables.pop(key), kind) for key, kind in _SETTINGS.items() if key in tables}
        loads = list(_entries(tables.pop("load", {}), LOADS, "load."))
        derivations = list(_entries(tables.pop("derive", {}), DERIVATIONS, "derive."))
        analyses = list(_entries(tables, ANALYSES, ""))
    name = path.resolve().parent.name if path.stem.lower() == "study" else path.stem
    study = Study(
        name=settings.pop("name", name),
        title=settings.pop("title", name),
        **settings,
        derivations=[_task(f"{path.name} {where}", command, entry) for where, command, entry in derivations],
        analyses=[_task(f"{path.name} {where}", command, entry) for where, command, entry in analyses]
        or standard_analyses(),
        loads=[_load(f"{path.name} {where}", command, entry, data or path.parent) for where, command, entry in loads],
    )
    for name, count in Counter(task.name for task in study.analyses).items():
        if count > 1:
            raise InputError(f'{path.name}: {count} analyses are named "{name}". Give each its own `name`.')
    return study


def standard_analyses() -> list[Task]:
    """What a study that names no analysis runs, as far as its data allows."""
    names = ("describe", "correlate", "profile", "centrality", "communities", "consistency", "similar", "biclusters")
    chosen: list[tuple[str, dict[str, Any]]] = [
        (name, {}) for name in (*names, "triclusters", "tag-groups", "recommend")
    ]
    chosen.append(("recommend", {"of": "friends"}))
    return [
        Task(ANALYSES[name], ANALYSES[name].result_name(options), options, optional=True) for name, options in chosen
    ]


def _entries(
    tables: Any, commands: Mapping[str, Command], prefix: str
) -> Iterator[tuple[str, Command, dict[str, Any]]]:
    """Each table's place in the file, its command and its keys."""
    if not isinstance(tables, dict):
        raise InputError(f"Say what to {prefix[:-1]}, as in [[{prefix}{next(iter(commands))}]].")
    for key, found in _normal(tables).items():
        if (name := key.replace("_", "-")) not in commands:
            raise unknown("key", prefix + key, (prefix + known for known in commands))
        entries = found if isinstance(found, list) else [found]
        for number, entry in enumerate(entries, 1):
            if not isinstance(entry, dict):
                raise InputError(f"{prefix}{name} should be a table, which starts with the line [{prefix}{name}].")
            yield (
                f"[{prefix}{name}]" + (f" number {number}" if len(entries) > 1 else ""),
                commands[name],
                _normal(entry),
            )


def _load(where: str, command: Command, entry: dict[str, Any], data: Path) -> Load:
    with _within(where):
        pattern = entry.pop("file", None)
        for key in entry.keys() - command.options.keys():
            raise unknown("key", key, ["file", *command.options])
        if pattern is None:
            raise InputError('`file` is needed, as in file = "ties.csv".')
        pattern = check("file", pattern, str).replace("\\", "/")
        options = command.check(entry)
        path = data / pattern
        files = [path] if path.exists() else sorted(path.parent.glob(path.name))
        if not files:
            raise InputError(f"There is no file {path}. Say where the data is with --data.")
        return Load(command, files, options)


def _task(where: str, command: Command, entry: dict[str, Any]) -> Task:
    with _within(where):
        name = entry.pop("name", None) if command in ANALYSES.values() else None
        options = command.check(entry)
        name = command.result_name(options) if name is None else check_result_name(check("name", name, str))
        return Task(command, name, options)


def _normal(table: Mapping[str, Any]) -> dict[str, Any]:
    """Keys as Python spells them, and dates as text."""
    found = {}
    for key, value in table.items():
        if (name := key.strip().lower().replace("-", "_")) in found:
            raise InputError(f'The key "{key}" is given twice, in two spellings.')
        found[name] = value.isoformat() if isinstance(value, datetime.date) else value
    return found


@contextmanager
def _within(where: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
