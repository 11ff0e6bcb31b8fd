"""Latent tastes: implicit matrix factorisation by alternating least squares.

With c the confidence of a filled cell, the vectors minimise

    sum over filled cells of (1 + c) (1 - p.q)^2 + sum over empty cells of (p.q)^2 + sum of penalty |vector|^2

where a vector's penalty grows with the square root of its cells, as the noise in them does.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numba import njit

from supernet.analytics.recommendation.signals import phrases
from supernet.analytics.similarity.kernels import Arrays
from supernet.analytics.similarity.search import arrays, blocks_of
from supernet.model.parallel import map_blocks

RANK = 64
_ROUNDS, _STEPS, _FINAL_STEPS = 8, 3, 20
_TOLERANCE = 1e-5
"""What the solver can leave of an affinity of 0."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Taste:
    """Vectors of entities and of columns, on the axes in which the columns' Gram matrix is diagonal.

    The first columns are the items; the others are whatever else entities have. With `reflexive`, the items
    are the entities and each has itself, which draws it to those that have it.
    """

    name = "taste"
    column_names: pd.Index
    reflexive: bool
    confidence: sp.csr_array
    penalties: np.ndarray
    entities: np.ndarray
    columns: np.ndarray
    gram: np.ndarray

    @classmethod
    def fit(
        cls,
        weights: sp.csr_array,
        column_names: pd.Index,
        random: np.random.Generator,
        *,
        confidence: float,
        penalty: float,
        reflexive: bool,
    ) -> "Taste":
        """Factorise a matrix whose weights are about 1. The lower the penalty, the finer the tastes."""
        if reflexive:
            weights = weights + sp.eye_array(*weights.shape, format="csr")
        by_entity = weights * confidence
        by_column = by_entity.T.tocsr()
        of_entities, of_columns = (penalty * np.sqrt(weights.sum(axis=axis) + 3, dtype=np.float32) for axis in (1, 0))
        entities = np.zeros((weights.shape[0], RANK), np.float32)
        columns = random.standard_normal((weights.shape[1], RANK), np.float32) / 20
        for _ in range(_ROUNDS):
            entities, columns, _ = _improve(by_entity, of_entities, entities, columns, _STEPS)
            columns, entities, _ = _improve(by_column, of_columns, columns, entities, _STEPS)
        entities, columns, gram = _improve(by_entity, of_entities, entities, columns, _FINAL_STEPS)
        return cls(
            column_names=column_names.append(pd.Index(["their own circle"], dtype="str")),
            reflexive=reflexive,
            confidence=by_entity,
            penalties=of_entities,
            entities=entities,
            columns=columns,
            gram=gram,
        )

    def on(self, rows: np.ndarray) -> "_Tastes":
        return _Tastes(self, rows)


@dataclass(frozen=True, eq=False)
class _Tastes:
    taste: Taste
    rows: np.ndarray

    def propose(self, count: int, barred: sp.csr_array, standing: np.ndarray) -> sp.csr_array:
        """Nothing: a search would compare every entity with every item."""
        return sp.csr_array(barred.shape)

    def strength(self, chosen: np.ndarray) -> np.ndarray:
        affinities = _affinities(self.taste.entities[self.rows], self.taste.columns, chosen)
        return np.maximum(affinities - _TOLERANCE, 0)

    def reasons(self, chosen: np.ndarray) -> list[str]:
        taste, rows = self.taste, self.rows
        own = arrays(taste.confidence[rows]), taste.penalties[rows], taste.entities[rows]
        found = _main_terms(*own, taste.columns, taste.gram, chosen)
        if taste.reflexive:
            found[:, :, 1:][found[:, :, 1:] == rows[:, None, None]] = len(taste.column_names) - 1
        return phrases("Fits their taste, above all for {two}", taste.column_names, *found[chosen >= 0].T)


def _improve(
    confidence: sp.csr_array, penalties: np.ndarray, free: np.ndarray, fixed: np.ndarray, steps: int
) -> Arrays:
    """Better `free` vectors, the `fixed` ones and their diagonal Gram matrix, all on that matrix's axes."""
    gram, axes = np.linalg.eigh(fixed.T @ fixed)
    free, fixed = free @ axes, fixed @ axes
    rows = confidence.shape[0]
    blocks = blocks_of(rows, max(1, rows * 40_000 // max(confidence.nnz, 1)))
    shared = arrays(confidence), penalties, free, fixed, gram, steps
    parts = map_blocks(_solve, blocks, *shared, description="Learning tastes")
    return np.concatenate(list(parts)), fixed, gram


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _dot(first: np.ndarray, second: np.ndarray) -> np.float32:
    total = np.float32(0)
    for axis in range(RANK):
        total += first[axis] * second[axis]
    return total


@njit(cache=True, nogil=True, fastmath=True)
def _solve(
    span: tuple[int, int],
    confidence: Arrays,
    penalties: np.ndarray,
    free: np.ndarray,
    fixed: np.ndarray,
    gram: np.ndarray,
    steps: int,
) -> np.ndarray:
    """Steps of conjugate gradients on each row's (G + penalty + sum of c q q') p = sum of (1 + c) q."""
    indptr, indices, data = confidence
    solved = free[span[0] : span[1]].copy()
    residual, direction = np.empty(RANK, np.float32), np.empty(RANK, np.float32)
    image = np.empty(RANK, np.float32)
    for row in range(span[0], span[1]):
        vector, size = solved[row - span[0]], np.float32(0)
        for step in range(steps + 1):
            probe = direction if step else vector  # step 0 finds the residual
            for axis in range(RANK):
                image[axis] = (gram[axis] + penalties[row]) * probe[axis]
            for cell in range(indptr[row], indptr[row + 1]):
                other = fixed[indices[cell]]
                pull = np.float32(data[cell] * _dot(other, probe) - (0 if step else 1 + data[cell]))
                for axis in range(RANK):
                    image[axis] += pull * other[axis]
            length = size / _dot(direction, image) if step else np.float32(0)
            for axis in range(RANK):
                vector[axis] += length * probe[axis]
                residual[axis] = residual[axis] - length * image[axis] if step else -image[axis]
            before, size = size, _dot(residual, residual)
            if size < 1e-12:
                break
            for axis in range(RANK):
                direction[axis] = residual[axis] + size / before * direction[axis] if step else residual[axis]
    return solved


@njit(cache=True, nogil=True, fastmath=True)
def _affinities(entities: np.ndarray, columns: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    values = np.zeros(chosen.shape)
    for row in range(len(chosen)):
        for slot in range(chosen.shape[1]):
            if chosen[row, slot] >= 0:
                values[row, slot] = _dot(entities[row], columns[chosen[row, slot]])
    return values


@njit(cache=True, nogil=True, fastmath=True)
def _main_terms(
    confidence: Arrays,
    penalties: np.ndarray,
    entities: np.ndarray,
    columns: np.ndarray,
    gram: np.ndarray,
    chosen: np.ndarray,
) -> np.ndarray:
    """For each chosen item, how many of the entity's columns add to p.q, and the two that add most.

    At the optimum, p is the sum over the entity's own columns of (1 + c - c p.q) q / (G + penalty).
    """
    indptr, indices, data = confidence
    found, part = np.zeros((*chosen.shape, 3), np.int32), np.empty(RANK, np.float32)
    for row in range(len(chosen)):
        highest = np.zeros((chosen.shape[1], 2))
        for cell in range(indptr[row], indptr[row + 1]):
            own = columns[indices[cell]]
            pull = np.float32(1 + data[cell] * (1 - _dot(entities[row], own)))
            for axis in range(RANK):
                part[axis] = pull * own[axis] / (gram[axis] + penalties[row])
            for slot in range(chosen.shape[1]):
                term = _dot(part, columns[chosen[row, slot]]) if chosen[row, slot] >= 0 else 0.0
                found[row, slot, 0] += term > 0
                if term > highest[slot, 0]:
                    found[row, slot, 1], found[row, slot, 2] = indices[cell], found[row, slot, 1]
                    highest[slot, 0], highest[slot, 1] = term, highest[slot, 0]
                elif term > highest[slot, 1]:
                    found[row, slot, 2], highest[slot, 1] = indices[cell], term
    return found
