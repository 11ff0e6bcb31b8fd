"""A connection to Neo4j, whose failures become errors that say what to do."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from supernet.model.errors import InputError, SupernetError
from supernet.store.server import DATABASE, USERNAME, LocalServer

Outcome = TypeVar("Outcome")
Transaction = neo4j.ManagedTransaction

OLDEST_SERVER = (5, 26)


class Connection:
    """The driver, and the local server if supernet runs it."""

    def __init__(
        self, uri: str, username: str, password: str | None, database: str | None, server: LocalServer | None = None
    ) -> None:
        if "@" in uri:
            raise InputError("Leave the user and password out of the URI: set NEO4J_USERNAME and NEO4J_PASSWORD.")
        if not re.match(r"(bolt|neo4j)(\+s|\+ssc)?://", uri, re.IGNORECASE):
            raise InputError(f"{uri} is no address of a Neo4j server, such as bolt://host:7687 or neo4j+s://host.")
        self.uri, self.database, self.server = uri, database, server
        self._auth = None if password is None else (username, password)
        self._open()

    @classmethod
    def local(cls, server: LocalServer) -> "Connection":
        server.start()
        return cls(server.uri, USERNAME, server.password, DATABASE, server)

    @classmethod
    def remote(
        cls, uri: str, username: str | None = None, password: str | None = None, database: str | None = None
    ) -> "Connection":
        return cls(
            uri,
            username or os.environ.get("NEO4J_USERNAME") or USERNAME,
            password or os.environ.get("NEO4J_PASSWORD") or None,
            database or os.environ.get("NEO4J_DATABASE") or None,
        )

    def read(self, cypher: str, **parameters: Any) -> list[neo4j.Record]:
        """The rows of one of supernet's own queries."""
        with self.session() as session:
            return session.execute_read(lambda transaction: run(transaction, cypher, **parameters))

    def write(self, work: Callable[[Transaction], Outcome]) -> Outcome:
        """Run `work` in a transaction. It is retried after a passing fault, so it must bear repeating."""
        with self.session() as session:
            return session.execute_write(work)

    @contextmanager
    def session(self, *, write: bool = False) -> Iterator[neo4j.Session]:
        if self._closed:
            raise InputError("This database is closed. Use it inside its `with` block, or connect again.")
        with (
            self._explained(),
            self._driver.session(
                database=self.database,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
                fetch_size=10_000,
            ) as session,
        ):
            yield session

    def reopen(self) -> None:
        """Connect anew to the local server, after its store was exchanged."""
        assert self.server is not None
        self.close()
        self.server.start()
        self.uri = self.server.uri
        self._open()

    def close(self) -> None:
        self._closed = True
        self._driver.close()

    def _open(self) -> None:
        try:
            self._driver = neo4j.GraphDatabase.driver(
                self.uri,
                auth=self._auth,
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=15,
                liveness_check_timeout=30,
            )
        except (exceptions.ConfigurationError, ValueError) as error:
            raise InputError(f"{self.uri} is no address of a Neo4j server, such as bolt://host:7687. {error}") from None
        self._closed = False
        try:
            with self.session() as session:
                agent = session.run("RETURN 1").consume().server.agent
            if tuple(int(part) for part in agent.partition("/")[2].replace("-", ".").split(".")[:2]) < OLDEST_SERVER:
                raise InputError(f"The server at {self.uri} is {agent}, and supernet needs 5.26 or newer.")
        except BaseException:
            self.close()
            raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        logs = f" Its logs are in {self.server.folder / 'logs'}." if self.server else ""
        try:
            yield
        except exceptions.AuthError:
            raise InputError(
                f"Neo4j at {self.uri} refused the user name or password. Set NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except exceptions.Neo4jError as error:
            if error.code == "Neo.ClientError.Database.DatabaseNotFound":
                raise InputError(f'{self.uri} has no database "{self.database}". Check NEO4J_DATABASE.') from None
            raise SupernetError(
                f"Neo4j at {self.uri} failed: {error.message or error}\nCheck that it has free disk space and "
                f"memory, restart it, and run the command again.{logs}"
            ) from error
        except exceptions.DriverError as error:
            raise SupernetError(
                f"Neo4j at {self.uri} does not answer: {str(error).splitlines()[0]}\n"
                f"Check that it runs and that the address is right, and run the command again.{logs}"
            ) from error


def run(transaction: Transaction, cypher: str, **parameters: Any) -> list[neo4j.Record]:
    """The rows of a statement in Cypher 5, whatever the server's default language is."""
    return list(transaction.run(f"CYPHER 5\n{cypher}", parameters))
