"""Tables of nodes with their names and attributes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from supernet.loader.attributes import series, typed
from supernet.loader.checking import Findings, Rows, checked
from supernet.loader.columns import given, key, usual
from supernet.loader.options import Column, Reading
from supernet.loader.table import Chunk, Table, texts_of
from supernet.model.dataset import NOUNS, Account
from supernet.model.errors import InputError
from supernet.model.graph import Nodes

KINDS = {"entities": "Entity", "actions": "Action", "interests": "Interest", "hobbies": "Hobby", "groups": "Group"}


def nodes(
    table: Table,
    label: str,
    options: Reading,
    findings: Findings,
    id: Column | None = None,
    name: Column | None = None,
    attributes: Sequence[Column] | None = None,
) -> tuple[Nodes, Account]:
    """A node for each id. A row that repeats another is merged, and one that contradicts it is bad."""
    ids = id_column(table, label, id)
    caption = given(table, name)
    if caption is None:
        caption = usual(table, "name", [ids])
    if attributes is None:
        chosen = [at for at, found in enumerate(table.names) if at not in (ids, caption) and found]
    else:
        chosen = [at for at in (given(table, column) for column in attributes) if at is not None]
    if id is None and len(table.names) > 1 and key(table.names[ids]) != "id":
        findings.notes.append(f'Took "{table.names[ids] or "column 1"}" as the id.')
    rows = whole(table, findings, options)
    columns = {"id": rows.ids(ids)} | ({} if caption is None else {"name": rows.text(caption)})
    for at in chosen:
        columns[_property(table.names[at], columns, findings)] = typed(rows, at, options.get("decimal"))
    frame = pd.DataFrame({found: series(array) for found, array in columns.items()})
    repeats = np.zeros(len(frame), dtype=bool)
    twice = np.flatnonzero(rows.good)[frame["id"][rows.good].duplicated(keep=False).to_numpy()]
    repeats[twice] = frame.iloc[twice].astype("str").duplicated().to_numpy()
    differs = np.zeros_like(repeats)
    differs[twice] = frame["id"].iloc[twice].duplicated().to_numpy() & ~repeats[twice]
    rows.reject(differs, ids, "is on an earlier row with other values")
    frame = frame[rows.good & ~repeats].sort_values("id", ignore_index=True)
    merged = int(repeats.sum())
    account = Account(NOUNS[label], len(frame) + merged + rows.rejected, len(frame), merged, rows.rejected)
    return Nodes(label, frame), account


def id_column(table: Table, label: str, stated: Column | None) -> int:
    """The stated column, the one named "id", one with a usual name, or else the first."""
    if (column := given(table, stated)) is not None:
        return column
    names = [name.lower() for name in table.names]
    if "id" in names:
        return names.index("id")
    found = usual(table, label) or 0
    values = table.values(found)
    repeats = len(set(values)) < len(values) and len(set(table.values(0))) == len(table.sample)
    first_is_id = names[0].endswith("id") or repeats
    return 0 if first_is_id and names[0] else found


def whole(table: Table, findings: Findings, options: Reading) -> Rows:
    """All the table's rows in one chunk."""
    chunks = list(table.chunks)
    columns, faults, offset = [], {}, 0
    for at in range(len(table.names)):
        parts = [chunk.columns[at] for chunk in chunks]
        try:
            joined = pa.concat_tables([pa.table([p], ["c"]) for p in parts], promote_options="permissive")["c"]
        except pa.ArrowException:
            joined = pa.chunked_array([texts_of(part) for part in parts], pa.string())
        columns.append(joined.combine_chunks())
    for chunk in chunks:
        faults.update({offset + at: cause for at, cause in chunk.faults.items()})
        offset += len(chunk.lines)
    if not offset or not columns:
        raise InputError(f"{table.file} has no rows.")
    lines = np.concatenate([chunk.lines for chunk in chunks])
    (rows,) = checked(replace(table, chunks=[Chunk(columns, lines, faults)]), findings, options)
    return rows


def _property(name: str, taken: dict[str, pa.Array], findings: Findings) -> str:
    """A name that the graph can store: not taken, as "id" is, and without a leading underscore."""
    stem = stored = name.lstrip("_") or "attribute"
    number = 1
    while stored in taken:
        number += 1
        stored = f"{stem}_{number}"
    if stored != name:
        findings.notes.append(f'The attribute "{name}" is stored as "{stored}".')
    return stored
