"""Commands that read the graph: queries, results, exports and the Bloom perspective."""

import json
from pathlib import Path
from typing import Any

import click

from supernet.cli import parameters
from supernet.cli.analyses import SHOWN_ROWS
from supernet.cli.printing import note, print_table
from supernet.model.errors import InputError
from supernet.study.signatures import resolve, signature

_EXPORT = "supernet.report.export:export"
_PROJECTIONS = {"actions": "supernet:action_network", "interests": "supernet:interest_network"}


@click.command()
@click.argument("text", metavar="[NAME|CYPHER]", required=False)
@click.option(
    "--param", multiple=True, metavar="K=V", help="A parameter. In your own Cypher, V is JSON if it can be, else text."
)
@click.option("--show", is_flag=True, help="Print the named query's Cypher instead.")
@click.option("--write", is_flag=True, help="Allow the query to change the graph.")
@parameters.format_option
@parameters.database_options
def query(
    text: str | None, param: tuple[str, ...], show: bool, write: bool, format: str, db: Path | None, uri: str | None
) -> None:
    """Run a named query or your own Cypher; with neither, list the named ones."""
    from supernet.queries import library_query, queries

    if text is None:
        import pandas as pd

        rows = [(name, [found.name for found in named.parameters], named.summary) for name, named in queries().items()]
        return print_table(pd.DataFrame(rows, columns=["query", "parameters", "returns"]), format)
    named = library_query(text)
    if show:
        if named is None:
            raise InputError("--show needs a query's name. `supernet query` lists them.")
        return click.echo(named.text, nl=False)
    values = {
        key: value if named else _json_or_text(value) for key, value in parameters.pairs(param, "--param").items()
    }
    with parameters.connect(db, uri, create=True) as database:
        return print_table(database.query(text, values, write=write), format)


@click.command()
@parameters.format_option
@parameters.database_options
def results(format: str, db: Path | None, uri: str | None) -> None:
    """List the results in the graph, and whether their input has changed since."""
    with parameters.connect(db, uri) as database:
        table = database.results()
    print_table(table.drop(columns="parameters") if format == "table" else table, format)


@click.command()
@click.option(
    "--out",
    type=parameters.PATH,
    default="supernet-export",
    show_default=True,
    help="A .graphml, .gexf or .mpx file, or a folder.",
)
@parameters.database_options
def export(out: Path, db: Path | None, uri: str | None, **values: Any) -> None:
    """Write the graph to files, with the properties that were written back."""
    options = parameters.given(signature(_EXPORT).options, values)
    with parameters.connect(db, uri) as database:
        graph, layers = database.graph()
    if not graph.nodes:
        raise InputError("Nothing is loaded to export. See `supernet load --help`.")
    for path in resolve(_EXPORT)(out, graph, layers, **options):
        click.echo(path)


parameters.add_options(export, signature(_EXPORT).options)


@click.command()
@click.option(
    "--out", type=parameters.PATH, default="supernet-perspective.json", show_default=True, help="The file to write."
)
@parameters.database_options
def bloom(out: Path, db: Path | None, uri: str | None) -> None:
    """Write a Bloom perspective for this graph, and make the indexes that it needs."""
    from supernet.report.bloom import write_perspective

    with parameters.connect(db, uri) as database:
        database.index_names()
        write_perspective(out, database.outline())
    click.echo(out)
    note("In Bloom, open the perspective gallery and import this file.")


@click.command()
@click.argument("of", type=click.Choice(list(_PROJECTIONS)))
@parameters.format_option
@parameters.database_options
def network(of: str, format: str, db: Path | None, uri: str | None, **values: Any) -> None:
    """Print the network of actions that share an interest, or of interests that share a hobby."""
    options = parameters.given(signature(_PROJECTIONS[of]).options, values)
    with parameters.connect(db, uri) as database:
        layer = resolve(_PROJECTIONS[of])(database.supernetwork(), **options)
    print_table(layer.to_pandas(), format, most=SHOWN_ROWS)


parameters.add_options(network, signature(_PROJECTIONS["actions"]).options)


def _json_or_text(text: str) -> Any:
    """A value that is written back just as it was typed is JSON; 007 and 1e5 stay text."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return (
        value
        if not isinstance(value, int | float) or (json.dumps(value) == text and abs(value) < 2**63) or "." in text
        else text
    )
