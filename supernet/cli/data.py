"""Commands that put data in, list it and take it out."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from supernet.cli import parameters
from supernet.cli.printing import note, print_table
from supernet.model.errors import InputError, unknown
from supernet.study.commands import DERIVATIONS, INPUTS, LOADS
from supernet.study.signatures import resolve, signature

if TYPE_CHECKING:
    from supernet.store.loads import Summary

_GENERATORS = {"site": "supernet.generation.site:generate_site", "layers": "supernet.generation.scale:generate_layers"}


def _load_command(kind: str) -> click.Command:
    command, writing = LOADS[kind], signature("supernet.store.loads:Loads.sources").options

    @click.command(kind, help=command.summary)
    @click.argument("file", type=parameters.PATH)
    @parameters.format_option
    @parameters.database_options
    def load_file(file: Path, format: str, db: Path | None, uri: str | None, **values: Any) -> None:
        options = parameters.given(command.options.values(), values)
        from supernet.store.loads import Source

        source = Source.read(resolve(command.targets[0]), file, **options)
        with parameters.connect(db, uri, create=True) as database:
            summary = database.load.sources([source], **parameters.given(writing, values))
        _print(summary, format)
        if summary.rejected is not None:
            from supernet.report.tables import write_csv

            names = (Path(f"{file.resolve().stem}.rejected{f'-{n}' if n > 1 else ''}.csv") for n in itertools.count(1))
            path = next(name for name in names if not name.exists())
            write_csv(summary.rejected, path)
            note(f"The rejected rows are in {path}.")

    return parameters.add_options(load_file, [*command.options.values(), *writing])


def _derive_command(kind: str) -> click.Command:
    command, writing = DERIVATIONS[kind], signature("supernet.store.loads:Loads.derived").options
    sources = signature(f"{INPUTS}.__init__").options

    @click.command(kind, help=command.summary)
    @parameters.format_option
    @parameters.workers_option
    @parameters.database_options
    def derive_data(format: str, workers: str | None, db: Path | None, uri: str | None, **values: Any) -> None:
        options = command.check(parameters.given(command.options.values(), values))
        from supernet.study.inputs import Inputs

        with parameters.connect(db, uri) as database, parameters.working(workers):
            derived = command.run(Inputs(database, **parameters.given(sources, values)), options)
            _print(database.load.derived(derived, **parameters.given(writing, values)), format)

    return parameters.add_options(derive_data, [*command.options.values(), *writing, *sources])


def _generate_command(kind: str) -> click.Command:
    declared = signature(_GENERATORS[kind])

    @click.command(kind, help=declared.summary)
    @click.argument("folder", type=parameters.PATH)
    def generate_files(folder: Path, **values: Any) -> None:
        if folder.is_dir() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Name a new folder, so that no file of yours is overwritten.")
        for path in resolve(_GENERATORS[kind])(folder, **parameters.given(declared.options, values)):
            click.echo(path)

    return parameters.add_options(generate_files, declared.options)


load = parameters.LazyGroup("load", LOADS, _load_command, help="Load a file into the graph.")
derive = parameters.LazyGroup(
    "derive", DERIVATIONS, _derive_command, help="Store a layer, or hobbies, made from other data."
)
generate = parameters.LazyGroup(
    "generate", _GENERATORS, _generate_command, help="Write generated data into a new folder."
)


@click.command()
@parameters.format_option
@parameters.database_options
def layers(format: str, db: Path | None, uri: str | None) -> None:
    """List the layers, with their sizes. Self-ties are not counted."""
    with parameters.connect(db, uri, create=True) as database:
        table = database.layer_table()
    print_table(table, format)
    if table.empty:
        note("No layer is loaded. Try `supernet load edges FILE`, or `supernet demo`.")


@click.command()
@click.argument("names", nargs=-1)
@click.option("--study", help="Drop all that the study of this name loaded and wrote.")
@click.option("--dry-run", is_flag=True, help="Say what would go, but remove nothing.")
@parameters.database_options
def drop(names: tuple[str, ...], study: str | None, dry_run: bool, db: Path | None, uri: str | None) -> None:
    """Remove layers, relations (such as interests), allocations or results. What an analyst added stays."""
    if not names and study is None:
        raise InputError("Say what to drop: a layer, a relation such as interests, an allocation or a result.")
    with parameters.connect(db, uri) as database:
        records = database.catalog().values()
        of_study = [f"{record.kind}:{record.name}" for record in records if study and record.study == study]
        if study is not None and not of_study:
            raise unknown("study", study, {record.study for record in records if record.study})
        for text in database.drop(*names, *of_study, dry_run=dry_run):
            note(text)


def _print(summary: "Summary", format: str) -> None:
    print_table(summary.table, format)
    for text in summary.notes:
        note(text)
