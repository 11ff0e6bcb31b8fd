"""Friendship where a site has no friend lists, or not for everyone."""

import numpy as np
import scipy.sparse as sp

from supernet.analytics.derivation.building import derived_layer
from supernet.model import cells
from supernet.model.errors import InputError
from supernet.model.ids import union
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import NonNegative
from supernet.model.result import analysis


@analysis
def infer_friends(
    layers: Layers, friends: Layer | None = None, *, threshold: NonNegative, called: str = "inferred_friend"
) -> Layer:
    """Infer friendships from interactions, for entities that have no friend list.

    u and v are friends if either lists the other in `friends`. Where neither lists anyone, they are friends
    if their interactions in `layers`, both ways summed, exceed the threshold. Every tie weighs 1.

    Args:
        threshold: The summed weight that a pair's interactions must exceed.
        called: The new layer's name.
    """
    interactions = [layer for layer in as_layers(layers) if friends is None or layer.name != friends.name]
    if not interactions:
        raise InputError("There is no layer of interactions to infer friends from. Load one first.")
    sources = interactions if friends is None else [friends, *interactions]
    ids = union(layer.ids for layer in sources)
    listed = sp.csr_array((len(ids), len(ids))) if friends is None else friends.on(ids)
    summed = sp.csr_array(listed.shape)
    for layer in sorted(interactions, key=lambda layer: layer.name):
        matrix = layer.on(ids)
        summed = summed + (matrix + matrix.T if layer.directed else matrix)
    unlisted = np.diff(listed.indptr) == 0
    summed.data *= unlisted[cells.row_of_cells(summed)] & unlisted[summed.indices]
    tied = (summed > threshold) + (listed + listed.T > 0)
    if not tied.nnz:
        raise InputError(
            f"No pair's interactions exceed {threshold:g}: the most is {summed.data.max(initial=0):g}. "
            "Lower threshold (--threshold)."
        )
    return derived_layer(tied.astype(np.float64), ids, sources, name=called, directed=False, explicit=False)
