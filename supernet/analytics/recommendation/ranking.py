"""A method fitted to a task, and the best items that it finds for each entity."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from supernet.analytics.recommendation import baselines
from supernet.analytics.recommendation.blending import CANDIDATES, Blend, softmax, tune
from supernet.analytics.recommendation.candidates import candidates
from supernet.analytics.recommendation.evidence import chosen_by, signals
from supernet.analytics.recommendation.signals import Evidence, Path, Signal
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
SECOND_REASON = 0.5
"""A second reason is given if its part is this share of the first, or more."""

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
                raise InputError(
                    f"This method would add {terms:.1e} terms, and the limit is {MAX_TERMS:.0e}. {bound}."
                )
            width = max(width, path.nearest // 64)
        blocks = [rows[start:stop] for start, stop in spans(len(rows), max(1, 65_536 // width))] or [rows]
        parts = map_blocks(_rank, blocks, self, k, reasons, description="Ranking")
        return Ranking(*map(np.concatenate, zip(*parts, strict=True)))


def _rank(rows: np.ndarray, ranker: Ranker, k: int, with_reasons: bool) -> Ranking:
    task, blend = ranker.task, ranker.blend
    evidence = [signal.on(rows) for signal in ranker.signals]
    each = max(CANDIDATES // 2, k) if blend else k
    chosen = candidates(task, rows, evidence, 2 * each, each)
    offered, popularity = chosen >= 0, task.popularity[chosen]
    strengths = np.stack([*(signal.strength(chosen) for signal in evidence), popularity], axis=-1)
    if blend:
        parts = blend.parts(strengths[:, :, :-1], popularity, np.diff(task.has.indptr)[rows])
        scores = softmax(parts.sum(axis=2), offered)
        parts[:, :, -1] -= parts[:, :, -1].min(axis=1, keepdims=True, where=offered, initial=1e9)
    else:
        scores = strengths[:, :, 0]
        parts = strengths * (np.arange(strengths.shape[2]) == 0)

    best = np.lexsort((chosen, -popularity, -scores, ~offered))[:, :k]
    picked = np.arange(len(rows))[:, None], best
    chosen, parts, present = chosen[picked], parts[picked], strengths[picked] > 0
    # Among parts of 0, popularity comes first, because it breaks the ties.
    order = np.lexsort((np.broadcast_to(-np.arange(parts.shape[2]), parts.shape), -parts, ~present))
    row, rank = np.nonzero(chosen >= 0)
    reasons = _reasons(ranker, evidence, chosen, parts, order) if with_reasons else np.full(chosen.shape, "")
    return Ranking(
        rows[row],
        rank + 1,
        chosen[row, rank],
        scores[picked][row, rank],
        order[row, rank, 0],
        reasons[row, rank],
    )


def _reasons(
    ranker: Ranker, evidence: list[Evidence], chosen: np.ndarray, parts: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """What each item's largest part rests on, and its next largest of another name if that comes close."""
    task, (kinds, _) = ranker.task, pd.factorize(np.array(ranker.names))
    first = order[:, :, 0]
    others = np.where(kinds == kinds[first][:, :, None], 0, parts)
    close = others.max(axis=2) > SECOND_REASON * parts.max(axis=2)
    said = np.full((2, *chosen.shape), "", dtype=object)
    for text, signal_of in zip(said, (first, np.where(close, others.argmax(axis=2), -1)), strict=True):
        for position, signal in enumerate(evidence):
            if (mine := (signal_of == position) & (chosen >= 0)).any():
                text[mine] = signal.reasons(np.where(mine, chosen, -1).astype(np.int32))
        mine = signal_of == len(evidence)
        text[mine] = [
            f"{chosen_by(task)} {count:,} of all {len(task.names):,}"
            for count in task.popularity[chosen[mine]].tolist()
        ]
    return said[0] + np.where(close, ". " + said[1], "") + "."
