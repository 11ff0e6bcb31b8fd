"""`supernet db`: the local server."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from supernet.cli import parameters
from supernet.cli.printing import note
from supernet.model.errors import InputError

if TYPE_CHECKING:
    from supernet.store.server import LocalServer


@click.group()
def db() -> None:
    """Start, stop, dump and restore the local Neo4j server."""


@db.command()
@parameters.folder_option
def start(db: Path | None) -> None:
    """Start the server, fetching Neo4j at the first use."""
    server = _server(db)
    server.start()
    click.echo(server.uri)


@db.command()
@parameters.folder_option
def stop(db: Path | None) -> None:
    """Stop the server. Its data stays."""
    server = _server(db)
    note(f"Stopped Neo4j in {server.folder}." if server.stop() else f"No Neo4j runs from {server.folder}.")


@db.command()
@parameters.folder_option
def status(db: Path | None) -> None:
    """Say whether the server runs, and where."""
    server = _server(db)
    if process := server.process():
        click.echo(f"running at {server.uri} from {server.folder} (process {process.pid})")
    else:
        click.echo(f"stopped: {server.folder}" if server.exists else f"stopped: {server.folder} holds no database yet")


@db.command()
@parameters.folder_option
def env(db: Path | None) -> None:
    """Start the server, and print the NEO4J_* settings with which other clients reach it."""
    from supernet.store.server import DATABASE, USERNAME

    server = _server(db)
    server.start()
    for name, value in {
        "URI": server.uri,
        "USERNAME": USERNAME,
        "PASSWORD": server.password,
        "DATABASE": DATABASE,
    }.items():
        click.echo(f"NEO4J_{name}={shlex.quote(value)}")


@db.command()
@click.argument("file", type=parameters.PATH, default="neo4j.dump")
@parameters.folder_option
def dump(file: Path, db: Path | None) -> None:
    """Write the whole database to FILE (neo4j.dump), for Desktop, Aura or `restore`."""
    from supernet.store import staging

    staging.dump(_server(db), file)
    click.echo(file)


@db.command()
@click.argument("file", type=parameters.PATH)
@parameters.folder_option
def restore(file: Path, db: Path | None) -> None:
    """Fill a new or empty database from a dump."""
    from supernet.store import staging

    staging.restore(_server(db), file)
    note(f"Restored {file}.")


def _server(db: Path | None) -> "LocalServer":
    from supernet.store.server import LocalServer

    folder = parameters.place(db, None)
    if not isinstance(folder, Path):
        raise InputError(
            "NEO4J_URI names a server of your own, which supernet does not manage. Name a folder with --db."
        )
    return LocalServer(folder)
