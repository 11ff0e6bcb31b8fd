"""A table's good rows as arrays of numbers, gathered chunk by chunk."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from supernet.loader.checking import Findings, Rows, checked
from supernet.loader.codes import Codes
from supernet.loader.numbers import AMBIGUOUS, Numbers
from supernet.loader.options import Layering
from supernet.loader.roles import DIRECTIONS, Roles
from supernet.loader.table import Chunk, Table, flags, is_list, texts_of
from supernet.loader.times import Times
from supernet.loader.windows import Span
from supernet.model.errors import InputError

_TYPES = {"weight": np.float64, "directed": np.int8, "time": np.float64}


@dataclass
class Gathered:
    """The kept rows, and a count of the others.

    Attributes:
        arrays: "source" and "target" as positions in `sources` and `targets`, and where the table has them
            "weight", "layer" as positions in `layers`, "directed" (1, 0, or -1 if not stated) and "time".
        alone: The sources whose list of targets is empty.
    """

    sources: pd.Index
    targets: pd.Index
    layers: pd.Index
    arrays: dict[str, np.ndarray]
    span: Span | None
    rejected: int
    left_out: int
    alone: pd.Index


def gather(table: Table, roles: Roles, options: Layering, findings: Findings, one_mode: bool) -> Gathered:
    """Check and encode the rows. With `one_mode`, sources and targets share their ids."""
    sources, layers, alone = Codes(2 if one_mode else 1), Codes(), Codes()
    targets = sources if one_mode else Codes()
    parts: dict[str, bytearray] = {}
    numbers = Numbers(options.get("decimal"), table.separator)
    times = None if roles.time is None else Times(roles.time, options)
    first, last = np.inf, -np.inf
    rejected = outside = lonely = unweighted = 0
    listed = replace(table, chunks=(_unlisted(c, roles.target, options.get("split")) for c in table.chunks))
    for rows in checked(listed, findings, options):
        source = rows.ids(roles.source)
        if isinstance(rows.chunk, _Items):
            empty = rows.good & flags(rows.text(roles.target).is_null())
            alone.add(source.filter(empty))
            lonely += int(empty.sum())
            rows.good &= ~empty
        target = rows.ids(roles.target)
        layer = None if roles.layer is None else rows.ids(roles.layer)
        values = {}
        if roles.weight is not None:
            values["weight"], blank = _weights(rows, roles.weight, numbers, options.get("signed", False))
            unweighted += blank
        if roles.direction is not None:
            values["directed"] = _directions(rows, roles.direction)
        if times:
            seconds = times.read(rows)
            first, last = seconds[rows.good].min(initial=first), seconds[rows.good].max(initial=last)
            since, until = times.bound("since"), times.bound("until")
            within = (seconds >= (-np.inf if since is None else since)) & (
                seconds < (np.inf if until is None else until)
            )
            outside += int((rows.good & ~within).sum())
            rows.good &= within
            if options.get("window"):
                values["time"] = seconds
        for ids, array, column in ((sources, source, 0), (targets, target, int(one_mode)), (layers, layer, 0)):
            if array is not None:
                ids.add(array if rows.good.all() else array.filter(rows.good), column)
        for name, array in values.items():
            parts.setdefault(name, bytearray()).extend(array[rows.good].tobytes())
        rejected += rows.rejected
    findings.notes += roles.notes
    if unweighted:
        findings.notes.append(f"{unweighted:,} rows have no weight, and count 1 each.")
    if outside:
        findings.notes.append(f"Left out {outside:,} rows outside the period.")
    arrays = {name: np.frombuffer(parts.pop(name), _TYPES[name]) for name in list(parts)}
    if one_mode:
        source_ids, (arrays["source"], arrays["target"]) = sources.finish()
        target_ids = source_ids
    else:
        source_ids, (arrays["source"],) = sources.finish()
        target_ids, (arrays["target"],) = targets.finish()
    layer_ids, (layer_codes,) = layers.finish()
    if roles.layer is not None:
        arrays["layer"] = layer_codes
    span = Span(first, last, times.bound("since"), times.bound("until"), times.dated) if times else None
    with np.errstate(over="ignore"):
        if not np.isfinite(np.abs(arrays.get("weight", 0)).sum()):
            raise InputError(f"{table.file}: the weights add up to more than a float holds. Scale them down.")
    if span and span.since is not None and span.until is not None and span.since >= span.until:
        raise InputError("since (--since) should be before until (--until).")
    return Gathered(source_ids, target_ids, layer_ids, arrays, span, rejected, outside + lonely, alone.finish()[0])


class _Items(Chunk):
    """A chunk with a row for each item of its lists, and one without a target for each empty list."""


def _unlisted(chunk: Chunk, column: int, split: str | None) -> Chunk:
    lists = chunk.columns[column]
    if not is_list(lists):
        if not split:
            return chunk
        lists = pc.split_pattern(texts_of(lists), split)
    items, parents = lists.flatten(), pc.list_parent_indices(lists).to_numpy()
    filled = np.flatnonzero(flags(texts_of(items).is_valid()) & ~np.isin(parents, list(chunk.faults)))
    bare = np.setdiff1d(np.arange(len(lists)), parents[filled])
    rows = np.concatenate([bare, parents[filled]])
    columns = [array.take(rows) if at != column else array for at, array in enumerate(chunk.columns)]
    columns[column] = pa.concat_arrays([pa.nulls(len(bare), items.type), items.take(filled)])
    faults = {int(np.searchsorted(bare, at)): cause for at, cause in chunk.faults.items()}
    return _Items(columns, chunk.lines[rows], faults)


def _weights(rows: Rows, column: int, numbers: Numbers, signed: bool) -> tuple[np.ndarray, int]:
    """The weights, and how many rows have none."""
    array = rows.chunk.columns[column]
    if pa.types.is_integer(array.type) or pa.types.is_floating(array.type) or pa.types.is_boolean(array.type):
        weights = array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False, writable=True)
        blank = flags(array.is_null())
    else:
        weights, ambiguous = numbers.read(rows.text(column))
        rows.reject(ambiguous, column, AMBIGUOUS)
        blank = flags(rows.text(column).is_null())
    if rows.table.typed:
        rows.reject(blank, column, "is NaN or missing")
    weights[blank] = 1
    mark = " with a decimal comma" if numbers.mark == "," else ""
    rows.reject(~np.isfinite(weights), column, f"is not a finite number{mark}")
    if not signed:
        rows.reject(weights < 0, column, "is negative (signed, --signed, makes two layers of such ties)")
    return weights, int((blank & rows.good).sum())


def _directions(rows: Rows, column: int) -> np.ndarray:
    words = pc.utf8_lower(rows.text(column))
    directed = pa.array(DIRECTIONS.values()).take(pc.index_in(words, pa.array(list(DIRECTIONS))))
    rows.reject(flags(directed.is_null()) & flags(words.is_valid()), column, "is not directed or undirected")
    return directed.cast(pa.int8()).fill_null(-1).to_numpy()
