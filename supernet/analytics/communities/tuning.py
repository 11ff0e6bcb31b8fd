"""The layers' weights, the share of similarity and the resolution, chosen by cross-validation over pairs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from supernet.analytics.communities.evidence import Evidence, shares
from supernet.analytics.communities.hiding import FOLDS, HIDDEN
from supernet.analytics.communities.leiden import leiden
from supernet.model.errors import InputError, unknown
from supernet.model.parallel import map_blocks
from supernet.model.streams import stream

FEWEST_PAIRS = 150
"""With fewer tied pairs, those that are hidden say too little to choose by."""

_ENOUGH_HIDDEN = 8_000
_SIMILARITIES = (0.0, 0.2, 0.4, 0.6, 0.8)
_RESOLUTIONS = (1.0, 0.7, 0.5, 1.5)
_UNTESTED_SIMILARITY = 0.3
_COARSE = 0.5
"""The resolution at which a faint signal shows best."""


class Setting(NamedTuple):
    """How to fuse and mine: the layers' weights, which add up to 1, and the similarity graph's share.

    `weights_given` says that the weights are the user's, and were not tuned.
    """

    weights: np.ndarray
    similarity: float
    resolution: float
    weights_given: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Tuning:
    """The chosen setting, and what it was chosen by.

    Attributes:
        signal, signal_error: Each layer's modularity on its own pairs that mining did not see.
        trials: Each setting that was tried, with its modularity on such pairs.
    """

    setting: Setting
    signal: np.ndarray
    signal_error: np.ndarray
    trials: pd.DataFrame

    @property
    def chance(self) -> np.ndarray:
        """Which layers are within two standard errors of no structure at all."""
        return self.signal <= 2 * self.signal_error


def tune(
    evidence: Evidence,
    weights: Mapping[str, float] | None,
    similarity: float | None,
    resolution: float | None,
    rng: int,
) -> Tuning:
    """Choose whatever is None, one thing after another, without a look at the hidden fold.

    A layer gets no weight if its signal is under 15% of the strongest layer's, and surely under half.
    """
    if not evidence.similar.any():
        if similarity:
            raise InputError(
                " ".join([f"similarity is {similarity}, but there are no similar profiles.", *evidence.notes])
            )
        similarity = 0.0
    count, visible = len(evidence.layers), evidence.without(HIDDEN)
    start = Setting(
        shares(evidence.ties.sum(axis=0).astype(bool) * 1.0) if weights is None else _given(weights, evidence),
        _UNTESTED_SIMILARITY if similarity is None else similarity,
        resolution or 1.0,
        weights is not None,
    )
    trials = pd.DataFrame(columns=["choice", "value", "modularity", "chosen"])
    unknowns = np.full(count, np.nan)
    tuning = Tuning(setting=start, signal=unknowns, signal_error=unknowns, trials=trials)
    if evidence.n_tied < FEWEST_PAIRS:
        return tuning

    alone = [Setting(row, 0.0, 1.0) for row in np.eye(count)]
    tried = _cross_validate(visible, [*alone, start._replace(resolution=_COARSE)], rng)
    own, together = tried[np.arange(count), :, np.arange(count)].T, tried[-1]
    surer = together[0] - 2 * together[1] > np.maximum(own[0] - 2 * own[1], 0)
    signal, error = np.where(surer | (together[0] > np.maximum(own[0], 0)), together, own)
    # Each fold helps to mine what the others are scored on, so their errors go together.
    dependence = np.sqrt(1 + (len(_folds(visible)) - 1) / (FOLDS - 2))
    tuning = replace(tuning, signal=signal, signal_error=error * dependence)
    strongest = np.nan_to_num(signal - 2 * error).max()
    useless = (signal < 0.15 * strongest) & (signal + 2 * error < 0.5 * strongest) & (strongest > 0)
    judges = (start.weights > 0) & ~(useless & (weights is None))

    def choose(choice: str, options: Mapping[str, Setting]) -> Setting:
        """The first option, unless another beats it by half a standard error."""
        settings = list(options.values())
        scores, errors = np.nan_to_num(_cross_validate(visible, settings, rng))[:, :, judges].swapaxes(0, 1)
        means = scores.mean(axis=1)
        best = int(np.argmax(means))
        best *= bool(means[best] - means[0] > np.linalg.norm(errors[0]) / judges.sum() / 2)
        for at, value in enumerate(options):
            trials.loc[len(trials)] = choice, value, means[at], at == best
        return settings[best]

    setting = start._replace(similarity=similarity or 0.0)
    if weights is None:
        setting = setting._replace(weights=shares(judges * 1.0))
        if judges.sum() > 1:
            schemes = {
                "by total weight": visible.ties.sum(axis=0),
                "by signal": np.diff(visible.ties.indptr) * np.fmax(signal + error, 1e-3),
                "equal": np.ones(count),
            }
            options = {name: setting._replace(weights=shares(each * judges)) for name, each in schemes.items()}
            setting = choose("weights", options)
    if resolution is None:
        setting = choose("resolution", {f"{each:g}": setting._replace(resolution=each) for each in _RESOLUTIONS})
    if similarity is None:
        setting = choose("similarity", {f"{each:g}": setting._replace(similarity=each) for each in _SIMILARITIES})
    return replace(tuning, setting=setting)


def _given(weights: Mapping[str, float], evidence: Evidence) -> np.ndarray:
    for name in weights:
        if name not in evidence.layers:
            raise unknown("layer", name, evidence.layers)
    given = np.array([weights.get(name, 0.0) for name in evidence.layers])
    if given.min() < 0 or not (given * evidence.ties.sum(axis=0)).any():
        raise InputError(f"weights is {dict(weights)}: none may be negative, and a layer with ties needs one.")
    return shares(given)


def _folds(evidence: Evidence) -> list[int]:
    """The folds to leave out in turn: all the visible ones, or fewer if they are large."""
    folds = [fold for fold in range(FOLDS) if fold != HIDDEN]
    return folds[: math.ceil(_ENOUGH_HIDDEN * len(folds) / max(evidence.n_tied, 1))]


def _cross_validate(evidence: Evidence, settings: Sequence[Setting], rng: int) -> np.ndarray:
    """Settings by (modularity, standard error) by layers, averaged over the folds."""
    folds = _folds(evidence)
    blocks = [(setting, fold) for setting in settings for fold in folds]
    scores = np.array(list(map_blocks(_try_setting, blocks, evidence, rng, description="Trying settings")))
    modularity, variance = scores.reshape(len(settings), len(folds), 2, -1).transpose(2, 0, 1, 3)
    counted = np.isfinite(modularity).sum(axis=1).astype(np.float64)
    counted[counted == 0] = np.nan
    return np.stack([np.nansum(modularity, axis=1), np.sqrt(np.nansum(variance, axis=1))], 1) / counted[:, None]


def _try_setting(block: tuple[Setting, int], evidence: Evidence, rng: int) -> np.ndarray:
    """Each layer's modularity on one fold, of communities mined without it, and that figure's variance."""
    setting, fold = block
    weights = evidence.without(fold).fused(setting.weights, setting.similarity)
    labels = leiden(evidence.pairs, weights, setting.resolution, stream(rng, "tune", fold), iterations=1)
    ties, scores = evidence.ties, np.full((2, len(evidence.layers)), np.nan)
    for layer in range(len(evidence.layers)):
        cells = slice(ties.indptr[layer], ties.indptr[layer + 1])
        held = evidence.folds[ties.indices[cells]] == fold
        if held.sum() > 1:
            pairs, weight = ties.indices[cells][held], shares(ties.data[cells][held])
            one, two = labels[evidence.pairs.source[pairs]], labels[evidence.pairs.target[pairs]]
            volume = np.bincount(np.append(one, two), np.tile(weight / 2, 2))
            influence = (one == two) - volume[one] - volume[two]
            scores[0, layer] = round(weight[one == two].sum() - (volume**2).sum(), 10)
            scores[1, layer] = ((weight * (influence - (weight * influence).sum())) ** 2).sum()
    return scores
