"""Permutations of the nodes, and p-values from what they give."""

import itertools
import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numba import njit, uint64

from supernet.analytics.networks.machine import aligned_zeros
from supernet.model.options import Seed
from supernet.model.parallel import map_blocks, spans
from supernet.model.streams import stream

Alternative = Literal["greater", "less", "two-sided"]

LEVEL = 0.05
"""The p-value up to which a finding calls something more than chance."""

_LANES = 16
"""Permutations to a cache line. A block has a multiple of them."""
_BLOCK_STEPS = 1 << 19


def enumerates(n: int, n_resamples: int) -> bool:
    """Whether n nodes have so few permutations that each is taken once."""
    return n <= 20 and math.factorial(n) <= n_resamples


def identity(n: int) -> np.ndarray:
    """The nodes as they are, in the layout of `permuted`."""
    return np.arange(n, dtype=np.uint32).reshape(n, 1)


def permuted(
    statistic: Callable[..., np.ndarray], *shared: Any, n: int, steps: int, n_resamples: int, rng: Seed
) -> np.ndarray:
    """`statistic(orders, *shared)`, a row for each permutation of n nodes, where one takes about `steps`.

    Each column of `orders` is a permutation, so that one pass over the ties serves many of them.
    """
    if enumerates(n, n_resamples):
        return statistic(np.array(list(itertools.permutations(range(n))), dtype=np.uint32).T.copy(), *shared)
    blocks = spans(n_resamples, _LANES * min(max(_BLOCK_STEPS // (steps + 4 * n), 1), 64))
    parts = map_blocks(_block, blocks, statistic, n, rng, *shared, description="Permuting nodes")
    return np.concatenate(list(parts))


def p_value(observed: float, null: np.ndarray, alternative: Alternative, enumerated: bool = False) -> float:
    """(1 + count) / (1 + resamples) of the null values as extreme as the observed one, ties included.

    If `enumerated`, the observed one is among them already, and nothing is added.
    """
    if np.isnan(observed):
        return np.nan
    turns: dict[str, Callable] = {"greater": np.positive, "less": np.negative, "two-sided": np.abs}
    turn = turns[alternative]
    count = np.count_nonzero(turn(null) >= turn(observed) - 1e-13 - 1e-10 * abs(observed))
    return float(count / len(null) if enumerated else (1 + count) / (1 + len(null)))


def holm(p_values: Any) -> np.ndarray:
    """Holm's step-down correction over the p-values that are not missing.

    >>> holm([0.01, np.nan, 0.04, 0.03]).round(2).tolist()
    [0.03, nan, 0.06, 0.06]
    """
    adjusted = np.array(p_values, dtype=np.float64)
    order = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    adjusted[order] = np.minimum(np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def _block(span: tuple[int, int], statistic: Callable, n: int, rng: Seed, *shared: Any) -> np.ndarray:
    random, orders = stream(rng, "permutations", span[0]), np.empty((span[1] - span[0], n), dtype=np.uint32)
    for start, stop in spans(len(orders), max(1, 65_536 // n)):
        _shuffle(orders[start:stop], random.random((stop - start, n)))
    columns = aligned_zeros((n, len(orders)), np.uint32)
    _transpose(orders, columns)
    return statistic(columns, *shared)


@njit(cache=True, nogil=True)
def _shuffle(orders: np.ndarray, uniform: np.ndarray) -> None:
    """Fill each row by the inside-out Fisher-Yates shuffle, several times faster than numpy's own."""
    for row in range(len(orders)):
        for node in range(orders.shape[1]):
            place = uint64(np.int64(uniform[row, node] * (node + 1)))
            orders[row, node] = orders[row, place]
            orders[row, place] = node


@njit(cache=True, nogil=True)
def _transpose(rows: np.ndarray, columns: np.ndarray) -> None:
    for node in range(len(columns)):
        for lane in range(len(rows)):
            columns[node, lane] = rows[lane, node]
