"""QAP, MRQAP, path lengths and rewiring."""

import json
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import supernet as sn
from benchmarks.inputs import heavy_layer
from benchmarks.race import PeerAbsentError, Race, Timed, program, row

RESAMPLES = 999

_R = """
if (!requireNamespace("sna", quietly = TRUE)) quit(status = 3)
suppressMessages(library(sna))
ties <- read.csv(commandArgs(TRUE)[1])
n <- as.integer(commandArgs(TRUE)[2])
layers <- array(0, c(max(ties$layer), n, n))
layers[as.matrix(ties[c("layer", "source", "target")])] <- ties$weight
took <- function(reps) system.time(answer <<- run(reps))[["elapsed"]]
run <- function(reps) {call}
invisible(took(2))
seconds <- took(2 + {reps}) - took(2)
cat(sprintf("[%s]", paste(sprintf("%.17g", c(seconds, answer)), collapse = ",")))
"""


def in_sna(layers: list[sn.Layer], ids: pd.Index, call: str, reps: int) -> Timed:
    """The numbers that an R call gives, and the time of `reps` permutations without any of its set-up."""
    cells = [layer.on(ids).tocoo() for layer in layers]
    frames = [
        pd.DataFrame({"layer": place, "source": one.row + 1, "target": one.col + 1, "weight": one.data})
        for place, one in enumerate(cells, 1)
    ]
    with tempfile.TemporaryDirectory() as folder:
        ties, script = Path(folder, "ties.csv"), Path(folder, "peer.R")
        pd.concat(frames).to_csv(ties, index=False)
        script.write_text(_R.format(call=call, reps=reps))
        done = subprocess.run([program("Rscript"), script, ties, str(len(ids))], stdout=subprocess.PIPE)
    if done.returncode == 3:
        raise PeerAbsentError("sna")
    done.check_returncode()
    seconds, *answer = json.loads(done.stdout)
    return Timed(answer, seconds)


def in_igraph(layer: sn.Layer):
    import igraph

    cells = layer.matrix.tocoo()
    return igraph.Graph(n=layer.n_nodes, edges=np.column_stack([cells.row, cells.col]), directed=True)


def common_ids(layers: list[sn.Layer]) -> pd.Index:
    return pd.Index(sorted(set.intersection(*(set(layer.ids) for layer in layers))))


@row("qap-sna", work="QAP, 2,000 nodes, 999 permutations", peer="R sna::qaptest", target=1000)
def qap_sna() -> Race:
    layers = [heavy_layer(2_000, 20_000, seed) for seed in (1, 2)]
    call, reps = "qaptest(layers, gcor, g1 = 1, g2 = 2, reps = reps)$testval", 8
    return Race(
        ours=lambda: sn.correlate(layers, n_resamples=RESAMPLES),
        peer=lambda: in_sna(layers, common_ids(layers), call, reps),
        agree=lambda ours, peer: np.testing.assert_allclose(ours.table["correlation"], peer, rtol=1e-9),
        peer_scale=RESAMPLES / reps,
    )


@row("qap-scipy", work="QAP, 200,000 nodes, 2M ties, 999 permutations", peer="scipy.sparse", target=5)
def qap_scipy() -> Race:
    layers = [heavy_layer(200_000, 2_000_000, seed) for seed in (1, 2)]
    ids, reps = common_ids(layers), 40
    one, other = (layer.on(ids) for layer in layers)
    pairs = len(ids) * (len(ids) - 1)
    rng = np.random.default_rng(0)

    def peer() -> list[float]:
        orders = (rng.permutation(len(ids)) for _ in range(reps))
        return [one.multiply(other[order][:, order]).sum() for order in orders]

    def agree(ours: sn.Result, products: list[float]) -> None:
        spread = np.sqrt(np.prod([(side.data**2).sum() - side.sum() ** 2 / pairs for side in (one, other)]))
        observed, *null = (np.array([one.multiply(other).sum(), *products]) - one.sum() * other.sum() / pairs) / spread
        found = ours.table.iloc[0]
        np.testing.assert_allclose(found["correlation"], observed, rtol=1e-9)
        assert abs(np.mean(null) - found["null_mean"]) < 5 * found["null_sd"] / np.sqrt(reps)
        assert 0.5 < np.std(null) / found["null_sd"] < 2

    return Race(lambda: sn.correlate(layers, n_resamples=RESAMPLES), peer, agree, RESAMPLES / reps)


@row("mrqap", work="MRQAP, 300 nodes, 3 terms, 999 permutations", peer="R sna::netlm", target=500)
def mrqap() -> Race:
    layers = [heavy_layer(300, 3_000, seed) for seed in (1, 2, 3, 4)]
    fit = 'netlm(layers[1, , ], layers[-1, , ], nullhyp = "qapspp", test.statistic = "t-value", reps = reps)'
    call, reps = f'unlist({fit}[c("coefficients", "tstat")])', 10

    def agree(ours: sn.Result, peer: list[float]) -> None:
        np.testing.assert_allclose([*ours.table["coefficient"], *ours.table["t_value"]], peer, rtol=1e-9)

    return Race(
        ours=lambda: sn.regress(layers[0], layers[1:], n_resamples=RESAMPLES),
        peer=lambda: in_sna(layers, common_ids(layers), call, reps),
        agree=agree,
        peer_scale=RESAMPLES / reps,
    )


@row("paths", work="Exact path lengths, 15,000 nodes, 150,000 ties", peer="igraph path_length_hist", target=30)
def paths() -> Race:
    layer = heavy_layer(15_000, 150_000, 1)
    graph = in_igraph(layer)

    def agree(ours: sn.Result, peer) -> None:
        assert ours.table["pairs"].tolist() == [count for _, _, count in peer.bins()]

    return Race(lambda: sn.path_lengths(layer, exact=True), graph.path_length_hist, agree)


@row("rewire", work="Rewiring 1M ties, equal mixing", peer="igraph rewire", target=5)
def rewire() -> Race:
    """igraph makes 10 trials a tie, its default, and supernet 10 successful swaps: no fewer than that."""
    layer = heavy_layer(100_000, 1_000_000, 1)
    layer = replace(layer, matrix=layer.matrix.sign())
    graph, copies = in_igraph(layer), []

    def reset() -> None:
        copies[:] = [graph.copy()]

    def peer():
        copies[0].rewire(10 * layer.n_edges)
        return copies[0]

    def agree(ours: sn.Layer, theirs) -> None:
        matrices = ours.matrix, theirs.get_adjacency_sparse()
        for matrix in matrices:
            assert matrix.max() == 1 and not matrix.diagonal().any()
            for axis in 0, 1:
                np.testing.assert_array_equal(np.ravel(matrix.sum(axis)), layer.matrix.sum(axis))
        kept, kept_by_peer = (layer.matrix.multiply(matrix).nnz for matrix in matrices)
        assert kept < kept_by_peer + 4 * np.sqrt(2 * kept_by_peer), (kept, kept_by_peer)

    return Race(lambda: sn.rewire(layer, swaps=10), peer, agree, reset=reset)
