"""A command for each analysis."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from supernet.cli import parameters
from supernet.cli.printing import note, print_table, sentence
from supernet.model.errors import InputError, unknown
from supernet.model.names import check_result_name
from supernet.study.commands import INPUTS, Command
from supernet.study.signatures import signature

if TYPE_CHECKING:
    from supernet.model.result import Result

SHOWN_ROWS = 20


def analysis_command(command: Command) -> click.Command:
    options, sources = list(command.options.values()), signature(f"{INPUTS}.__init__").options

    @click.command(command.name, help=command.summary)
    @click.option("--write", is_flag=True, help="Write the result into the graph.")
    @click.option("--name", help="The name to write it under; it replaces the earlier result of that name.")
    @click.option("--top", type=click.IntRange(1), metavar="N", help="How many clusters or rows to show and write.")
    @click.option("--table", help="Print this one of the result's tables.")
    @click.option("--plot", type=parameters.PATH, metavar="FILE", help="Save the main figure: .png, .svg or .pdf.")
    @click.option("--figure", help="The figure that --plot saves instead.")
    @parameters.format_option
    @parameters.workers_option
    @parameters.database_options
    def analyse(
        write: bool, name: str | None, top: int | None, table: str | None, plot: Path | None, figure: str | None,
        format: str, workers: str | None, db: Path | None, uri: str | None, **values: Any,
    ) -> None:  # fmt: skip
        typed = {argument.name: values[argument.name] for argument in command.arguments}
        chosen = command.check(parameters.given(options, values) | typed)
        name = check_result_name(name or command.result_name(chosen))
        if (plot or figure) and not (plot and plot.suffix.lower() in (".png", ".svg", ".pdf")):
            raise InputError("--plot needs a file that ends in .png, .svg or .pdf.")
        from supernet.model.graph import TOP
        from supernet.study.inputs import Inputs

        with parameters.connect(db, uri) as database, parameters.working(workers):
            result = command.run(Inputs(database, **parameters.given(sources, values)), chosen)
            notes = list(result.notes)
            if write:
                notes += [*database.write(result, name, top=top or TOP), f'Written to the graph as "{name}".']
        _print(result, format, table, top)
        for text in notes:
            note(text)
        if plot:
            result.plot(figure).savefig(plot, dpi=150)

    analyse.params[:0] = [click.Argument([argument.name]) for argument in command.arguments]
    return parameters.add_options(analyse, [*options, *sources])


def _print(result: "Result", format: str, table: str | None, top: int | None) -> None:
    if format == "table" and table is None:
        for finding in result.findings():
            sentence(finding)
        for caption, frame in result.preview().items():
            print_table(frame, format, title=caption, most=top or SHOWN_ROWS)
        return
    tables = result.tables(top) if top else result.tables()
    if table is not None and table not in tables:
        raise unknown("table", table, tables)
    print_table(tables[table or next(iter(tables))], format, most=top or SHOWN_ROWS)
