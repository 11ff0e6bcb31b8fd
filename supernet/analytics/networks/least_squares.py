"""Least squares, and Dekker's double semi-partialling test, from sums of products alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from supernet.analytics.networks.design import Design, cross_products
from supernet.analytics.networks.permutations import enumerates, identity, p_value, permuted
from supernet.model.errors import listing
from supernet.model.options import Seed

INTERCEPT = "(intercept)"
COLUMNS = ["term", "coefficient", "t_value", "p_value", "standardised", "note"]
_NOTHING = 1e-10
"""The share of a sum of squares under which what is left of it is rounding."""


@dataclass(frozen=True)
class Fit:
    """A row of `COLUMNS` for the intercept, at index 0, and for each predictor, at its variable's number."""

    table: pd.DataFrame
    r_squared: float = np.nan
    adjusted_r_squared: float = np.nan


def unfitted(names: dict[int, str], why: str) -> Fit:
    table = pd.DataFrame({"term": {0: INTERCEPT} | names, "note": why}).reindex(columns=COLUMNS)
    return Fit(table)


class Moments:
    """Correlations between a design's variables as they stand, and with the predictors permuted.

    `dyads` is how many pairs are distinct: half of the ordered ones if every variable is symmetric.
    """

    def __init__(self, design: Design, dyads: int, n_resamples: int, rng: Seed) -> None:
        self.design, self.dyads, self.enumerated = design, dyads, enumerates(design.n, n_resamples)
        predictors = cross_products(identity(design.n), design)[0]
        raw = np.vstack([np.append(design.response_squares, predictors[:, 0]), predictors])
        expected = np.outer(design.sums, design.sums) / design.pairs
        squares = np.diag(raw - expected)
        self.varies = squares > _NOTHING * np.diag(raw)
        self.spread = np.sqrt(np.where(self.varies, squares, np.nan))
        scale = np.outer(self.spread, self.spread)
        self.observed = (raw - expected) / scale
        null = permuted(cross_products, design, n=design.n, steps=design.steps, n_resamples=n_resamples, rng=rng)
        self.null = (null - expected[1:]) / scale[1:]

    def fit(self, names: dict[int, str]) -> Fit:
        """The regression of the response on the variables with these numbers."""
        if not self.varies[0]:
            return unfitted(names, "The response does not vary on these nodes.")
        table = unfitted(names, "").table
        kept: list[int] = []
        for number in names:
            if why := self._redundancy(number, kept, names):
                table.loc[number, "note"] = why
            else:
                kept.append(number)
        inverse = np.linalg.inv(self.observed[np.ix_(kept, kept)])
        betas = inverse @ self.observed[kept, 0]
        unexplained = max(1 - betas @ self.observed[kept, 0], 0)
        means = self.design.means / self.spread
        intercept = means[0] - betas @ means[kept]
        table.loc[kept, "standardised"] = betas
        table.loc[[0, *kept], "coefficient"] = np.append(intercept, betas / self.spread[kept]) * self.spread[0]
        freedom = self.dyads - len(kept) - 1
        if unexplained < _NOTHING or freedom < 1:
            table.loc[[0, *kept], "note"] = "The terms give the response exactly, so there is nothing to test."
            return Fit(table, 1.0)
        variances = np.append(1 / self.design.pairs + means[kept] @ inverse @ means[kept], np.diag(inverse))
        t_values = np.append(intercept, betas) / np.sqrt(variances * unexplained / freedom)
        table.loc[[0, *kept], "t_value"] = t_values
        table.loc[0, "note"] = "Permuting nodes does not move a constant, so it has no p-value."
        for place, number in enumerate(kept):
            partial = t_values[1 + place] / np.sqrt(t_values[1 + place] ** 2 + freedom)
            null = self._null_partials(place, kept, inverse)
            table.loc[number, "p_value"] = p_value(partial, null, "two-sided", self.enumerated)
        return Fit(table, 1 - unexplained, 1 - unexplained * (self.dyads - 1) / freedom)

    def _redundancy(self, number: int, kept: list[int], names: dict[int, str]) -> str:
        """Why a variable adds nothing to those before it, if it does not."""
        if not self.varies[number]:
            return "It does not vary on these nodes."
        weights = np.linalg.solve(self.observed[np.ix_(kept, kept)], self.observed[kept, number])
        if 1 - weights @ self.observed[kept, number] > 10 * _NOTHING:
            return ""
        others = (f'"{names[other]}"' for other, weight in zip(kept, weights, strict=True) if abs(weight) > 1e-6)
        return f"It is collinear with {listing(others)}, so it was left out. Drop one of these terms."

    def _null_partials(self, place: int, kept: Sequence[int], inverse: np.ndarray) -> np.ndarray:
        """Permute what the other terms leave of one term, and correlate it with the response given those.

        A t-value is a rising function of this partial correlation, so the two give the same p-value.
        """
        others = [*kept[:place], *kept[place + 1 :]]
        residual = inverse[place] / np.sqrt(inverse[place, place])
        products = np.einsum("t,ptv->pv", residual, self.null[:, np.array(kept) - 1])
        given = np.linalg.inv(self.observed[np.ix_(others, others)])
        with_others, slopes = products[:, others], given @ self.observed[others, 0]
        own = 1 - np.einsum("pa,ab,pb->p", with_others, given, with_others)
        response = 1 - slopes @ self.observed[others, 0]
        own[own < _NOTHING] = np.inf  # the other terms hold all of it, so it explains nothing more
        return (products[:, 0] - with_others @ slopes) / np.sqrt(own * response)
