"""`db.load`: files, DataFrames and derived layers into the database."""

import hashlib
import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import wraps
from typing import Any

import pandas as pd

from supernet.loader import files, load
from supernet.loader.reading import path_of
from supernet.loader.spellings import lookalikes
from supernet.model.dataset import Account, Dataset, LayerTable
from supernet.model.errors import InputError
from supernet.model.graph import RELATIONS, Relation
from supernet.model.ids import union
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.store import paging, parts
from supernet.store.connection import Connection
from supernet.store.planning import Mode, Step
from supernet.store.writing import write

_COUNTS = ["read", "loaded", "merged", "rejected", "left_out"]


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """What a write did.

    Attributes:
        table: A row for each layer, relation, list of nodes or result. Of a load's rows,
            read = loaded + merged + rejected + left_out.
        rejected: With `skip_bad_rows`, the rows that were not loaded, and why.
        keys: The keys of what it wrote.
    """

    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    rejected: pd.DataFrame | None = None
    keys: tuple[str, ...] = ()

    def to_pandas(self) -> pd.DataFrame:
        return self.table.copy()

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(index=False), *self.notes])


@dataclass(frozen=True, eq=False)
class Source:
    """A dataset, with the digest of what it was read from. That tells a repeated append from a new one."""

    dataset: Dataset
    digest: str

    @classmethod
    def read(cls, reader: Callable[..., Dataset], data: Any, **options: Any) -> "Source":
        dataset = reader(data, **options)
        if isinstance(data, pd.DataFrame):
            return cls(dataset, parts.fingerprint(data))
        if reader is load.stackexchange:  # a site has one dump, however it is packed
            return cls(dataset, "dump")
        with files.find(path_of(data), options.get("member")).open() as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        return cls(dataset, parts.fingerprint(digest, options.get("sheet")))


def _loading(reader: Callable[..., Dataset]) -> Callable[..., Summary]:
    """A method that reads as `reader` does and then writes, with the options of both."""

    @wraps(reader, assigned=("__name__", "__doc__"))
    def method(self: "Loads", data: str | os.PathLike[str] | pd.DataFrame, **options: Any) -> Summary:
        writing = {name: options.pop(name) for name in inspect.signature(self.sources).parameters if name in options}
        return self.sources([Source.read(reader, data, **options)], **writing)

    del method.__wrapped__
    return method


class Loads:
    """The ways into the database. Each takes `append`, `replace` and `dry_run`, as `sources` explains."""

    def __init__(self, connection: Connection, batch: int) -> None:
        self._connection, self._batch = connection, batch

    edges = _loading(load.edges)
    multiplex = _loading(load.multiplex)
    stackexchange = _loading(load.stackexchange)
    entities = _loading(load.entities)
    actions = _loading(load.actions)
    action_interests = _loading(load.action_interests)
    hobbies = _loading(load.hobbies)
    interests = _loading(load.interests)
    groups = _loading(load.groups)
    allocations = _loading(load.allocations)

    def sources(
        self,
        sources: Sequence[Source],
        study: str | None = None,
        *,
        append: bool = False,
        replace: bool = False,
        dry_run: bool = False,
    ) -> Summary:
        """Write datasets together.

        Args:
            append: Add to what is stored under the same name. The same file counts once.
            replace: Replace what is stored under the same name.
            dry_run: Check everything and show the summary, but write nothing.
        """
        if append and replace:
            raise InputError("Pass append (--append) or replace (--replace), not both.")
        found = parts.combined(part for source in sources for part in parts.of_dataset(source.dataset, source.digest))
        mode: Mode = "append" if append else "replace" if replace else "new"
        return self._write(found, [source.dataset for source in sources], mode, study, dry_run)

    def derived(self, data: Layer | Incidence, study: str | None = None, *, replace: bool = False) -> Summary:
        """Store a layer, or an incidence as the relation between its labels.

        Args:
            replace: Replace what is stored under the same name.
        """
        frame = data.ties()
        accounts = (Account(data.name, len(frame), len(frame)),)
        if isinstance(data, Layer):
            table = LayerTable(data.name, frame, data.directed, data.explicit, data.properties)
            dataset = Dataset(file="a derived layer", layers=(table,), accounts=accounts)
        else:
            dataset = Dataset(file="a derived table", relations={_relation(data): frame}, accounts=accounts)
        (part,) = parts.of_dataset(dataset, parts.DERIVED)
        return self._write([_with_origins(part, data)], [dataset], "replace" if replace else "new", study, False)

    def _write(
        self, found: list[parts.Part], datasets: list[Dataset], mode: Mode, study: str | None, dry_run: bool
    ) -> Summary:
        steps, notes = write(self._connection, found, mode=mode, study=study, dry_run=dry_run, batch=self._batch)
        read = [f"{dataset.file}: " * (len(datasets) > 1) + note for dataset in datasets for note in dataset.notes]
        notes = read + notes + self._spellings(steps)
        if dry_run:
            notes.append("This was a dry run: nothing was written.")
        rejected = [dataset.rejected for dataset in datasets if dataset.rejected is not None and len(dataset.rejected)]
        return Summary(
            _table(steps, datasets),
            tuple(dict.fromkeys(notes)),
            pd.concat(rejected, ignore_index=True) if rejected else None,
            tuple(step.record.key for step in steps if step.action != "dropped"),
        )

    def _spellings(self, steps: list[Step]) -> list[str]:
        """Notes on new entities that look like others in the database."""
        new = union(step.implied["Entity"] for step in steps if "Entity" in step.implied)
        return lookalikes(new, paging.read_ids(self._connection, "Entity").difference(new)) if len(new) else []


def _table(steps: list[Step], datasets: list[Dataset]) -> pd.DataFrame:
    """A row for each table of each file, then one for whatever else the write changed."""
    rows, unseen = [], dict.fromkeys(steps)
    for dataset in datasets:
        for account in dataset.accounts:
            own = (step for step in steps if dataset.file in step.record.files or step.action == "unchanged")
            step = min(own, key=lambda step: _distance(step, account.table), default=None)
            unseen.pop(step, None)  # type: ignore[arg-type]
            rows.append(asdict(account) | {"file": dataset.file} | (_outcome(step) if step else {}))
    rows += [{"table": step.record.name} | _outcome(step) for step in unseen if step.record.kind != "allocation"]
    return pd.DataFrame(rows, columns=["file", "table", "type", "status", *_COUNTS]).astype(
        dict.fromkeys(_COUNTS, "Int64")
    )


def _distance(step: Step, table: str) -> tuple[bool, bool]:
    record = step.record
    name = record.name.partition(" of ")[0] if record.kind == "nodes" else record.name
    return name != table, record.kind != "allocation"


def _outcome(step: Step) -> dict[str, str]:
    record = step.record
    return {"type": record.ties[0].split()[1] if record.ties else " ".join(record.labels), "status": step.action}


def _relation(incidence: Incidence) -> str:
    for name, relation in RELATIONS.items():
        if relation == Relation(relation.type, incidence.row_label, incidence.column_label):
            return name
    raise InputError(f"No relation leads from {incidence.row_label} to {incidence.column_label} nodes.")


def _with_origins(part: parts.Part, data: Layer | Incidence) -> parts.Part:
    return replace(part, origins=tuple(origin for origin in data.origins if origin.key != part.record.key))
