"""Commands for whole studies."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from supernet.cli import parameters
from supernet.cli.printing import note, sentence
from supernet.model.errors import InputError
from supernet.study.file import Study, read_study, standard_analyses

if TYPE_CHECKING:
    from supernet.model.result import Result

_DEMO_QUERY = (
    "MATCH (e:Entity) RETURN e.community AS community, e.planted AS planted, count(*) AS users ORDER BY users DESC"
)


@click.command()
@click.argument("study", type=parameters.PATH)
@click.option("--data", type=parameters.PATH, metavar="DIR", help="Where the study's files are.  [default: beside it]")
@click.option(
    "--out",
    type=parameters.PATH,
    default="supernet-out",
    show_default=True,
    metavar="DIR",
    help="Where to leave the report, tables and figures.",
)
@click.option("--replace", is_flag=True, help="Also replace data of the same name that this study did not load.")
@parameters.workers_option
@parameters.database_options
def run(
    study: Path, data: Path | None, out: Path, replace: bool, workers: str | None, db: Path | None, uri: str | None
) -> None:
    """Run a study file: load, analyse, write back, report."""
    _run(read_study(study, data), parameters.place(db, uri), out, workers, replace)


@click.command()
@click.option(
    "--out",
    type=parameters.PATH,
    default="supernet-demo",
    show_default=True,
    metavar="DIR",
    help="Where to leave the data, the database and the report.",
)
@parameters.workers_option
@parameters.database_options
def demo(out: Path, workers: str | None, db: Path | None, uri: str | None) -> None:
    """Generate a small site with planted communities, and run its study."""
    from supernet.study.demo import write_demo

    place = parameters.place(db, uri, default=out / "db")
    _run(read_study(write_demo(out)), place, out, workers, replace=False)
    where = f"--{'db' if isinstance(place, Path) else 'uri'} {shlex.quote(str(place))}"
    click.echo(f'\nTry a query:\n  supernet query {where} \\\n    "{_DEMO_QUERY}"')
    if isinstance(place, Path):
        click.echo(f"When you are done:\n  supernet db stop {where}")


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@click.option(
    "--out", type=parameters.PATH, metavar="FILE", help="The study file to write.  [default: FOLDER/study.toml]"
)
def init(folder: Path, out: Path | None) -> None:
    """Draft a study file from the files in a folder, and say what was guessed."""
    from supernet.loader.draft import draft
    from supernet.study.drafting import study_text

    path = out or folder / "study.toml"
    if path.exists():
        raise InputError(f"{path} exists already. Name another file with --out.")
    found = draft(folder)
    for guess in found.guesses:
        note(f"{guess.file}: {guess.reason}")
    for file, why in found.passed_over.items():
        note(f"{file}: passed over. {why}")
    if not found.guesses:
        raise InputError(f"Nothing in {folder} looks like network data.")
    path.write_text(study_text(found, folder, path), encoding="utf-8")
    click.echo(path)
    note(f"Check the guesses there, then: supernet run {shlex.quote(str(path))}")


@click.command()
@click.option(
    "--out",
    type=parameters.PATH,
    default="report.html",
    show_default=True,
    metavar="PATH",
    help="The HTML file, or its folder.",
)
@click.option("--title", default="supernet report", help="The report's heading.")
@parameters.workers_option
@parameters.database_options
def report(out: Path, title: str, workers: str | None, db: Path | None, uri: str | None) -> None:
    """Run the standard analyses on what is loaded and write a report. The graph stays as it is."""
    from supernet.study.inputs import Inputs
    from supernet.study.running import analyse, write_study_report

    study = Study(name="report", title=title, analyses=standard_analyses())
    with parameters.connect(db, uri) as database, parameters.working(workers):
        inputs = Inputs(database)
        analyse(study, inputs, write=False)
        if not inputs.results:
            raise InputError("Nothing is loaded to report on. See `supernet load --help`.")
        path = write_study_report(
            study, inputs, out if out.suffix.lower() in (".html", ".htm") else out / "report.html"
        )
    _print(inputs.results, path)


def _run(study: Study, place: Path | str, out: Path, workers: str | None, replace: bool) -> None:
    from supernet.store.database import connect
    from supernet.study.running import read_sources, run_study

    sources = read_sources(study)
    with connect(place) as database, parameters.working(workers):
        outcome = run_study(study, sources, database, out, replace=replace)
    _print(outcome.results, outcome.report)
    if outcome.failures:
        raise InputError("\n".join(f"[{name}] could not be done: {why}" for name, why in outcome.failures.items()))


def _print(results: "dict[str, Result]", report: Path) -> None:
    for result in results.values():
        if findings := result.findings():
            click.secho(f"\n{result.title}", bold=True)
            sentence(" ".join(findings[:3]))
    click.echo(f"\nReport: {report.resolve()}")
