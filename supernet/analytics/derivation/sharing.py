"""Ties between entities that have groups, actions or interests in common."""

from typing import Literal

import numpy as np
import scipy.sparse as sp

from supernet.analytics.derivation.building import derived_layer
from supernet.model import cells
from supernet.model.errors import InputError
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.options import Count
from supernet.model.parallel import map_blocks
from supernet.model.result import analysis

MAX_TIES = 50_000_000
MAX_PAIRS = 5_000_000_000
"""The most pairs of members that are looked at, each once for every column that it shares."""
_BLOCK_PAIRS = 4_000_000
_SAMPLED_ROWS = 100


@analysis
def shared(
    incidence: Incidence,
    *,
    min_shared: Count = 1,
    max_members: Count | None = None,
    weighting: Literal["count", "newman", "jaccard", "cosine"] = "count",
    called: str | None = None,
) -> Layer:
    """Make a layer of the entities that share groups, actions or interests.

    With U and V the columns that u and v have, at any weight, the tie u-v weighs |U and V| ("count"),
    the sum over those columns of 1/(members - 1) ("newman"), |U and V|/|U or V| ("jaccard") or
    |U and V|/sqrt(|U| |V|) ("cosine"). A layer of more than 50 million ties is refused before it is made.

    Args:
        min_shared: How many columns two entities must share to be tied.
        max_members: Ignore the columns that more entities than this have.
        weighting: What a tie weighs; with "newman" a large group counts little.
        called: The new layer's name; by default "shared_" and the incidence's.
    """
    sizes = np.bincount(incidence.matrix.indices, minlength=len(incidence.columns))
    kept = np.flatnonzero(sizes <= (max_members or len(incidence.rows)))
    has = incidence.matrix[:, kept].sign()
    has = cells.canonical(has.multiply((np.diff(has.indptr) >= min_shared)[:, None]))
    members = has.T.tocsr()
    pairs = has @ np.diff(members.indptr)
    _refuse_explosion(incidence, sizes[kept], has, members, pairs, min_shared)

    starts = np.flatnonzero(np.diff(np.cumsum(pairs) // _BLOCK_PAIRS, prepend=-1)).tolist()
    blocks = zip(starts, [*starts[1:], len(pairs)], strict=False)
    parts = list(
        map_blocks(_ties, blocks, has, members, sizes[kept], min_shared, weighting, description="Pairing members")
    )
    if not any(part.nnz for part in parts):
        raise InputError(
            f'No two entities share {min_shared:,} or more of "{incidence.name}"'
            + (f" with at most {max_members:,} members. Raise max_members (--max-members)." if max_members else ".")
            + (" Lower min_shared (--min-shared)." if min_shared > 1 else "")
        )
    name = f"shared_{incidence.name}" if called is None else called
    return derived_layer(sp.vstack(parts), incidence.rows, [incidence], name=name, directed=False, explicit=False)


def _ties(
    block: tuple[int, int], has: sp.csr_array, members: sp.csr_array, sizes: np.ndarray, min_shared: int, weighting: str
) -> sp.csr_array:
    """The weights of a block's rows on all later rows."""
    start, stop = block
    counts = sp.triu(has[start:stop] @ members, start + 1, format="csr")
    counts.data[counts.data < min_shared] = 0
    counts.eliminate_zeros()
    if weighting == "newman":
        return (has[start:stop].multiply(1 / np.maximum(sizes - 1, 1)).tocsr() @ members) * counts.sign()
    if weighting != "count":
        degrees = np.diff(has.indptr).astype(np.float64)
        own, other = degrees[start + cells.row_of_cells(counts)], degrees[counts.indices]
        counts.data /= own + other - counts.data if weighting == "jaccard" else np.sqrt(own * other)
    return counts


def _refuse_explosion(
    incidence: Incidence,
    sizes: np.ndarray,
    has: sp.csr_array,
    members: sp.csr_array,
    pairs: np.ndarray,
    min_shared: int,
) -> None:
    """Estimate the ties from rows sampled in proportion to their pairs, and refuse too many."""
    total = pairs.sum() / 2
    if total <= MAX_TIES:
        return
    if total > MAX_PAIRS:
        found = f"compare {total:,.0f} pairs of members, and the limit is {MAX_PAIRS:,}"
    else:
        rows = np.searchsorted(np.cumsum(pairs), (np.arange(_SAMPLED_ROWS) + 0.5) / _SAMPLED_ROWS * 2 * total)
        ties = total * np.mean([(((has[[row]] @ members).data >= min_shared).sum() - 1) / pairs[row] for row in rows])
        if ties <= MAX_TIES:
            return
        found = f"make about {ties:,.0f} ties, and the limit is {MAX_TIES:,}"
    ascending = np.sort(sizes)
    bounds = np.cumsum(ascending * (ascending - 1.0) / 2)
    fitting = ascending[np.searchsorted(bounds[:-1], MAX_TIES)] - 1
    raise InputError(
        f'Sharing "{incidence.name}" would {found}. The largest has {ascending[-1]:,} members. '
        f"Set max_members (--max-members) to {fitting} or less, or raise min_shared (--min-shared)."
    )
