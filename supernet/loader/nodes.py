"""Tables of nodes with their names and attributes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from supernet.loader.checking import Findings, Rows, checked
from supernet.loader.columns import given, key, usual
from supernet.loader.numbers import Numbers
from supernet.loader.options import Column, Reading
from supernet.loader.table import Chunk, Table, flags, is_list, is_text, texts_of
from supernet.model.dataset import Account
from supernet.model.errors import InputError
from supernet.model.graph import Nodes

KINDS = {
    "entities": "Entity",
    "actions": "Action",
    "interests": "Interest",
    "hobbies": "Hobby",
    "groups": "Group",
}
_GAPS = pa.array(["NA", "N/A", "#N/A", "NaN", "nan", "null", "NULL", "None", "-"])
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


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
        columns[_property(table.names[at], columns, findings)] = _typed(rows, at, options)
    frame = pd.DataFrame({found: _series(array) for found, array in columns.items()})
    repeats = np.zeros(len(frame), dtype=bool)
    twice = np.flatnonzero(rows.good)[frame["id"][rows.good].duplicated(keep=False).to_numpy()]
    repeats[twice] = frame.iloc[twice].astype("str").duplicated().to_numpy()
    differs = np.zeros_like(repeats)
    differs[twice] = frame["id"].iloc[twice].duplicated().to_numpy() & ~repeats[twice]
    rows.reject(differs, ids, "is on an earlier row with other values")
    frame = frame[rows.good & ~repeats].sort_values("id", ignore_index=True)
    merged = int(repeats.sum())
    kind = next(kind for kind, found in KINDS.items() if found == label)
    account = Account(
        kind if label == "Entity" else f"{label.lower()} list",
        len(frame) + merged + rows.rejected,
        len(frame),
        merged,
        rows.rejected,
    )
    return Nodes(label, frame), account


def id_column(table: Table, label: str, stated: Column | None) -> int:
    """The stated column, the one named "id", the first if its name is usual, another such, or the first."""
    if (column := given(table, stated)) is not None:
        return column
    names = [name.lower() for name in table.names]
    if "id" in names:
        return names.index("id")
    found = usual(table, label) or 0
    values = table.values(found)
    first_is_id = names[0].endswith("id") or len(set(values)) < len(values)
    return 0 if first_is_id and names[0] else found


def whole(table: Table, findings: Findings, options: Reading) -> Rows:
    """All the table's rows in one chunk."""
    chunks = list(table.chunks)
    columns, faults, offset = [], {}, 0
    for at in range(len(table.names)):
        parts = [chunk.columns[at] for chunk in chunks]
        try:
            joined = pa.concat_tables([pa.table([p], ["c"]) for p in parts], promote_options="permissive")[
                "c"
            ]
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


def _typed(rows: Rows, column: int, options: Reading) -> pa.Array:
    """The column as integers, floats, booleans, lists or text. Codes such as 007 stay text."""
    array = rows.chunk.columns[column]
    kind = array.type
    if is_list(array):
        plain = pa.types.is_integer(kind.value_type) or pa.types.is_floating(kind.value_type)
        return array if plain or is_text(array.flatten()) else rows.text(column)
    texts = rows.text(column) if rows.good.all() else pc.if_else(rows.good, rows.text(column), None)
    if pa.types.is_boolean(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        array = array if pa.types.is_boolean(kind) else array.cast(pa.float64())
        return pc.if_else(texts.is_valid(), array, None)
    if rows.table.typed and not pa.types.is_integer(kind):
        return texts
    values = pc.if_else(pc.is_in(texts, _GAPS), None, texts)
    if values.null_count == len(values) or _any(values, r"^([+-]?0\d|\+)"):
        return texts
    if not _any(values, r"(?i)^(true|false)$", invert=True):
        return pc.equal(pc.utf8_lower(values), "true")
    if not _any(values, r"^-?\d+$", invert=True):
        try:
            return values.cast(pa.int64())
        except pa.ArrowInvalid:
            return texts
    if _any(values, r"^[^\p{L}]*([eE][+-]?\d+)?$", invert=True):
        return texts
    numbers, ambiguous = Numbers(options.get("decimal"), rows.table.separator).read(values)
    if not (np.isfinite(numbers) | ambiguous | flags(values.is_null())).all():
        return texts
    rows.reject(ambiguous, column, "is ambiguous: state the decimal mark with decimal (--decimal)")
    return pa.array(numbers, from_pandas=True)


def _any(texts: pa.Array, pattern: str, invert: bool = False) -> bool:
    matches = pc.match_substring_regex(texts, pattern)
    return bool(matches.false_count if invert else matches.true_count)


def _series(array: pa.Array) -> pd.Series:
    if is_list(array):
        lists = [items and [item for item in items if item is not None] for items in array.to_pylist()]
        return pd.Series(lists, dtype=object)
    return array.to_pandas(types_mapper=_NULLABLE.get)
