"""Seeded, heavy-tailed generated inputs."""

import numpy as np
import scipy.sparse as sp

import supernet as sn


def heavy_cells(rows: int, columns: int, cells: int, seed: int, *, loops: bool = True) -> sp.coo_array:
    """Exactly `cells` distinct cells whose row and column counts follow power laws, with small whole weights.

    The hubs are the same for every seed, as they are across the layers of one site.
    """
    rng = np.random.default_rng(seed)

    def draw(size: int, count: int) -> np.ndarray:
        ranks = (size * rng.random(count) ** 2.5).astype(np.int64)
        return np.random.default_rng(size).permutation(size)[ranks]

    keys = np.empty(0, dtype=np.int64)
    while len(keys) < cells:
        row, column = draw(rows, cells), draw(columns, cells)
        keys = np.union1d(keys, (row * columns + column)[loops | (row != column)])
    keys = rng.choice(keys, cells, replace=False)
    return sp.coo_array((rng.geometric(0.5, cells).astype(float), np.divmod(keys, columns)), shape=(rows, columns))


def heavy_layer(nodes: int, ties: int, seed: int, *, directed: bool = True) -> sn.Layer:
    cells = heavy_cells(nodes, nodes, ties, seed, loops=False)
    return sn.Layer.from_scipy(cells, name=f"layer{seed}", directed=directed)


def heavy_incidence(rows: int, columns: int, cells: int, seed: int) -> sn.Incidence:
    return sn.Incidence.from_scipy(heavy_cells(rows, columns, cells, seed))
