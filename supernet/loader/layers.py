"""Gathered ties as layers: split by a column, by sign and by window, then merged."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.loader import limits
from supernet.loader.options import Layering
from supernet.loader.pairs import Gathered
from supernet.loader.windows import Window, windows
from supernet.model import cells
from supernet.model.dataset import Account, LayerTable
from supernet.model.errors import InputError, listing

Arrays = dict[str, np.ndarray]
_CHECKED_FOR_SYMMETRY = 200_000


def layers(
    ties: Gathered, names: list[str], directed: bool, options: Layering, notes: list[str]
) -> list[tuple[LayerTable, Account]]:
    """A layer for each of `names`, sign and window. `directed` holds for ties that do not say."""
    found: list[tuple[LayerTable, Account]] = []
    remarks: dict[str, list[str]] = {}
    is_directed = np.full(len(names), directed)
    if "directed" in ties.arrays:
        arcs = ties.arrays["directed"] = np.where(ties.arrays["directed"] < 0, directed, ties.arrays["directed"] > 0)
        is_directed[:] = False
        is_directed[ties.arrays.get("layer", np.zeros(len(arcs), np.int8))[arcs]] = True
    is_directed &= not options.get("undirected")
    parts = list(_parts(ties, names, options))
    if options.get("window"):
        for at in np.flatnonzero(~is_directed).tolist():
            _mirror_all_or_none([arrays for of, _, _, arrays in parts if of == at], len(ties.sources))
    for at, name, properties, arrays in parts:
        count = len(arrays["source"])
        ids, matrix, loaded, remark = _merged(ties.sources, arrays, is_directed[at])
        frame = cells.to_frame(matrix, ids, ids)
        table = LayerTable(name, frame, bool(is_directed[at]), options.get("explicit"), properties)
        found.append((table, Account(name, count, loaded, count - loaded)))
        for said in filter(None, (remark, properties.get("partial") and "The log covers only part of {}.")):
            remarks.setdefault(said, []).append(f'"{name}"')
    notes += [remark.format(listing(named)) for remark, named in remarks.items()]
    return found


def uncounted(tables: list[LayerTable]) -> list[str]:
    """Notes on the ties that are stored but that no analysis counts."""
    frames = [table.frame for table in tables]
    counts = {
        "Self-ties": sum((frame["source"].array.codes == frame["target"].array.codes).sum() for frame in frames),
        "Ties of weight 0": sum((frame["weight"] == 0).sum() for frame in frames),
    }
    return [f"{kind}: {n:,}. They are stored, and no analysis counts them." for kind, n in counts.items() if n]


def _parts(ties: Gathered, names: list[str], options: Layering) -> Iterator[tuple[int, str, dict[str, Any], Arrays]]:
    """Each layer's position in `names`, full name, properties and rows."""
    arrays = ties.arrays
    if not len(arrays["source"]):
        return
    signs = [""]
    cuts: list[Window] = []
    key: Any = arrays.pop("layer", 0)
    if options.get("signed") and "weight" in arrays:
        signs = [" positive", " negative"]
        key = key * 2 + (arrays["weight"] < 0)
        arrays["weight"] = np.abs(arrays["weight"])
    if ties.span and (window := options.get("window")):
        times = arrays.pop("time")
        cuts = windows(window, times.min(), times.max(), ties.span)
        key = key * len(cuts) + np.searchsorted([cut.start for cut in cuts], times, "right") - 1
    groups = {0: slice(None)} if np.ndim(key) == 0 else pd.Series(key).groupby(key).indices
    if len(groups) > limits.LAYERS:
        raise InputError(
            f"That makes {len(groups):,} layers, and the limit is {limits.LAYERS:,}. "
            "Check layer_column (--layer-column), or lengthen window (--window)."
        )
    for number, rows in groups.items():
        number, cut = divmod(int(number), max(len(cuts), 1))
        at, sign = divmod(number, len(signs))
        name, properties = names[at] + signs[sign], {}
        if cuts and ties.span:
            name, properties = f"{name} {cuts[cut].name}", cuts[cut].properties(name, ties.span)
        yield at, name, properties, arrays if len(groups) == 1 else {k: a[rows] for k, a in arrays.items()}


def _mirror_all_or_none(cuts: list[Arrays], size: int) -> None:
    """A log lists each tie both ways only if all its windows do. Else a reply in one window is a second event."""
    matrices = (
        cells.merge(cut["source"], cut["target"], cut.get("weight", np.ones(len(cut["source"]))), (size, size))
        for cut in cuts
    )
    if not all(cells.fold(matrix)[1] for matrix in matrices):
        for cut in cuts:
            ends = cut["source"], cut["target"]
            cut["source"], cut["target"] = np.minimum(*ends), np.maximum(*ends)


def _merged(ids: pd.Index, arrays: Arrays, directed: bool) -> tuple[pd.Index, sp.csr_array, int, str]:
    """The ids in use, the ties, how many rows were not repeats, and a remark. Empties `arrays`."""
    source, target = arrays.pop("source"), arrays.pop("target")
    weight = arrays.pop("weight") if "weight" in arrays else np.ones(len(source))
    used = np.zeros(len(ids), dtype=bool)
    used[source] = used[target] = True
    if not used.all():
        renumbered = np.cumsum(used, dtype=np.int32) - 1
        ids, source, target = ids[used], renumbered[source], renumbered[target]
    shape = len(ids), len(ids)
    if directed and not (arcs := arrays.get("directed", np.True_)).all():
        one_way = cells.merge(source[arcs], target[arcs], weight[arcs], shape)
        both_ways, _ = cells.fold(cells.merge(source[~arcs], target[~arcs], weight[~arcs], shape))
        parts = [one_way.tocoo(), both_ways.tocoo(), sp.triu(both_ways, 1).T]
        rows, columns, weights = (np.concatenate([getattr(p, a) for p in parts]) for a in ("row", "col", "data"))
        remark = "In {}, which is directed, each undirected tie stands both ways."
        return ids, cells.merge(rows, columns, weights, shape), one_way.nnz + both_ways.nnz, remark
    matrix = cells.merge(source, target, weight, shape)
    del source, target, weight
    remark = ""
    if not directed:
        matrix, mirrored = cells.fold(matrix)
        remark = "Every tie of {} is listed both ways, and was taken once." if mirrored else ""
    elif matrix.nnz <= _CHECKED_FOR_SYMMETRY and cells.fold(matrix)[1]:
        remark = "Every tie of {} stands both ways. If direction means nothing there, pass --undirected."
    return ids, matrix, matrix.nnz, remark
