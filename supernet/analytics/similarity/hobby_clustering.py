"""Hobbies for a site that has none: interests that the same entities have."""

from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.similarity.vectors import unit_vectors
from supernet.model.cells import canonical
from supernet.model.errors import InputError
from supernet.model.incidence import Incidence
from supernet.model.options import Count
from supernet.model.result import analysis
from supernet.model.supernetwork import Supernetwork

CORE = 1_000
"""How many of the commonest interests shape the hobbies."""

_DIMENSIONS = 40
_MOST_CHOSEN = 30
_HOLDERS = 5


@analysis
def cluster_hobbies(
    interests: Incidence | None = None, network: Supernetwork | None = None, *, count: Count | None = None
) -> Incidence:
    """Cluster the interests into hobbies, each named after its commonest interests.

    Interests are compared by who has them: in `interests`, or without those through the network's actions.
    The 1,000 commonest are placed by the leading eigenvectors of their cosines and joined by Ward's method.
    Any other goes to the hobby whose holders are most like its own, if it shares a holder with one.

    Args:
        count: How many hobbies to make; by default the number up to 30 with the best silhouette.
    """
    profiles = interests or (network or Supernetwork()).profiles(level="interest")
    weights = unit_vectors(profiles.matrix, "log").T.tocsr()
    holders, vectors = np.diff(weights.indptr), unit_vectors(weights)
    commonest = np.argsort(-holders, kind="stable")[: np.count_nonzero(holders)]
    if len(commonest) < max(count or 0, 3):
        raise InputError(
            f"Entities have {len(commonest):,} interests, too few to cluster"
            + (f" into {count:,} hobbies. Lower count (--count)." if count else ".")
        )
    if (count or 0) > CORE:
        raise InputError(f"count (--count) is {count:,}, and the limit is {CORE:,}.")
    common = np.count_nonzero(holders >= _HOLDERS)
    core = commonest[: min(CORE, max(common, 2 * (count or 10)))]
    labels = _ward(vectors[core], count)

    membership = sp.csr_array((np.ones(len(core)), (labels, core)), shape=(labels.max() + 1, len(holders)))
    likeness = canonical(vectors @ unit_vectors(canonical(membership @ vectors)).T)
    hobby = np.where(np.diff(likeness.indptr) > 0, likeness.argmax(axis=1), -1)
    hobby[core] = labels
    placed = commonest[hobby[commonest] >= 0]
    strongest = placed[np.argsort(-weights.sum(axis=1)[placed], kind="stable")]
    names = _names(pd.Series(profiles.column_names[strongest], index=hobby[strongest]))
    frame = pd.DataFrame({"source": profiles.columns[placed], "target": names[hobby[placed]].array})
    found = Incidence.from_pandas(frame, name="hobbies", column_label="Hobby")
    return replace(
        found,
        row_names=profiles.column_names[np.sort(placed)],
        row_label="Interest",
        from_actions=profiles.from_actions,
        origins=profiles.origins,
    )


def _ward(vectors: sp.csr_array, count: int | None) -> np.ndarray:
    """A cluster for each unit vector."""
    from scipy.cluster.hierarchy import cut_tree, linkage
    from scipy.spatial.distance import pdist, squareform
    from sklearn.metrics import silhouette_score
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # the last digits, and so the ties, depend on the number of threads
        strengths, axes = np.linalg.eigh((vectors @ vectors.T).toarray())
    kept = strengths >= strengths[-min(len(strengths), max(_DIMENSIONS, count or 0))] * (1 - 1e-9)
    points = axes[:, kept] * np.sqrt(strengths[kept].clip(0))
    points /= np.linalg.norm(points, axis=1, keepdims=True).clip(1e-9)
    distances = pdist(points).round(9)
    counts = [count] if count else list(range(2, min(_MOST_CHOSEN, len(points) - 1) + 1))
    cuts = cut_tree(linkage(distances, "ward"), counts).T
    if count:
        return cuts[0]
    square = squareform(distances)
    return max(cuts, key=lambda labels: silhouette_score(square, labels, metric="precomputed"))


def _names(interests: pd.Series) -> pd.Series:
    """Each hobby's first three interests as its name, numbered where two would be the same."""
    names = interests.groupby(level=0, sort=False).agg(lambda names: " / ".join(names.iloc[:3]).strip())
    while names.duplicated().any():
        repeat = names.groupby(names).cumcount()
        names = names.where(repeat == 0, names + " (" + (repeat + 1).astype("str") + ")")
    return names
