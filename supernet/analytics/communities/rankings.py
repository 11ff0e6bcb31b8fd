"""How far the rankings that layers give to allocations agree."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

_BARELY = 0.001
_CURVE_POINTS = 25

PAIR_COLUMNS = [
    "measure",
    "layer_a",
    "layer_b",
    "allocations",
    "tau",
    "tau_a_null_b",
    "tau_b_null_a",
    "tau_equal_counts",
    "tau_equal_counts_null",
    "k",
    "overlap",
    "overlap_null",
    "overlap_expected",
    "tau_top",
    "informative",
]


def kendall(scores: np.ndarray, strata: Iterable[np.ndarray] | None = None) -> np.ndarray:
    """Kendall's tau-b between all columns at once, each two on the rows that both have.

    With `strata`, only pairs of rows from the same stratum count.

    >>> float(kendall(np.array([[1, 1], [2, 3], [3, 2], [4, 4]]))[0, 1].round(3))
    0.667
    """
    concordant, untied = np.zeros((2, scores.shape[1], scores.shape[1]))
    for rows in [scores] if strata is None else (scores[stratum] for stratum in strata):
        for at in range(1, len(rows)):
            signs = np.sign(rows[:at] - rows[at]).astype(np.float32)
            known = np.isfinite(signs)
            signs[~known] = 0
            concordant += signs.T @ signs
            untied += np.abs(signs).T @ known.astype(np.float32)
    scale = np.sqrt(untied * untied.T)
    return np.divide(concordant, scale, out=np.full_like(scale, np.nan), where=scale > 0)


def informative(scores: np.ndarray) -> bool | None:
    """Whether over a tenth of the scores are further than 0.001 from their median; None if there are not two."""
    known = scores[np.isfinite(scores)]
    return bool((np.abs(known - np.median(known)) > _BARELY).mean() > 0.1) if len(known) > 1 else None


def compare_rankings(
    measure: str, layers: Sequence[str], real: np.ndarray, null: np.ndarray, counts: np.ndarray, k: int | None
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """For scores of allocations (sorted by name) by layers: a row for each pair of layers, the curves of
    their top-k overlap, and each layer's tau against its own null."""
    scored = np.isfinite(real).any(axis=1)
    scores, size = np.hstack([real, null])[scored].round(12), len(layers)
    tau = kendall(scores)
    within = kendall(scores, pd.Series(counts[scored]).groupby(counts[scored]).indices.values())
    varies = [informative(column) for column in scores.T]
    rows, curves = [], []
    for a, b in itertools.combinations(range(size), 2):
        both = scores[np.isfinite(scores[:, a] + scores[:, b])][:, [a, b, size + a, size + b]]
        count = len(both)
        top = min(count, k or max(1, count // 10))
        head = measure, layers[a], layers[b]
        taus = tau[a, b], tau[a, size + b], tau[b, size + a], within[a, b]
        at_top: Sequence[float] = [np.nan] * 4
        if varies[a] and varies[b] and count:
            ranks = np.argsort(np.argsort(-both, axis=0, kind="stable"), axis=0).T
            overlap, with_null = (_overlaps(*ranks[:2]), (_overlaps(*ranks[[0, 3]]) + _overlaps(*ranks[[1, 2]])) / 2)
            common = both[ranks[:2].max(axis=0) < top, :2]
            at_top = overlap[top - 1], with_null[top - 1], top**2 / count, kendall(common)[0, 1]
            for each in np.unique(np.linspace(1, count, _CURVE_POINTS).astype(int)):
                curves.append((*head, each, overlap[each - 1], with_null[each - 1], each**2 / count))
        within_null = (within[a, size + b] + within[b, size + a]) / 2
        both_vary = None if None in (varies[a], varies[b]) else varies[a] and varies[b]
        rows.append((*head, count, *taus, within_null, top, *at_top, both_vary))
    curve_columns = [*PAIR_COLUMNS[:3], "k", "overlap", "overlap_null", "overlap_expected"]
    pairs = pd.DataFrame(rows, columns=PAIR_COLUMNS).astype({"informative": "boolean"})
    return pairs, pd.DataFrame(curves, columns=curve_columns), np.diag(tau, size)


def _overlaps(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For k = 1, 2, ...: how many rows are in the top k of both rankings."""
    return np.cumsum(np.bincount(np.maximum(one, other), minlength=len(one)))
