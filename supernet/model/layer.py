"""One evidence network: weighted ties between entities."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model import cells
from supernet.model.errors import InputError
from supernet.model.ids import as_ids, encode, encode_axis
from supernet.model.origin import Origin

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Layer:
    """A network of one kind of tie. Make one with `from_pandas`, `from_scipy` or `from_networkx`.

    Attributes:
        ids: The entities that have a tie, sorted.
        matrix: Weights by position in `ids`, with an empty diagonal; symmetric if undirected.
        names: What to call each of `ids` in sentences and figures.
        explicit: Whether users declared these ties (True) or they are traces of behaviour (False).
        properties: What the loader noted, such as a time window's `series`, `start`, `end` and `partial`.
        self_ties, zero_ties: How many ties were given that no analysis counts.
    """

    name: str
    ids: pd.Index
    matrix: sp.csr_array
    directed: bool
    names: pd.Index
    explicit: bool | None = None
    properties: Mapping[str, Any] = field(default_factory=dict)
    self_ties: int = 0
    zero_ties: int = 0
    origins: tuple[Origin, ...] = ()

    @classmethod
    def from_codes(
        cls, ids: pd.Index, source: np.ndarray, target: np.ndarray, weight: np.ndarray, *, name: str, directed: bool
    ) -> "Layer":
        """A layer from ties given as positions in the sorted `ids`. Repeated ties add up."""
        cells.check_weights(weight, source, target, ids, ids)
        matrix = cells.merge(source, target, weight, (len(ids), len(ids)))
        if not directed:
            matrix, _ = cells.fold(matrix)
        loops = cells.row_of_cells(matrix) == matrix.indices
        zero_ties = np.count_nonzero((matrix.data == 0) & ~loops)
        matrix.data[loops] = 0
        matrix.eliminate_zeros()
        if not directed:
            matrix = matrix + matrix.T
        tied = np.diff(matrix.indptr) > 0
        tied[matrix.indices] = True
        if not tied.all():
            renumbered = np.cumsum(tied, dtype=np.int32) - 1
            indptr = matrix.indptr[np.append(tied, True)]
            ids = ids[tied]
            matrix = sp.csr_array((matrix.data, renumbered[matrix.indices], indptr), shape=(len(ids), len(ids)))
        return cls(
            name=name,
            ids=ids,
            matrix=cells.canonical(matrix),
            directed=directed,
            names=ids,
            self_ties=int(loops.sum()),
            zero_ties=int(zero_ties),
        )

    @classmethod
    def from_pandas(
        cls,
        frame: pd.DataFrame,
        *,
        name: str = "layer",
        directed: bool = True,
        source: str = "source",
        target: str = "target",
        weight: str | None = None,
    ) -> "Layer":
        """A layer from one row a tie. Without `weight`, the column "weight" is used if there is one."""
        ids, (sources, targets) = encode(cells.column_of(frame, source), cells.column_of(frame, target))
        return cls.from_codes(ids, sources, targets, cells.weights_of(frame, weight), name=name, directed=directed)

    @classmethod
    def from_scipy(
        cls, matrix: Any, *, ids: Iterable[Any] | None = None, name: str = "layer", directed: bool = True
    ) -> "Layer":
        """A layer from a square matrix, sparse or dense, whose rows and columns are `ids` (0, 1, ...)."""
        given = sp.coo_array(matrix)
        if given.ndim != 2 or given.shape[0] != given.shape[1]:
            raise InputError(f"A layer's matrix is square, and this one is {given.shape}. Try Incidence.")
        size = given.shape[0]
        index, codes = encode_axis(np.arange(size) if ids is None else ids, size, "ids")
        return cls.from_codes(index, codes[given.row], codes[given.col], given.data, name=name, directed=directed)

    @classmethod
    def from_networkx(cls, graph: "nx.Graph", *, name: str | None = None, weight: str | None = "weight") -> "Layer":
        """A layer from a networkx graph, directed if that is. Parallel edges add up."""
        number = {node: position for position, node in enumerate(graph)}
        ids, codes = encode_axis(number, len(number), "The graph")
        ties = [(number[u], number[v], data.get(weight, 1)) for u, v, data in graph.edges(data=True)]
        frame = pd.DataFrame(ties, columns=["source", "target", "weight"])
        sources, targets = (codes[frame[end].to_numpy(dtype=np.int64)] for end in ("source", "target"))
        weights = cells.weights_of(frame, "weight")
        name = name or graph.name or "layer"
        return cls.from_codes(ids, sources, targets, weights, name=name, directed=graph.is_directed())

    @property
    def n_nodes(self) -> int:
        return len(self.ids)

    @property
    def n_edges(self) -> int:
        """The number of ties; an undirected one counts once."""
        return self.matrix.nnz if self.directed else self.matrix.nnz // 2

    @property
    def weight(self) -> float:
        """The total weight of the ties; an undirected one counts once."""
        return float(self.matrix.data.sum()) / (1 if self.directed else 2)

    @cached_property
    def fingerprint(self) -> str:
        return cells.fingerprint(self.matrix, self.ids)

    def on(self, ids: pd.Index) -> sp.csr_array:
        """The matrix among `ids`, in their order; an id without ties here has an empty row and column."""
        return cells.reindex(cells.reindex(self.matrix, self.ids, ids, 0), self.ids, ids, 1)

    def ties(self) -> pd.DataFrame:
        """Each tie once, as source, target (both categorical) and weight."""
        return cells.to_frame(self.matrix if self.directed else sp.triu(self.matrix).tocsr(), self.ids, self.ids)

    def to_scipy(self, ids: Iterable[Any] | None = None) -> sp.csr_array:
        """A copy of the matrix, ordered by the layer's own `ids` or by those given."""
        return (self.matrix if ids is None else self.on(as_ids(ids))).copy()

    def to_pandas(self) -> pd.DataFrame:
        """Each tie once: source, target, weight."""
        return self.ties().astype({"source": "str", "target": "str"}).copy()

    def to_networkx(self) -> "nx.Graph":
        import networkx as nx

        graph = nx.DiGraph(name=self.name) if self.directed else nx.Graph(name=self.name)
        graph.add_weighted_edges_from(self.to_pandas().itertuples(index=False))
        return graph

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Layer {self.name!r}: {kind}, {self.n_nodes:,} nodes, {self.n_edges:,} ties>"


Layers = Layer | Iterable[Layer]


def as_layers(layers: Layers) -> list[Layer]:
    """One layer or several, as a list in which no two share a name."""
    given = layers.values() if isinstance(layers, Mapping) else layers
    found = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(layer, Layer) for layer in found):
        raise InputError(
            f"Expected a Layer or several, and got {type(layers).__name__}. "
            "Make one with db.layer(name), Layer.from_pandas, from_scipy or from_networkx."
        )
    for name, count in Counter(layer.name for layer in found).items():
        if count > 1:
            raise InputError(f'{count} layers are named "{name}". Give each its own with name=.')
    return found
