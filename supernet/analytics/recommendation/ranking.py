"""A method fitted to a task, and the best items that it finds for each entity."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from supernet.analytics.recommendation import baselines
from supernet.analytics.recommendation.blending import CANDIDATES, Blend, softmax, tune
from supernet.analytics.recommendation.candidates import candidates
from supernet.analytics.recommendation.evidence import signals
from supernet.analytics.recommendation.reasons import leading, sentences
from supernet.analytics.recommendation.signals import Path, Signal
from supernet.analytics.recommendation.task import Task
from supernet.model.errors import InputError
from supernet.model.options import Seed
from supernet.model.parallel import map_blocks, spans
from supernet.model.streams import as_seed, stream

Method = Literal["blend", "biclusters", "item-cosine", "adamic-adar", "popularity"]

MAX_CELLS = 20_000_000
"""The most cells, of all inputs together, that the blend takes."""
MAX_TERMS = 10**12
"""The most terms that a plain method may add up."""

_BASELINES = {
    "biclusters": baselines.empty_cells,
    "item-cosine": baselines.item_cosine,
    "adamic-adar": baselines.adamic_adar,
}


class Ranking(NamedTuple):
    """Recommendations by entity, the best first. `signal` is a position in the ranker's `names`."""

    row: np.ndarray
    rank: np.ndarray
    item: np.ndarray
    score: np.ndarray
    signal: np.ndarray
    reason: np.ndarray


@dataclass(frozen=True, eq=False)
class Ranker:
    """Signals and their blend. Without a blend, the one signal is the score, or else popularity is."""

    task: Task
    signals: list[Signal]
    blend: Blend | None = None

    @classmethod
    def fit(cls, task: Task, method: Method, rng: Seed) -> "Ranker":
        if not task.has.nnz:
            raise InputError(f'"{task.held.name}" is empty, so there is nothing to learn from.')
        if method != "blend":
            return cls(task, [] if method == "popularity" else [_BASELINES[method](task)])
        cells = task.has.nnz + sum(side.matrix.nnz for side in task.sides)
        cells += 0 if task.friends is None else task.friends.nnz
        if cells > MAX_CELLS:
            raise InputError(
                f"These inputs have {cells:,} cells, and the blend takes {MAX_CELLS:,} at most. "
                'Set method (--method) to "adamic-adar" or "popularity".'
            )
        with threadpool_limits(1):  # BLAS sums in an order that depends on its threads
            blend = tune(task, as_seed(rng))
            return cls(task, signals(task, stream(rng, "signals")), blend)

    @property
    def names(self) -> list[str]:
        return [*(signal.name for signal in self.signals), "popularity"]

    def rank(self, rows: np.ndarray, k: int, *, reasons: bool, bound: str) -> Ranking:
        """The k best items of these entities. `bound` says how to ask for fewer of them."""
        k = min(k, self.task.has.shape[1])
        width = max(CANDIDATES, 2 * k)
        if self.blend is None and self.signals and isinstance(path := self.signals[0], Path):
            if (terms := path.terms(rows)) > MAX_TERMS:
                raise InputError(f"This method would add {terms:.1e} terms, and the limit is {MAX_TERMS:.0e}. {bound}.")
            width = max(width, path.nearest // 64)
        blocks = [rows[start:stop] for start, stop in spans(len(rows), max(1, 65_536 // width))] or [rows]
        parts = map_blocks(_rank, blocks, self, k, reasons, description="Ranking")
        return Ranking(*map(np.concatenate, zip(*parts, strict=True)))


def _rank(rows: np.ndarray, ranker: Ranker, k: int, with_reasons: bool) -> Ranking:
    task, blend = ranker.task, ranker.blend
    evidence = [signal.on(rows) for signal in ranker.signals]
    each = max(CANDIDATES // 2, k) if blend else k
    # A plain method is exact, so there must be room for all that its signal and popularity propose.
    chosen = candidates(task, rows, evidence, 2 * each, each, popular=2 * each if blend else each)
    offered, popularity = chosen >= 0, task.popularity[chosen]
    strengths = np.stack([*(signal.strength(chosen) for signal in evidence), popularity], axis=-1)
    if blend:
        parts = blend.parts(strengths[:, :, :-1], popularity, np.diff(task.has.indptr)[rows])
        scores = softmax(parts.sum(axis=2), offered)
        # Nearly every item has some popularity, so only what it has above the mean sets it apart.
        fame = parts[:, :, -1] * offered
        usual = fame.sum(axis=1) / np.maximum(offered.sum(axis=1), 1)
        parts[:, :, -1] = np.maximum(fame - usual[:, None], 0)
    else:
        scores = strengths[:, :, 0]
        parts = strengths * (np.arange(strengths.shape[2]) == 0)

    best = np.arange(len(rows))[:, None], np.lexsort((chosen, -popularity, -scores, ~offered))[:, :k]
    chosen, scores = chosen[best], scores[best]
    first, second = leading(ranker.names, parts[best], strengths[best] > 0)
    reasons = np.full(chosen.shape, "", dtype=object)
    if with_reasons:
        reasons = sentences(task, evidence, chosen, first) + "."
        reasons[second >= 0] += " " + sentences(task, evidence, chosen, second)[second >= 0] + "."
    listed = np.nonzero(chosen >= 0)
    return Ranking(rows[listed[0]], listed[1] + 1, chosen[listed], scores[listed], first[listed], reasons[listed])
