"""An analyst's own Cypher, and the library's."""

import logging
from collections.abc import Mapping
from typing import Any

import pandas as pd
from neo4j import exceptions

from supernet.model.errors import InputError, unknown
from supernet.model.options import check
from supernet.queries import SCENE, Query, library_query
from supernet.store.catalog import read_catalog
from supernet.store.connection import Connection
from supernet.store.values import plain, to_frame

log = logging.getLogger("supernet")


def query(connection: Connection, text: str, parameters: Mapping[str, Any], *, write: bool = False) -> pd.DataFrame:
    """The rows of a statement, or of the library's query of that name."""
    if named := library_query(text):
        text, parameters = named.text, _checked(named, parameters)
    for record in read_catalog(connection).values():
        if not record.whole:
            log.warning(
                "A write of %s is under way or was interrupted, so this may show a part of it. %s",
                record.title,
                record.finish,
            )
    with connection.session(write=write) as session:
        try:
            result = session.run(text, dict(parameters))
            rows = [{key: plain(value) for key, value in row.items()} for row in result]
        except exceptions.ClientError as error:
            if error.code == "Neo.ClientError.Statement.AccessMode":
                raise InputError("This query writes. Pass --write (write=True) to allow that.") from None
            raise InputError(f"Neo4j refused the query: {error.message}") from None
        return to_frame(rows, [key for key in result.keys() if not (named and key == SCENE)])  # noqa: SIM118


def _checked(named: Query, given: Mapping[str, Any]) -> dict[str, Any]:
    declared = {parameter.name: parameter for parameter in named.parameters}
    values = named.defaults
    for name, value in given.items():
        if name not in declared:
            raise unknown(f'parameter of "{named.name}" named', name, declared)
        kind = declared[name].type
        values[name] = check(name, value.split(",") if kind is list and isinstance(value, str) else value, kind)
    for name in declared.keys() - values.keys():
        raise InputError(
            f'The query "{named.name}" needs the parameter {name} (--param {name}=...): {declared[name].meaning}.'
        )
    return values
