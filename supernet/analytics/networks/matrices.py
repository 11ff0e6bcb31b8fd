"""Small operations on sparse matrices that several comparisons share."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model import ids
from supernet.model.errors import InputError, listing

NodeSet = Literal["common", "union"] | Sequence[str]


def chosen_nodes(nodes: NodeSet, indexes: Sequence[pd.Index]) -> pd.Index:
    """The ids that a `nodes` option means, sorted, for layers with these ids."""
    if nodes == "common":
        return ids.intersection(indexes)
    return ids.union(indexes if nodes == "union" else [ids.as_ids(nodes)])


def check_nodes(nodes: NodeSet, indexes: Sequence[pd.Index]) -> None:
    """Refuse listed ids of which the layers know none."""
    if not isinstance(nodes, str) and not (ids.positions(ids.as_ids(nodes), ids.union(indexes)) >= 0).any():
        raise InputError(
            f"nodes (--nodes) is {listing(nodes) or 'empty'}, and no layer has such an id. "
            'Give "common", "union" or entity ids.'
        )


def with_values(matrix: sp.csr_array, values: np.ndarray) -> sp.csr_array:
    """The same cells with other values."""
    return sp.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def pattern(matrix: sp.csr_array, dtype: type = np.float64) -> sp.csr_array:
    """1 for each tie."""
    return with_values(matrix, np.ones(matrix.nnz, dtype=dtype))


def simple_graph(matrix: sp.csr_array, directed: bool) -> sp.csr_array:
    """True where either end has a tie to the other."""
    ties = pattern(matrix, np.bool_)
    return ties + ties.T if directed else ties


def scaled(matrix: sp.csr_array) -> tuple[sp.csr_array, float]:
    """The matrix over its largest weight, whose squares cannot overflow, and that weight."""
    largest = float(matrix.data.max()) if matrix.nnz else 1.0
    return (matrix if largest == 1 else with_values(matrix, matrix.data / largest)), largest
