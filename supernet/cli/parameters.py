"""Declared options as command-line options, and those that many commands share."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click
from click.core import ParameterSource

from supernet.model.errors import InputError, unknown
from supernet.store.location import DEFAULT_FOLDER, locate
from supernet.study.signatures import REQUIRED, Option

if TYPE_CHECKING:
    from supernet.store.database import Database

PATH = click.Path(path_type=Path)

folder_option = click.option(
    "--db", type=PATH, metavar="DIR", help=f"The local database's folder.  [default: {DEFAULT_FOLDER}]"
)
_uri_option = click.option("--uri", help="Your own server instead; sign in with NEO4J_USERNAME and NEO4J_PASSWORD.")
format_option = click.option(
    "--format", type=click.Choice(["table", "csv", "json"]), default="table", help="How to print."
)
workers_option = click.option(
    "--workers", metavar="N|ADDRESS", help="Threads to use, or a Dask scheduler.  [default: all cores]"
)


def database_options(command: Any) -> Any:
    return _uri_option(folder_option(command))


class LazyGroup(click.Group):
    """A group that builds a command only when it is asked for."""

    def __init__(self, name: str, names: Iterable[str], build: Callable[[str], click.Command], **settings: Any) -> None:
        super().__init__(name, **settings)
        self._names, self._build = list(names), build

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self._names

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self._build(name) if (name := cmd_name.replace("_", "-")) in self._names else None

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0].replace("_", "-") not in self._names and not ctx.resilient_parsing:
            raise unknown("command", args[0], self._names)
        return super().resolve_command(ctx, args)


def place(db: Path | None, uri: str | None, default: str | Path = DEFAULT_FOLDER) -> Path | str:
    if db and uri:
        raise InputError("Pass --db or --uri, not both.")
    if uri is not None and "://" not in uri:
        raise InputError("--uri needs a scheme, as in bolt://host:7687.")
    if db and re.match(r"[\w+]{2,}:[/\\]", str(db)):
        raise InputError("--db names a folder. For a server, use --uri.")
    return locate(db or uri, default)


def connect(db: Path | None, uri: str | None, *, create: bool = False) -> "Database":
    """The database. A command that has nothing to do in an empty one does not `create` it."""
    from supernet.store import database, server

    found = place(db, uri)
    if isinstance(found, Path) and not create and not server.LocalServer(found).exists:
        raise InputError(f"There is no database in {found}. Name its folder with --db, or start with `supernet load`.")
    return database.connect(found)


@contextmanager
def working(workers: str | None) -> Iterator[None]:
    from supernet.model import parallel

    with (
        nullcontext()
        if workers is None
        else parallel.workers(int(workers) if workers.lstrip("-").isdecimal() else workers)
    ):
        yield


def add_options(command: click.Command, options: Iterable[Option]) -> click.Command:
    """Put declared options before the command's own."""
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    others = [parameter for parameter in command.params if parameter not in arguments]
    command.params = [*arguments, *map(_click_option, options), *others]
    return command


def given(options: Iterable[Option], values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the declared options that were typed, as their types. Defaults stay with the function."""
    context, found = click.get_current_context(), {}
    for option in options:
        if context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            value = values[option.name]
            if option.takes(Mapping) and any("=" in text for text in value):
                value = pairs(value, flag(option.name))
            elif option.takes(Sequence):
                value = [item.strip() for text in value for item in next(csv.reader([text], skipinitialspace=True))]
            elif option.takes(Mapping):
                value = value[-1]
            found[option.name] = option.parse(value, flag(option.name))
    return found


def pairs(texts: Iterable[str], label: str) -> dict[str, str]:
    found = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f'{label} is "{text}": it should be NAME=VALUE.')
        found[key.strip()] = value
    return found


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _click_option(option: Option) -> click.Option:
    flags = [flag(option.name)] + ["--seed"] * (option.name == "rng") + ["-k"] * (option.name == "k")
    if option.forms == [bool]:
        switch = flags[0] if option.default is False else f"{flags[0]}/--no-{flags[0][2:]}"
        return click.Option([switch, option.name], is_flag=True, default=None, help=option.help)
    default = ",".join(map(str, option.default)) if isinstance(option.default, tuple) else option.default
    return click.Option(
        [*flags, option.name],
        metavar="|".join(dict.fromkeys(map(_metavar, option.forms))),
        multiple=option.takes(Sequence) or option.takes(Mapping),
        required=option.default is REQUIRED,
        help=option.help + (f"  [default: {default}]" if default not in (None, REQUIRED, "") else ""),
    )


def _metavar(form: Any) -> str:
    origin, arguments = get_origin(form), get_args(form)
    if origin is Literal:
        return "|".join(map(str, arguments))
    if origin is Sequence:
        return "|".join(dict.fromkeys(map(_metavar, Option("", arguments[0], None, "").forms))) + ",..."
    return "NAME=VALUE" if origin is Mapping else {int: "N", float: "NUMBER"}.get(form, "TEXT")
