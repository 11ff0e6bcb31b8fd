"""The items that are worth scoring for an entity, and each signal's evidence for them."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from supernet.analytics.recommendation import walks
from supernet.analytics.recommendation.evidence import scaled
from supernet.analytics.recommendation.signals import Evidence
from supernet.analytics.recommendation.task import Task

POPULAR = 0.3
"""What the most popular item counts among the proposals, where each signal's strongest counts 1."""


def candidates(
    task: Task, rows: np.ndarray, evidence: Sequence[Evidence], count: int, each: int, popular: int
) -> np.ndarray:
    """For each entity, the `count` items that are proposed most strongly, or -1 where there are fewer.

    Each signal proposes `each` items, and popularity proposes `popular`.
    """
    barred = task.barred(rows)
    count = min(count, barred.shape[1])
    proposed = _relative(most_popular(task, barred, popular)) * POPULAR
    for signal in evidence:
        proposed = proposed + _relative(signal.propose(each, barred, task.popularity))
    return walks.as_chosen(walks.heaviest(proposed, count, task.popularity), count)


def most_popular(task: Task, barred: sp.csr_array, count: int) -> sp.csr_array:
    """For each row, the most popular items that are not barred, with their popularity."""
    enough = count + np.diff(barred.indptr).max(initial=0)
    popular = walks.heaviest(sp.csr_array(task.popularity[None, :], dtype=np.float64), enough)
    return walks.strongest(sp.csr_array(np.ones((barred.shape[0], 1))), popular, count, barred)


def _relative(matrix: sp.csr_array) -> sp.csr_array:
    return scaled(matrix, rows=1 / np.maximum(matrix.max(axis=1).toarray(), 1e-300))
