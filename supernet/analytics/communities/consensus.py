"""Communities that hold on unseen ties: the consensus of many Leiden runs, each judged on what it missed.

One run fits the noise of its ties as well as their structure. So each run here is mined without one fold of
the pairs, and the ties of that fold are then spread over the members of the two blocks that they join, by
degree. The mean of those spread ties forecasts new ties, and the answer is the partition with the highest
modularity on that forecast. The forecast is dense, and is only ever held as its factors.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from supernet.analytics.communities.evidence import Evidence, shares
from supernet.analytics.communities.leiden import by_size, leiden
from supernet.analytics.communities.sweep import partition_points
from supernet.analytics.communities.tuning import FEWEST_PAIRS, Setting
from supernet.model.allocations import indicator
from supernet.model.parallel import map_blocks
from supernet.model.streams import stream

_FINER = (1.0, 1.5, 2.5)
"""Multiples of the resolution. Blocks may be finer than the answer, as the forecast can merge them."""
_SPECTRAL = ((4, 5), (6, 8), (12, 14))
"""Eigenvectors and clusters of the spectral runs, which join in where tuning chose a low resolution."""
_MAX_SPECTRAL_PAIRS = 100_000
_OWN_TIES = (0.1, 0.3)
"""The weight of the ties themselves beside the forecast, at a low resolution and at any other."""
_PRIOR_DEGREE = 0.2
"""Added to each degree, in mean degrees: an entity with no tie so far may still get one."""
_MOVABLE = 100
"""Only the members of this many of the largest communities move."""
_BATCH_NODES = 50_000


def mine(evidence: Evidence, setting: Setting, runs: int, null: float, rng: int) -> np.ndarray:
    """Each entity's community, or -1. `null` multiplies the ties that are expected by chance."""
    fused = evidence.fused(setting.weights, setting.similarity)
    graph = evidence.pairs.matrix(fused)
    degree = graph.sum(axis=1)
    if is_plain(evidence, setting, runs):
        found = [leiden(evidence.pairs, fused, setting.resolution, stream(rng, "run", run), 4) for run in range(runs)]
        plain = _Forecast.of(graph, [], setting.resolution)
        labels = max(found, key=lambda labels: round(plain.modularity(labels), 12))
    else:
        folds = np.unique(evidence.folds[evidence.ties.indices]).tolist()
        base = max(setting.resolution, null)
        blocks = [(run, folds[run % len(folds)], base * _FINER[run % len(_FINER)]) for run in range(runs)]
        damped = replace(evidence, ties=evidence.ties.sqrt())  # repeated events are not independent evidence
        # Tuned weights say what is best to mine; the forecast is of all the useful layers alike.
        ties = damped.fused(setting.weights if setting.weights_given else (setting.weights > 0) * 1.0)
        held = {fold: evidence.pairs.matrix(shares(ties * (evidence.folds == fold))) for fold in folds}
        mined = map_blocks(_run_without, blocks, damped, setting, rng, description="Mining communities")
        judged = [(labels, held[fold]) for labels, (_, fold, _) in zip(mined, blocks, strict=True)]
        faint = setting.resolution < null
        if faint and evidence.n_tied <= _MAX_SPECTRAL_PAIRS:
            coarse = map_blocks(_spectral_without, folds, damped, setting, rng, description="Spectral runs")
            judged += [(labels, held[fold]) for fold, each in zip(folds, coarse, strict=True) for labels in each]
        forecast = _Forecast.of(evidence.pairs.matrix(ties * _OWN_TIES[0 if faint else 1]), judged, null)
        starts = [leiden(evidence.pairs, fused, base * finer, stream(rng, "start")) for finer in _FINER[:2]]
        climbed = [_climb(forecast, by_size(start, degree), stream(rng, "climb")) for start in starts]
        labels = max(climbed, key=forecast.modularity)
    return by_size(_attach(evidence, _within_components(labels, graph)))


def is_plain(evidence: Evidence, setting: Setting, runs: int) -> bool:
    """Whether the answer is the best Leiden run at the setting's resolution, with no forecast."""
    return evidence.n_tied < FEWEST_PAIRS or runs == 1 or setting.similarity == 1


def default_runs(evidence: Evidence) -> int:
    """Fewer runs for more ties, where each takes longer and has less noise to average out."""
    return int(np.clip(3_000_000 // evidence.n_tied, 10, 30))


def _run_without(block: tuple[int, int, float], evidence: Evidence, setting: Setting, rng: int) -> np.ndarray:
    run, fold, resolution = block
    weights = evidence.without(fold).fused(setting.weights, setting.similarity)
    random = stream(rng, "run", run)
    return leiden(evidence.pairs, weights * random.gamma(3, size=len(weights)), resolution, random, iterations=1)


def _spectral_without(fold: int, evidence: Evidence, setting: Setting, rng: int) -> list[np.ndarray]:
    """Regularised spectral clusterings, which see a faint, coarse structure better than Leiden does."""
    from scipy.sparse.linalg import eigsh

    graph = evidence.pairs.matrix(evidence.without(fold).fused(setting.weights, setting.similarity))
    if not graph.nnz:
        return []
    degree, random = graph.sum(axis=1), stream(rng, "spectral", fold)
    scale = sp.diags_array(1 / np.sqrt(degree + degree.mean()))
    vectors = eigsh(scale @ graph @ scale, _SPECTRAL[-1][0], which="LA", tol=1e-2, rng=random)[1][:, ::-1]
    return [partition_points("kmeans", vectors[:, :used], count, random) for used, count in _SPECTRAL * 2]


@dataclass(frozen=True, eq=False)
class _Forecast:
    """The modularity matrix `spread @ between @ spread.T - chance @ chance.T`.

    `spread` gives each node its share of each block of each run, `between` has the ties between blocks,
    and `chance` has a column of degrees for each run. The ties themselves are a run of one-node blocks.
    """

    spread: sp.csr_array
    between: sp.csr_array
    chance: np.ndarray

    @classmethod
    def of(cls, ties: sp.csr_array, runs: list[tuple[np.ndarray, sp.csr_array]], null: float) -> "_Forecast":
        degree = ties.sum(axis=1)
        degree += _PRIOR_DEGREE * degree.mean()
        spread, between = [sp.eye_array(len(degree), format="csr")], [ties]
        for labels, held in runs:
            blocks = indicator(labels, labels.max() + 1)
            between.append(blocks.T @ held @ blocks / len(runs))
            blocks.data = degree / np.bincount(labels, degree)[labels]
            spread.append(blocks)
        chance = [
            share @ joined.sum(axis=1) * np.sqrt(null / (joined.sum() or 1.0))
            for share, joined in zip(spread, between, strict=True)
        ]
        return cls(sp.hstack(spread, format="csr"), sp.block_diag(between, format="csr"), np.column_stack(chance))

    def gains(self, nodes: np.ndarray, members: sp.csr_array) -> np.ndarray:
        """Nodes by communities: the ties forecast between them, less those expected by chance."""
        towards = self.between @ (self.spread.T @ members.tocsc()).tocsr()
        expected = self.chance[nodes] @ (members.T @ self.chance).T
        return (self.spread[nodes] @ towards).toarray() - expected

    def joint_gains(self, members: sp.csr_array) -> np.ndarray:
        """The same between communities."""
        inside, chance = self.spread.T @ members, members.T @ self.chance
        return (inside.T @ self.between @ inside).toarray() - chance @ chance.T

    def modularity(self, labels: np.ndarray) -> float:
        members = indicator(labels, labels.max() + 1)
        inside = self.spread.T @ members
        return float((inside * (self.between @ inside)).sum() - ((members.T @ self.chance) ** 2).sum())


def _climb(forecast: _Forecast, start: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Move nodes to their best community, a random batch at a time, and merge communities that gain."""
    labels = np.where(start < _MOVABLE, start, -1)
    nodes = np.flatnonzero(labels >= 0)
    for sweeps in (6, 4, 3):
        count = labels.max() + 1
        for _ in range(sweeps):
            moved = 0
            for batch in np.array_split(random.permutation(nodes), max(3, len(nodes) // _BATCH_NODES)):
                gains = forecast.gains(batch, indicator(labels, count))
                better = gains.max(axis=1) > gains[np.arange(len(batch)), labels[batch]] + 1e-15
                labels[batch[better]] = gains.argmax(axis=1)[better]
                moved += better.sum()
            if moved <= len(nodes) // 200:
                break
        labels[nodes] = _merge(forecast.joint_gains(indicator(labels, count)))[labels[nodes]]
        labels = by_size(labels)
    return np.where(labels >= 0, labels, start)


def _merge(gains: np.ndarray) -> np.ndarray:
    """Each community's new label, after merging the best pair for as long as one gains."""
    labels = np.arange(len(gains))
    np.fill_diagonal(gains, 0)
    while gains.max() > 1e-15:
        kept, merged = np.unravel_index(gains.argmax(), gains.shape)
        gains[kept] += gains[merged]
        gains[:, kept] += gains[:, merged]
        gains[merged] = gains[:, merged] = gains[kept, kept] = 0
        labels[labels == merged] = kept
    return labels


def _within_components(labels: np.ndarray, graph: sp.csr_array) -> np.ndarray:
    """Communities split where no path at all joins their members. A node without ties is unassigned."""
    from scipy.sparse.csgraph import connected_components

    component = connected_components(graph, directed=False)[1].astype(np.int64)
    return np.where(np.diff(graph.indptr) > 0, component * (labels.max() + 1) + labels, -1)


def _attach(evidence: Evidence, labels: np.ndarray) -> np.ndarray:
    """Let entities that only evidence without weight speaks of join their neighbours there."""
    labels = by_size(labels)
    if labels.min() < 0 <= labels.max():
        graph = evidence.pairs.matrix(evidence.fused(np.ones(len(evidence.layers)), 0.5))
        for _ in range(3):
            loose = np.flatnonzero(labels < 0)
            votes = graph[loose] @ indicator(labels, labels.max() + 1)
            if not votes.nnz:
                break
            labels[loose] = np.where(np.diff(votes.indptr) > 0, votes.argmax(axis=1), -1)
    return labels
