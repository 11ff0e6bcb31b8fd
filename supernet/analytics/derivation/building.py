"""What every derived layer inherits from its inputs."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import scipy.sparse as sp

from supernet.model import cells
from supernet.model.errors import InputError
from supernet.model.ids import positions
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.supernetwork import named_union


def derived_layer(
    matrix: sp.csr_array,
    ids: pd.Index,
    sources: Sequence[Layer | Incidence],
    *,
    name: str,
    directed: bool,
    explicit: bool | None,
) -> Layer:
    """The layer of a matrix among `ids`, with the display names and the origins of its sources.

    An undirected layer's matrix is symmetric, or holds each tie once.
    """
    if not name.strip():
        raise InputError("The new layer's name is empty. Give one with called (--called).")
    matrix = matrix if directed else sp.triu(matrix, format="csr")
    layer = Layer.from_codes(
        ids, cells.row_of_cells(matrix), matrix.indices, matrix.data, name=name.strip(), directed=directed
    )
    origins = tuple(dict.fromkeys(origin for source in sources for origin in source.origins))
    known, names = named_union(*(_named(source) for source in sources))
    return replace(layer, names=names[positions(layer.ids, known)], explicit=explicit, origins=origins)


def _named(source: Layer | Incidence) -> tuple[pd.Index, pd.Index]:
    return (source.ids, source.names) if isinstance(source, Layer) else (source.rows, source.row_names)
