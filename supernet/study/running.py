"""Running a study: load, derive, analyse, write back, report."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supernet.model.errors import InputError
from supernet.model.result import Result
from supernet.report.files import WRITTEN, keep_only
from supernet.report.images import write_figures
from supernet.report.page import write_report
from supernet.report.tables import write_csv, write_tables
from supernet.store.database import Database
from supernet.store.loads import Source, Summary
from supernet.study.file import Study, Task, read_study
from supernet.study.inputs import AbsentError, Inputs
from supernet.study.signatures import resolve

log = logging.getLogger("supernet")

_LAYER_OPTIONS = ("layers", "layer", "predictors", "friends")


@dataclass(frozen=True, eq=False)
class Outcome:
    """A study's results by name, its report, and why any analysis could not be done."""

    results: dict[str, Result]
    report: Path
    failures: dict[str, str]


def run(
    study: str | os.PathLike[str],
    db: Database,
    *,
    data: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] = "supernet-out",
    replace: bool = False,
) -> Outcome:
    """Make the database match a study file, and leave report.html, tables/ and figures/ in `out`.

    Args:
        data: The folder of the study's files. By default the study file's own.
        replace: Also replace data of the same name that this study did not load.
    """
    found = read_study(Path(study), None if data is None else Path(data))
    return run_study(found, read_sources(found), db, Path(out), replace=replace)


def read_sources(study: Study) -> list[Source]:
    """All of a study's files, read and checked."""
    with _stage("Read the files"):
        return [
            Source.read(resolve(load.command.targets[0]), file, **load.options)
            for load in study.loads
            for file in load.files
        ]


def run_study(study: Study, sources: list[Source], db: Database, out: Path, *, replace: bool = False) -> Outcome:
    """Run a study whose files were read. `sources` is emptied, to free their memory."""
    out.mkdir(parents=True, exist_ok=True)
    own: list[str] = []
    if sources:
        with _stage("Loaded the graph"):
            summary = db.load.sources(sources, study.name, replace=replace)
        own += _tell(summary)
        _save_rejected(summary, out / "rejected.csv")
        sources.clear()
    inputs = Inputs(db, own if study.loads else None, study.name, cypher=study.cypher, undirected=study.undirected)
    for task in study.derivations:
        with _stage(f"Derived {task.name}"):
            derived = task.command.run(inputs, _options(study, task))
            inputs.adopt(_tell(db.load.derived(derived, study.name, replace=replace)))
    wanted = {*inputs.own, *(f"result:{task.name}" for task in study.analyses)}
    _drop_others(db, study, wanted)
    failures = analyse(study, inputs, write=True)
    _drop_others(db, study, {*inputs.own, *(f"result:{name}" for name in inputs.results)})
    with _stage("Wrote the report"):
        report = write_study_report(study, inputs, out / "report.html")
        keep_only(out / "tables" / WRITTEN, write_tables(out / "tables", inputs.results, study.top))
        keep_only(out / "figures" / WRITTEN, write_figures(out / "figures", inputs.results))
    return Outcome(inputs.results, report, failures)


def analyse(study: Study, inputs: Inputs, *, write: bool) -> dict[str, str]:
    """Run the analyses into `inputs.results`. One that its data does not allow stops no other; return why."""
    for options in (_options(study, task) for task in study.analyses):
        for value in filter(None, map(options.get, _LAYER_OPTIONS)):
            inputs.layers(layers=[name for name in ([value] if isinstance(value, str) else value) if name != "none"])
    failures = {}
    for task in study.analyses:
        try:
            with _stage(f"Ran {task.name}"):
                result = inputs.results[task.name] = task.command.run(inputs, _options(study, task))
                for note in inputs.db.write(result, task.name, top=study.top, study=study.name) if write else ():
                    log.info("%s", note)
        except InputError as error:
            if not task.optional:
                failures[task.name] = str(error)
            elif not isinstance(error, AbsentError):
                log.info("Left out %s: %s", task.name, error)
    return failures


def write_study_report(study: Study, inputs: Inputs, path: Path) -> Path:
    layers = []
    with suppress(AbsentError):
        layers = inputs.layers()
    return write_report(
        path,
        inputs.results,
        title=study.title,
        about=study.about,
        layers=layers,
        network=inputs.network(),
        attributes=inputs.attributes(),
    )


def _options(study: Study, task: Task) -> dict[str, Any]:
    shared = {"rng": study.seed, "friends": study.friends}
    return {name: value for name, value in shared.items() if value is not None} | task.options


def _tell(summary: Summary) -> tuple[str, ...]:
    log.info("%s", summary)
    return summary.keys


def _save_rejected(summary: Summary, path: Path) -> None:
    if summary.rejected is not None:
        write_csv(summary.rejected, path)
        log.info("The rejected rows are in %s.", path)
    keep_only(path.with_name(WRITTEN), [] if summary.rejected is None else [path])


def _drop_others(db: Database, study: Study, wanted: set[str]) -> None:
    """Remove what an earlier version of this study wrote, and this one does not."""
    records = [record for record in db.catalog().values() if record.study == study.name and record.key not in wanted]
    for note in db.drop(*(f"{record.kind}:{record.name}" for record in records)):
        log.info("%s", note)


@contextmanager
def _stage(done: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    log.info("%s in %.1f s.", done, time.monotonic() - began)
