"""As much of a network as a report can carry, compressed."""

import bisect
import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model.errors import listing
from supernet.model.ids import as_ids, positions
from supernet.model.layer import Layer
from supernet.model.result import Result
from supernet.model.supernetwork import Supernetwork
from supernet.report import display
from supernet.report.explorer import reasons, scenes
from supernet.report.explorer.census import Census, take_census
from supernet.report.explorer.rows import heaviest, steps

MAX_ENTITIES = 60_000
MAX_TIES = 600_000
MAX_BYTES = 4_000_000
_ATTRIBUTES = 12


@dataclass(frozen=True)
class View:
    """`packed` is JSON in gzip. `notes` say what it leaves out."""

    packed: bytes
    notes: list[str]


def network_view(
    results: Mapping[str, Result], layers: Sequence[Layer], network: Supernetwork, attributes: pd.DataFrame
) -> View:
    """The best-connected entities and their heaviest ties: all of both, if they fit into `MAX_BYTES`."""
    partition = next((result for result in results.values() if result.analysis == "communities"), None)
    census = take_census(layers, network, attributes, partition)
    by_degree = np.argsort(-census.degree, kind="stable")
    casts = scenes.casts(census, by_degree)
    order = pd.unique(np.concatenate([*casts.values(), by_degree]))  # whoever is drawn is never left out
    drawn = len(np.unique(np.concatenate([*casts.values()])))
    shown = _shown(attributes)
    fixed = _scenery(layers, census, casts, order[:drawn])

    share = 1.0
    while True:
        kept = order[: max(drawn, int(share * min(len(order), MAX_ENTITIES)))]
        ties = _ties(layers, census.ids[kept], int(share * MAX_TIES))
        data = fixed | _entities(census, kept, shown)
        data |= {"layers": ties, "lists": reasons.lists(results, network, census.ids[kept])}
        packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)
        if len(packed) <= MAX_BYTES or len(kept) == drawn:
            break
        share *= 0.9 * MAX_BYTES / len(packed)

    notes = []
    held, total = sum(len(layer["targets"]) for layer in ties), sum(layer.n_edges for layer in layers)
    if len(kept) < len(order):
        notes.append(f"To stay small, this file holds the {len(kept):,} best-connected of {len(order):,} entities.")
    if held < total:
        notes.append(f"This file holds {held:,} of the {total:,} ties: each entity's heaviest to others in it.")
    if left := [name for name in attributes if name != "name" and name not in shown]:
        notes.append(f"Attributes left out: {listing(left)}.")
    return View(packed, notes)


def _shown(attributes: pd.DataFrame) -> pd.DataFrame:
    return attributes.drop(columns="name", errors="ignore").iloc[:, :_ATTRIBUTES]


def _scenery(
    layers: Sequence[Layer], census: Census, casts: dict[int, np.ndarray], drawn: np.ndarray
) -> dict[str, Any]:
    ties = sum(layer.on(census.ids[drawn]) for layer in layers)
    number = pd.Index(drawn)
    laid_out = {
        key: scenes.scene(number.get_indexer(cast), ties, census.community[drawn]) for key, cast in casts.items()
    }
    whole = laid_out.pop(-1)
    return {
        "tied": int(np.count_nonzero(census.degree)),
        "whole": whole,
        "cores": list(laid_out.values()),
        "bridges": scenes.bridges(layers, census, len(laid_out)) if laid_out else [],
    }


def _entities(census: Census, kept: np.ndarray, attributes: pd.DataFrame) -> dict[str, Any]:
    ids, community = census.ids[kept], census.community[kept]
    used = np.unique(community[community >= 0])
    values = attributes.reset_index(drop=True).astype(object).reindex(positions(ids, as_ids(attributes.index)))
    return {
        "ids": ids.tolist(),
        "names": np.where(census.names[kept] == ids, "", census.names[kept]).tolist(),
        "degree": census.degree[kept].tolist(),
        "community": np.where(community >= 0, np.searchsorted(used, community), -1).tolist(),
        "communities": [
            {"label": display.text(label), "size": size, "interests": census.marks.get(label, "")}
            for label, size in census.communities.iloc[used].items()
        ],
        "communityCount": len(census.communities),
        "attributes": [
            {"name": str(name), "values": column.map(display.text, na_action="ignore").fillna("").tolist()}
            for name, column in values.items()
        ],
    }


def _ties(layers: Sequence[Layer], ids: pd.Index, room: int) -> list[dict[str, Any]]:
    """The ties among `ids`; if there is no room for all, the same number of the heaviest from each row."""
    matrices = [layer.on(ids) for layer in layers]
    if sum(matrix.nnz / (1 if layer.directed else 2) for layer, matrix in zip(layers, matrices, strict=True)) > room:
        lengths = np.concatenate([np.diff(matrix.indptr) for matrix in matrices])
        most = bisect.bisect(range(1, len(ids)), room, key=lambda cut: np.minimum(lengths, cut).sum())
        matrices = [_thinned(matrix, max(most, 1)) for matrix in matrices]
    found = []
    for layer, matrix in zip(layers, matrices, strict=True):
        cells = (matrix if layer.directed else sp.tril(matrix.maximum(matrix.T), format="csr")).tocoo()
        distinct, codes = np.unique(cells.data, return_inverse=True)
        found.append(
            {
                "name": layer.name,
                "directed": layer.directed,
                "sources": steps(cells.row),
                "targets": cells.col.tolist(),
                "weights": np.array([float(f"{weight:.6g}") for weight in distinct])[codes].tolist(),
            }
        )
    return found


def _thinned(matrix: sp.csr_array, most: int) -> sp.csr_array:
    cells = matrix.tocoo()
    kept = heaviest(cells.row, cells.data, most)
    return sp.csr_array((cells.data[kept], (cells.row[kept], cells.col[kept])), shape=matrix.shape)
