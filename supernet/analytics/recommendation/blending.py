"""How much each signal counts, learnt by hiding a part of the task's own cells.

An item's points are a sum of one part for each signal and one for its popularity. No part is negative and
each grows with its evidence, so the largest part is a true reason.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from supernet.analytics.recommendation.candidates import candidates
from supernet.analytics.recommendation.evidence import signals
from supernet.analytics.recommendation.signals import Signal
from supernet.analytics.recommendation.task import Task, holds, sample_rows
from supernet.model.parallel import map_blocks, spans
from supernet.model.streams import stream

CANDIDATES = 120
"""How many items are scored for an entity; each signal proposes half as many."""
HIDDEN, NEWCOMERS = 0.15, 0.03
"""The shares of the cells that tuning hides, and of the entities whose cells it hides all."""
WANTED_CELLS, MOST_SPLITS, MOST_ROWS = 6_000, 5, 3_000
"""Small data is split again until this many cells were hidden. Of each split, so many rows are used."""


@dataclass(frozen=True, eq=False)
class Blend:
    """Weights for entities that have much, little and nothing, on two features of each signal.

    Attributes:
        scales: For each signal, its mean evidence and its mean evidence over the root of the popularity.
        top, typical: The highest popularity, and the median number of items of an entity that has any.
        weights: Kind of entity by part by feature; popularity is the last part.
    """

    scales: np.ndarray
    top: float
    typical: float
    weights: np.ndarray

    def parts(self, strengths: np.ndarray, popularity: np.ndarray, held: np.ndarray) -> np.ndarray:
        """Entity by item by part, from the signals' strengths, items' popularity and entities' sizes."""
        weights = np.einsum("ek,kpf->epf", self.kinds(held), self.weights)
        return np.einsum("eipf,epf->eip", self.features(strengths, popularity), weights)

    def features(self, strengths: np.ndarray, popularity: np.ndarray) -> np.ndarray:
        features = np.empty((*popularity.shape, len(self.scales) + 1, 2), np.float32)
        features[:, :, :-1] = _plain_and_rare(strengths, popularity) * ([1, 4] / self.scales)
        np.log1p(features[:, :, :-1], out=features[:, :, :-1])
        features[:, :, :-1, 1] /= 2
        fame = np.log1p(popularity) / np.log1p(self.top)
        features[:, :, -1, 0], features[:, :, -1, 1] = 2 * fame, 2 * fame**2
        return features

    def kinds(self, held: np.ndarray) -> np.ndarray:
        """How far each entity is one that has much, little and nothing."""
        much = held / (held + self.typical)
        return np.stack([much, (1 - much) * (held > 0), held == 0], axis=1)


def tune(task: Task, rng: int) -> Blend:
    """The blend under which cells that are hidden from the signals are the likeliest."""
    splits = int(np.clip(round(WANTED_CELLS / HIDDEN / task.has.nnz), 1, MOST_SPLITS))
    blocks: list[tuple[np.ndarray, ...]] = []
    for split in range(splits):
        random = stream(rng, "tuning", split)
        visible, hidden = task.hide(HIDDEN, random, NEWCOMERS)
        rows = sample_rows(hidden, MOST_ROWS, random)
        cut = [rows[start:stop] for start, stop in spans(len(rows), 256)] or [rows]
        blocks += map_blocks(_examples, cut, visible, signals(visible, random), hidden, description="Tuning")
    strengths, popularity, held, offered, wanted = map(np.concatenate, zip(*blocks, strict=True))

    evidence = _plain_and_rare(strengths, popularity)
    present = np.count_nonzero(evidence, axis=(0, 1))
    scales = np.where(present, evidence.sum(axis=(0, 1)) / np.maximum(present, 1), 1.0)
    sizes = np.diff(task.has.indptr)
    prior = np.full((3, len(scales) + 1, 2), 1 / (len(scales) + 1))
    blend = Blend(scales, task.popularity.max(), np.median(sizes[sizes > 0]), prior)
    design = np.einsum("ek,eipf->eikpf", blend.kinds(held).astype(np.float32), blend.features(strengths, popularity))
    weights = _likeliest(design.reshape(*offered.shape, prior.size), offered, wanted, prior.ravel())
    return replace(blend, weights=weights.reshape(prior.shape))


def _plain_and_rare(strengths: np.ndarray, popularity: np.ndarray) -> np.ndarray:
    return np.stack([strengths, strengths / np.sqrt(1 + popularity)[:, :, None]], axis=-1)


def _examples(rows: np.ndarray, task: Task, found: Sequence[Signal], hidden: sp.csr_array) -> tuple[np.ndarray, ...]:
    """The candidates of the entities that have a hidden item among them. Each entity weighs 1 at most."""
    evidence = [signal.on(rows) for signal in found]
    chosen = candidates(task, rows, evidence, CANDIDATES, CANDIDATES // 2, CANDIDATES)
    wanted = holds(hidden, rows, chosen) / np.diff(hidden.indptr)[rows, None]
    strengths = np.stack([each.strength(chosen) for each in evidence], axis=-1)
    parts = strengths, task.popularity[chosen], np.diff(task.has.indptr)[rows], chosen >= 0, wanted
    return tuple(part[wanted.any(axis=1)] for part in parts)


def _likeliest(design: np.ndarray, offered: np.ndarray, wanted: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The weights of 0 or more that minimise -sum of wanted x log softmax(design @ w) + |w - prior|^2 / 2.

    Newton's method, each step a non-negative least squares problem.
    """
    from scipy.optimize import nnls

    flat, mass = design.reshape(-1, len(prior)), wanted.sum(axis=1, keepdims=True)

    def loss_and_chances(weights: np.ndarray) -> tuple[float, np.ndarray]:
        points = (flat @ weights.astype(np.float32)).reshape(offered.shape).astype(np.float64)
        chances = softmax(points, offered)
        surprise = -np.log(np.maximum(chances[wanted > 0], 1e-300)) @ wanted[wanted > 0]
        return surprise + np.square(weights - prior).sum() / 2, chances

    weights = prior
    loss, chances = loss_and_chances(weights)
    for _ in range(25):
        gradient = (chances * mass - wanted).ravel().astype(np.float32) @ flat + weights - prior
        spread = design - chances[:, None, :].astype(np.float32) @ design
        spread *= np.sqrt(chances * mass).astype(np.float32)[:, :, None]
        spread = spread.reshape(flat.shape)
        root = scipy.linalg.cholesky(spread.T @ spread + np.eye(len(prior)))
        goal = root @ weights - scipy.linalg.solve_triangular(root, gradient, trans="T")
        step = nnls(root, goal, maxiter=100 * len(prior))[0] - weights
        while (tried := loss_and_chances(weights + step))[0] > loss and np.abs(step).max() > 1e-6:
            step /= 2
        weights, gain, (loss, chances) = weights + step, loss - tried[0], tried
        if gain < 0.05:
            break
    return weights


def softmax(points: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """Each offered item's share of exp(points) in its row."""
    shares = np.exp(points - points.max(axis=1, keepdims=True, initial=0)) * offered
    return shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
