"""What a community stands for: its distinctive interests, its central members and its stability."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model.allocations import indicator
from supernet.model.cells import row_of_cells
from supernet.model.incidence import Incidence

SHOWN = 5
_LEAST_G = 6.63
"""The likelihood-ratio statistic at p = 0.01."""


def distinctive_interests(ids: pd.Index, labels: np.ndarray, profiles: Incidence | None) -> pd.DataFrame:
    """Each community's interests that most outnumber chance, by the likelihood ratio G of holders.

    `share` is that of its members with a profile who hold the interest, and `elsewhere` that of all others.
    """
    from scipy.special import rel_entr

    profiles = profiles or Incidence.from_scipy(np.zeros((0, 0)))
    holds = profiles.on(ids).sign()
    described = np.diff(holds.indptr) > 0
    members = indicator(labels, labels.max() + 1).T
    counts = (members @ holds).tocoo()
    community, interest = counts.coords
    size, holders, everyone = (members @ described)[community], holds.sum(axis=0)[interest], described.sum()
    share, overall = counts.data / size, holders / max(everyone, 1)
    elsewhere = (holders - counts.data) / np.maximum(everyone - size, 1)
    cells = counts.data, size - counts.data, holders - counts.data, everyone - size - holders + counts.data
    expected = np.array([size, size, everyone - size, everyone - size])
    score = 2 * rel_entr(cells, expected * [overall, 1 - overall, overall, 1 - overall]).sum(axis=0)
    frame = pd.DataFrame(
        {"community": community + 1, "at": interest, "score": score, "share": share, "elsewhere": elsewhere}
    )
    frame = frame[(share > overall) & (counts.data > 1) & (frame.score >= _LEAST_G)]
    frame = frame.sort_values(["community", "score", "at"], ascending=[True, False, True])
    frame = frame.groupby("community").head(SHOWN).reset_index(drop=True)
    at = frame.pop("at").to_numpy()
    frame.insert(1, "interest", profiles.columns[at])
    frame.insert(2, "name", profiles.column_names[at])
    return frame


def inner_strength(graph: sp.csr_array, labels: np.ndarray) -> np.ndarray:
    """The weight of each node's ties within its own community."""
    rows = row_of_cells(graph)
    return np.bincount(rows, graph.data * (labels[rows] == labels[graph.indices]), len(labels))


def stability(labels: np.ndarray, others: Iterable[np.ndarray]) -> np.ndarray:
    """For each community, the mean over other partitions of its best Jaccard match in them."""
    members = indicator(labels, labels.max() + 1)
    size, best = members.sum(axis=0), []
    for other in others:
        common = (members.T @ indicator(other, other.max() + 1)).tocsr()
        common.data /= size[row_of_cells(common)] + np.bincount(other)[common.indices] - common.data
        best.append(common.max(axis=1).toarray())
    return np.mean(best, axis=0)
