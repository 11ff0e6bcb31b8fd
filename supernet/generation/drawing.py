"""Weighted draws from within classes, which is how communities are planted."""

import numpy as np


class Urns:
    """One urn a class, holding that class's members in proportion to their weights."""

    def __init__(self, classes: np.ndarray, weights: np.ndarray) -> None:
        self._members = np.argsort(classes, kind="stable")
        self._ends = np.cumsum(weights[self._members])
        self._last = np.cumsum(np.bincount(classes)) - 1
        self._totals = np.bincount(classes, weights)

    def draw(self, classes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """One member of each of these classes, with replacement."""
        last = self._last[classes]
        points = self._ends[last] - random.random(len(classes)) * self._totals[classes]
        return self._members[np.minimum(np.searchsorted(self._ends, points), last)]
