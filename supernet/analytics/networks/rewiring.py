"""The null model: a layer's ties shuffled with every degree kept."""

import math
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from numba import njit, uint8, uint32, uint64

from supernet.analytics.networks.machine import count_bits, prefetch
from supernet.model import cells
from supernet.model.layer import Layer
from supernet.model.options import Count, Seed
from supernet.model.result import analysis
from supernet.model.streams import stream

_SLOTS = 8
"""Slots of the hash table for each tie, at least."""
_BATCH = 32
"""Trials whose memory is fetched together before any of them is made."""
_FEWEST_TRIALS = 2_000
_LOWEST_ACCEPTANCE = 0.02
_IDLE_ROUNDS = 20
"""Rounds without a swap, after which the degrees are taken to allow no other network."""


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
    ties, weights = np.column_stack([cells.row_of_cells(matrix), matrix.indices]), matrix.data
    random, n = stream(rng, "rewire", layer.name), layer.n_nodes
    if 2 * layer.matrix.nnz <= n * (n - 1):
        ties = _mixed(ties, layer.directed, swaps, random)
    else:  # few swaps are possible among the ties, but many among the untied pairs
        weights = weights[np.lexsort((random.random(len(ties)), ties[:, 0]))]
        untied = _mixed(_other_pairs(ties, n, layer.directed), layer.directed, swaps, random)
        ties = _other_pairs(untied, n, layer.directed)
    mixed = cells.merge(ties[:, 0], ties[:, 1], weights, matrix.shape)
    mixed = cells.canonical(mixed if layer.directed else mixed + mixed.T)
    return replace(layer, name=f"{layer.name} rewired", matrix=mixed, properties={}, self_ties=0, zero_ties=0)


def null_layer(layer: Layer, draw: int, rng: Seed) -> Layer:
    """One of a series of independently rewired layers."""
    return rewire(layer, rng=stream(rng, "null", draw))


def _other_pairs(pairs: np.ndarray, n: int, directed: bool) -> np.ndarray:
    """The pairs that are not among these. Only for a layer that is dense itself."""
    other = ~np.eye(n, dtype=bool)
    other[pairs[:, 0], pairs[:, 1]] = False
    return np.argwhere(other if directed else np.triu(other & other.T))


def _mixed(pairs: np.ndarray, directed: bool, swaps: int, random: np.random.Generator) -> np.ndarray:
    """Measure how many trials succeed, then run as many rounds as the swaps need."""
    if len(pairs) < 2:
        return pairs
    ties = pairs.astype(np.uint32, order="C")
    table = np.empty(1 << (_SLOTS * len(ties)).bit_length(), dtype=np.uint8)

    def run(rounds: int) -> int:
        return _swap_ends(ties, directed, table, random.integers(2**64, size=(rounds, 2), dtype=np.uint64))

    pilot = math.ceil(_FEWEST_TRIALS / len(ties))
    acceptance = run(pilot) / (pilot * len(ties))
    if acceptance or run(_IDLE_ROUNDS):
        run(math.ceil(swaps / max(acceptance, _LOWEST_ACCEPTANCE)) - 1)
    return ties


@njit(cache=True, nogil=True)
def _swap_ends(ties: np.ndarray, directed: bool, table: np.ndarray, seeds: np.ndarray) -> int:
    """In each round, try to swap each tie with a random one. Returns the number of swaps.

    The table counts ties by hash and holds no keys, so a trial needs no search. A swap needs
    the new ties' slots empty, which rules out double ties, and the old ties alone in theirs, which makes its
    reverse just as possible. Each round hashes anew, so a collision holds no tie back for long.
    """
    count, swapped = len(ties), 0
    shift = uint64(64 - count_bits(uint64(len(table) - 1)))
    others, ends = np.empty(_BATCH, np.uint32), np.empty(_BATCH, np.uint32)
    for turn in range(len(seeds)):
        hashing, state = (directed, seeds[turn, 0] | uint64(1), shift), seeds[turn, 1]
        table[:] = 0
        for one in range(count):
            later = min(one + _BATCH, count - 1)
            prefetch(table, _slot(ties[later, 0], ties[later, 1], hashing))
            slot = _slot(ties[one, 0], ties[one, 1], hashing)
            table[slot] += uint8(table[slot] < 2)
        for first in range(0, count, _BATCH):
            trials = min(_BATCH, count - first)
            for trial in range(trials):
                state += uint64(0x9E3779B97F4A7C15)
                random = _scramble(state)
                others[trial] = np.int64(np.int64(random >> uint64(11)) * 2.0**-53 * count)
                ends[trial] = uint64(directed) | random & uint64(1)
                prefetch(ties, 2 * np.int64(others[trial]))
            for trial in range(trials):
                one, other, end = first + trial, others[trial], ends[trial]
                a, b, c, d = ties[one, 0], ties[one, 1], ties[other, end ^ uint32(1)], ties[other, end]
                for slot in _slots(a, b, c, d, hashing):
                    prefetch(table, slot)
            for trial in range(trials):
                one, other, end = first + trial, others[trial], ends[trial]
                a, b, c, d = ties[one, 0], ties[one, 1], ties[other, end ^ uint32(1)], ties[other, end]
                ab, cd, ad, cb = _slots(a, b, c, d, hashing)
                free = (table[ab] == 1) & (table[cd] == 1) & (table[ad] == 0) & (table[cb] == 0)
                if free & (a != d) & (c != b) & (ad != cb):
                    table[ab] = table[cd] = 0
                    table[ad] = table[cb] = 1
                    ties[one, 1], ties[other, end] = d, b
                    swapped += 1
    return swapped


@njit(cache=True, nogil=True)
def _slots(a: int, b: int, c: int, d: int, hashing: tuple) -> tuple[int, int, int, int]:
    """The slots of two ties, and of the two that a swap makes."""
    return _slot(a, b, hashing), _slot(c, d, hashing), _slot(a, d, hashing), _slot(c, b, hashing)


@njit(cache=True, nogil=True)
def _slot(source: int, target: int, hashing: tuple) -> int:
    """The multiply-shift hash of a tie."""
    directed, multiplier, shift = hashing
    if not directed:
        source, target = min(source, target), max(source, target)
    return (uint64(source) << uint64(32) | uint64(target)) * multiplier >> shift


@njit(cache=True, nogil=True)
def _scramble(word: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    word = (word ^ (word >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> uint64(27))) * uint64(0x94D049BB133111EB)
    return word ^ (word >> uint64(31))
