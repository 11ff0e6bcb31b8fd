"""The null model: a layer's ties shuffled with every degree kept."""

import math
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from numba import njit, uint8, uint32, uint64

from supernet.model import cells
from supernet.model.layer import Layer
from supernet.model.options import Count, Seed
from supernet.model.result import analysis
from supernet.model.streams import stream

_SLOTS = 8
"""Slots of the hash table for each tie, at least."""
_FEWEST_TRIALS = 2_000
_LOWEST_ACCEPTANCE = 0.02


@analysis
def rewire(layer: Layer, *, swaps: Count = 10, rng: Seed = 0) -> Layer:
    """Shuffle a layer's ties at random, keeping each node's in- and out-degree and all the weights.

    Two ties a->b and c->d become a->d and c->b, unless that makes a loop or a double tie. Every step is as
    likely as its reverse, so in the long run all the networks that swaps can reach are equally likely.

    Args:
        swaps: About how many successful swaps to make for each tie.
        rng: The seed.
    """
    matrix = layer.matrix if layer.directed else sp.triu(layer.matrix, format="csr")
    ties = np.column_stack([cells.row_of_cells(matrix), matrix.indices]).astype(np.uint32)
    if len(ties) > 1:
        _mix(ties, layer.directed, swaps, stream(rng, "rewire", layer.name))
    mixed = cells.merge(ties[:, 0], ties[:, 1], matrix.data, matrix.shape)
    mixed = cells.canonical(mixed if layer.directed else mixed + mixed.T)
    return replace(layer, name=f"{layer.name} rewired", matrix=mixed, properties={}, self_ties=0, zero_ties=0)


def null_layer(layer: Layer, draw: int, rng: int) -> Layer:
    """One of a series of independently rewired layers."""
    return rewire(layer, rng=stream(rng, "null", draw))


def _mix(ties: np.ndarray, directed: bool, swaps: int, random: np.random.Generator) -> None:
    """Measure how many trials succeed, then run as many rounds as the swaps need."""
    table = np.empty(1 << (_SLOTS * len(ties)).bit_length(), dtype=np.uint8)

    def run(rounds: int) -> int:
        return _swap_ends(ties, directed, table, random.integers(2**64, size=(rounds, 2), dtype=np.uint64))

    pilot = math.ceil(_FEWEST_TRIALS / len(ties))
    acceptance = max(run(pilot) / (pilot * len(ties)), _LOWEST_ACCEPTANCE)
    run(math.ceil(swaps / acceptance) - 1)


@njit(cache=True, nogil=True)
def _swap_ends(ties: np.ndarray, directed: bool, table: np.ndarray, seeds: np.ndarray) -> int:
    """In each round, try to swap each tie with a random one. Returns the number of swaps.

    The table counts ties by hash and holds no keys, so a trial needs no search and no branch. A swap needs
    the new ties' slots empty, which rules out double ties, and the old ties alone in theirs, which makes its
    reverse just as possible. Each round hashes anew, so a collision holds no tie back for long.
    """
    count, mask, swapped = uint64(len(ties)), uint64(len(table) - 1), 0
    for turn in range(len(seeds)):
        salt, state = seeds[turn, 0], seeds[turn, 1]
        table[:] = 0
        for one in range(count):
            slot = _hash(ties[one, 0], ties[one, 1], directed, salt) & mask
            table[slot] += uint8(table[slot] < 2)
        for one in range(count):
            state += uint64(0x9E3779B97F4A7C15)
            random = _scramble(state)
            other = uint64(np.int64(random >> uint64(11)) * 2.0**-53 * len(ties))
            end = uint64(1) if directed else random & uint64(1)
            a, b, c, d = ties[one, 0], ties[one, 1], ties[other, uint64(1) - end], ties[other, end]
            ab, cd = _hash(a, b, directed, salt) & mask, _hash(c, d, directed, salt) & mask
            ad, cb = _hash(a, d, directed, salt) & mask, _hash(c, b, directed, salt) & mask
            free = (table[ab] == 1) & (table[cd] == 1) & (table[ad] == 0) & (table[cb] == 0)
            swap = uint8(free & (a != d) & (c != b) & (ad != cb))
            table[ab] -= swap
            table[cd] -= swap
            table[ad] += swap
            table[cb] += swap
            change = uint32((b ^ d) * swap)
            ties[one, 1] = b ^ change
            ties[other, end] = d ^ change
            swapped += swap
    return swapped


@njit(cache=True, nogil=True)
def _hash(source: int, target: int, directed: bool, salt: int) -> int:
    if not directed:
        source, target = min(source, target), max(source, target)
    return _scramble((uint64(source) << uint64(32) | uint64(target)) + salt)


@njit(cache=True, nogil=True)
def _scramble(word: int) -> int:
    """The output function of SplitMix64."""
    word = (word ^ (word >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> uint64(27))) * uint64(0x94D049BB133111EB)
    return word ^ (word >> uint64(31))
