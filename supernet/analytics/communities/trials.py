"""Allocations scored on layers and on their nulls, and the verdicts that follow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from supernet.analytics.communities.hiding import GROUPS, jackknife, standard_error
from supernet.analytics.communities.measures import Columns, score_allocations
from supernet.analytics.networks.rewiring import null_layer
from supernet.model.allocations import Allocations
from supernet.model.layer import Layer
from supernet.model.parallel import map_blocks


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial:
    """Scores as arrays of allocations by layers. `fair` marks those that never saw these ties.

    Attributes:
        null: The means over the rewired layers.
        null_variance: The variance of the mean null modularity.
        replicates: The jackknife's modularities, groups by allocations by layers.
    """

    names: pd.Index
    fair: np.ndarray
    real: Columns
    null: Columns
    null_variance: np.ndarray
    replicates: np.ndarray

    @classmethod
    def of(
        cls,
        allocations: Allocations,
        fair: np.ndarray,
        layers: list[Layer],
        measures: Sequence[str],
        nulls: int,
        max_cut_ties: int,
        rng: int,
    ) -> "Trial":
        shared = allocations, measures, nulls, max_cut_ties, rng
        parts = map_blocks(_score_with_nulls, layers, *shared, description="Rating on layers and their nulls")
        real, rewired, replicates = zip(*parts, strict=True)
        draws = {name: np.stack([[draw[name] for draw in each] for each in rewired], axis=2) for name in real[0]}
        return cls(
            names=pd.Index(allocations.names),
            fair=fair,
            real={name: np.column_stack([each[name] for each in real]) for name in real[0]},
            null={name: values.mean(axis=0) for name, values in draws.items()},
            null_variance=draws["shen_modularity"].var(axis=0) / max(nulls - 1, 1),
            replicates=np.stack(replicates, axis=2),
        )

    @property
    def excess(self) -> np.ndarray:
        """Modularity above the null's; Shen's for an overlapping allocation."""
        return self.real["shen_modularity"] - self.null["shen_modularity"]

    def ranking(self) -> pd.DataFrame:
        """The fair allocations by their mean excess, with 95% intervals. Layers without ties do not count."""
        from scipy.special import stdtrit

        used = np.isfinite(self.excess).all(axis=0)
        replicates = self.replicates[:, self.fair][:, :, used]
        modularity = self.real["shen_modularity"][self.fair][:, used]
        replicates = np.where(np.isfinite(replicates), replicates, modularity).mean(axis=2)
        noise = self.null_variance[self.fair][:, used].sum(axis=1) / used.sum() ** 2
        excess, factor = self.excess[self.fair][:, used].mean(axis=1), stdtrit(GROUPS - 1, 0.975)
        order = np.lexsort((self.names[self.fair], -excess.round(12)))
        best = order[0]
        margin = factor * np.sqrt(standard_error(replicates) ** 2 + noise)
        gap = factor * np.sqrt(standard_error(replicates - replicates[:, [best]]) ** 2 + noise + noise[best])
        table = pd.DataFrame(
            {
                "allocation": self.names[self.fair],
                "excess": excess,
                "low": excess - margin,
                "high": excess + margin,
                "modularity": modularity.mean(axis=1),
                "as_good_as_best": excess[best] - excess <= gap,
            }
        )
        return table.iloc[order].reset_index(drop=True).assign(rank=np.arange(1, len(table) + 1))

    def p_values(self) -> np.ndarray:
        """For each layer, against the claim that no fair allocation fits it better than its null.

        Two tests share the level: of the allocation that the other layers like best, and of the best of all,
        with Bonferroni's correction for that choice. Where no other layer has ties, the second stands alone.
        """
        from scipy.special import stdtr

        rows = np.flatnonzero(self.fair)[self.names[self.fair].argsort()]
        excess = self.excess[rows]
        error = np.sqrt(standard_error(self.replicates) ** 2 + self.null_variance)[rows]
        t_values = np.divide(excess, error, out=np.where(excess > 1e-9, np.inf, 0), where=error > 1e-9)
        each = np.where(np.isfinite(error), stdtr(GROUPS - 1, -t_values), np.nan)
        best = each.min(axis=0) * len(each)
        if np.isfinite(excess).any(axis=0).sum() < 2:
            return np.minimum(1, best)
        elsewhere = np.nansum(excess, axis=1, keepdims=True) - np.nan_to_num(excess)
        chosen = each[elsewhere.round(12).argmax(axis=0), np.arange(each.shape[1])]
        return np.minimum(1, 2 * np.minimum(chosen, best))


def _score_with_nulls(
    layer: Layer, allocations: Allocations, measures: Sequence[str], nulls: int, max_cut_ties: int, rng: int
) -> tuple[Columns, list[Columns], np.ndarray]:
    rewired = (null_layer(layer, draw, rng) for draw in range(nulls))
    return (
        score_allocations(allocations, layer, measures, max_cut_ties),
        [score_allocations(allocations, null, measures, max_cut_ties) for null in rewired],
        jackknife(allocations, layer, rng),
    )
