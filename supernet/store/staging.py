"""Whole stores of the local server: preparing one aside, putting it in place, dumping and restoring."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from supernet.model.errors import InputError, SupernetError
from supernet.store import schema
from supernet.store.catalog import read_catalog
from supernet.store.connection import Connection
from supernet.store.lease import await_writer, writing
from supernet.store.server import DATABASE, LocalServer

_STORE = Path("data", "databases", DATABASE)


@contextmanager
def staged(server: LocalServer) -> Iterator[Path]:
    """An empty home folder on the server's disk. What an interrupted run left there is removed."""
    with server.locked():
        for leftover in server.folder.glob("staging-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        home = Path(tempfile.mkdtemp(prefix="staging-", dir=server.folder))
        try:
            server.configure(home)
            yield home
        finally:
            shutil.rmtree(home, ignore_errors=True)


def exchange(server: LocalServer, home: Path) -> None:
    """Stop the server and give it the store that was prepared in `home`, in place of its blank one."""
    server.stop()
    (server.folder / _STORE).rename(home / "former")
    (home / _STORE).rename(server.folder / _STORE)


def dump(server: LocalServer, path: Path) -> None:
    """Write the whole database to a file that Neo4j Desktop, Aura and `restore` read."""
    if not server.exists:
        raise InputError(f"There is no database in {server.folder}.")
    if path.exists():
        raise InputError(f"{path} exists already. Name another file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    running = server.process() is not None
    with closing(Connection.local(server)) as connection:
        await_writer(connection)
        for record in read_catalog(connection).values():
            if not record.whole:
                raise record.unfinished()
    try:
        with staged(server) as home:
            server.stop()
            server.distribution.admin(server.folder, ["database", "dump", DATABASE, f"--to-path={home.name}"])
            partial = shutil.move(home / f"{DATABASE}.dump", path.with_name(path.name + ".partial"))
            Path(partial).replace(path)
    finally:
        if running:
            server.start()


def restore(server: LocalServer, path: Path) -> None:
    """Fill a new or empty database from a dump."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with closing(Connection.local(server)) as connection:
        refusal = InputError(f"The database in {server.folder} is not empty. Restore into a new folder, with --db.")
        if not schema.is_blank(connection):
            raise refusal
        with writing(connection), staged(server) as home:
            shutil.copyfile(path, home / f"{DATABASE}.dump")
            try:
                server.distribution.admin(
                    home, ["database", "load", DATABASE, "--from-path=.", "--overwrite-destination"]
                )
            except SupernetError as error:
                raise InputError(f"{path} could not be read as a dump of Neo4j 5. {error}") from None
            if not schema.is_blank(connection):
                raise refusal
            exchange(server, home)
            connection.reopen()
