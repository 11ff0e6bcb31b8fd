"""One layer turned round, made undirected, or cut down to its strong ties."""

from typing import Literal

from supernet.analytics.derivation.building import derived_layer
from supernet.model.errors import InputError
from supernet.model.layer import Layer
from supernet.model.options import Positive
from supernet.model.result import analysis


@analysis
def reverse(layer: Layer, *, called: str | None = None) -> Layer:
    """Turn every tie of a directed layer round.

    Args:
        called: The new layer's name; by default the old one with "_reversed".
    """
    if not layer.directed:
        raise InputError(f'The layer "{layer.name}" is undirected, so it has no direction to reverse.')
    name = f"{layer.name}_reversed" if called is None else called
    return derived_layer(layer.matrix.T.tocsr(), layer.ids, [layer], name=name, directed=True, explicit=layer.explicit)


@analysis
def symmetrise(
    layer: Layer, *, combine: Literal["sum", "mean", "max", "min"] = "sum", called: str | None = None
) -> Layer:
    """Make a directed layer undirected.

    The tie a-b combines the weights of a->b and b->a, where an absent tie weighs 0.

    Args:
        combine: How the two directions become one weight; "min" keeps only the ties that are returned.
        called: The new layer's name; by default the old one with "_symmetric".
    """
    if not layer.directed:
        raise InputError(f'The layer "{layer.name}" is undirected already.')
    there, back = layer.matrix, layer.matrix.T.tocsr()
    if combine in ("sum", "mean"):
        matrix = there + back if combine == "sum" else (there + back) / 2
    else:
        matrix = there.maximum(back) if combine == "max" else there.minimum(back)
    if layer.n_edges and not matrix.nnz:
        raise InputError(f'No tie of "{layer.name}" is returned, so "min" leaves none. Change combine (--combine).')
    name = f"{layer.name}_symmetric" if called is None else called
    return derived_layer(matrix, layer.ids, [layer], name=name, directed=False, explicit=layer.explicit)


@analysis
def threshold(layer: Layer, *, min_weight: Positive = 2.0, binary: bool = False, called: str | None = None) -> Layer:
    """Keep the ties of a layer that weigh enough.

    Args:
        min_weight: The lowest weight that is kept.
        binary: Give every kept tie the weight 1.
        called: The new layer's name; by default the old one with "_strong".
    """
    matrix = layer.matrix.copy()
    kept = matrix.data >= min_weight
    if layer.n_edges and not kept.any():
        raise InputError(
            f'The heaviest tie of "{layer.name}" weighs {matrix.data.max():g}, less than {min_weight:g}. '
            "Lower min_weight (--min-weight)."
        )
    matrix.data = kept * (1.0 if binary else matrix.data)
    matrix.eliminate_zeros()
    name = f"{layer.name}_strong" if called is None else called
    return derived_layer(matrix, layer.ids, [layer], name=name, directed=layer.directed, explicit=layer.explicit)
