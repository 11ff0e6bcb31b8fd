"""Rating many allocations at once."""

import numpy as np
import pandas as pd

import supernet as sn
from benchmarks.inputs import heavy_layer
from benchmarks.race import Race, row

ALLOCATIONS = 1_000
PEER_ALLOCATIONS = 100


@row("modularity", work="Modularity of 1,000 allocations, 1M ties", peer="igraph `modularity`", target=10)
def modularity() -> Race:
    """supernet starts from a plain DataFrame. igraph is handed its graph, weights and lists ready-made."""
    import igraph

    layer = heavy_layer(100_000, 1_000_000, 0)
    rng = np.random.default_rng(0)
    counts = rng.integers(2, 100, ALLOCATIONS)
    labels = {f"a{at}": rng.integers(count, size=layer.n_nodes, dtype=np.int32) for at, count in enumerate(counts)}
    frame = pd.DataFrame(labels, index=layer.ids)
    ties = layer.matrix.tocoo()
    graph = igraph.Graph(layer.n_nodes, np.column_stack(ties.coords), directed=True)
    weights = ties.data.tolist()
    lists = [column.tolist() for column in list(labels.values())[:PEER_ALLOCATIONS]]
    return Race(
        ours=lambda: sn.rate(frame, layer, measures=["modularity"]).to_pandas().modularity,
        peer=lambda: [graph.modularity(membership, weights=weights) for membership in lists],
        agree=lambda ours, peer: np.testing.assert_allclose(ours[:PEER_ALLOCATIONS], peer, atol=1e-12),
        peer_scale=ALLOCATIONS / PEER_ALLOCATIONS,
    )
