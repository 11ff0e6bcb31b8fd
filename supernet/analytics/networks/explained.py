"""The result of a regression."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from supernet.analytics.networks.permutations import LEVEL, holm
from supernet.analytics.networks.wording import number
from supernet.model.errors import listing
from supernet.model.graph import TOP, Graph, Ties
from supernet.model.result import Result

CATEGORY_COLUMNS = [
    "attribute",
    "term",
    "nodes",
    "density",
    "mixed_density",
    "coefficient",
    "t_value",
    "p_value",
    "pooled_p_value",
]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Regression(Result):
    """A row for the intercept, then for each of the layers in `predictors`, then for each other term.

    Attributes:
        nodes, left_out: How many nodes the fit is on, and how many more lacked an attribute or interests.
        dyads: How many pairs it is on.
        categories: The fit with a term for each value of an attribute, beside the plain share of pairs that
            are tied within that value (`density`) and across values (`mixed_density`).
    """

    title = "What explains a layer?"
    method = "Least squares over pairs of nodes, tested by double semi-partialling (MRQAP)."

    layer: str
    predictors: tuple[str, ...]
    nodes: int
    left_out: int
    dyads: int
    categories: pd.DataFrame
    r_squared: float = np.nan
    adjusted_r_squared: float = np.nan

    def to_pandas(self) -> pd.DataFrame:
        """The terms, each with the fit's R squared and counts."""
        fit = {"r_squared": self.r_squared, "nodes": self.nodes, "left_out": self.left_out, "dyads": self.dyads}
        return self.table.assign(**fit)

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        return super().tables(top) | ({"categories": self.categories.copy()} if len(self.categories) else {})

    def preview(self) -> dict[str, pd.DataFrame]:
        ranked = self.table.sort_values("standardised", key=np.abs, ascending=False, kind="stable")
        shown = {f"Terms that explain {self.layer}": ranked.drop(columns="note")}
        if len(self.categories):
            shown["Each value on its own"] = self.categories.drop(columns=["attribute", "pooled_p_value"])
        return shown

    def findings(self) -> list[str]:
        if np.isnan(self.r_squared):
            return [f"There is no fit for {self.layer}. {self.table['note'].iloc[0]}"]
        tested = self.table.dropna(subset="p_value")
        tested = tested.sort_values("standardised", key=np.abs, ascending=False, kind="stable")
        clear, unclear = tested[tested["p_value"] <= LEVEL], tested[tested["p_value"] > LEVEL]
        said = [f"{row.term} ({number(row.coefficient)}, p = {row.p_value:.2g})" for row in clear.itertuples()]
        matter = f"; beyond chance, strongest first: {listing(said, 3)}" if said else "; no term is beyond chance"
        found = [
            f"On {self.nodes:,} nodes the terms explain {100 * self.r_squared:.3g}% of the variance of "
            f"{self.layer}{matter if len(tested) else ''}.",
            *self._hidden_categories(),
        ]
        unfit = self.table[self.table["coefficient"].isna()]
        found += [f"{row.term} has no coefficient. {row.note}" for row in unfit.head(1).itertuples()]
        if len(clear) and len(unclear):
            found.append(
                f"Given the other terms, no effect shows for {listing(unclear['term'])} "
                f"(p = {unclear['p_value'].min():.2g}{' or more' * (len(unclear) > 1)})."
            )
        return found[:4]

    def _hidden_categories(self) -> Iterator[str]:
        """Values with an effect that the attribute's single term misses, or has the other way round."""
        fitted = self.categories.dropna(subset=["p_value", "pooled_p_value"])
        for attribute, rows in fitted.groupby("attribute", sort=False):
            clear, pooled = rows[holm(rows["p_value"]) <= LEVEL], rows["pooled_p_value"].iloc[0]
            if clear.empty or (pooled <= LEVEL and np.ptp(np.sign(clear["t_value"])) == 0):
                continue
            row = clear.loc[clear["t_value"].abs().idxmax()]
            single = f"shows nothing (p = {pooled:.2g}), yet" if pooled > LEVEL else "mixes opposite effects:"
            plain = f"; {row['density']:.2%} of them are tied, against {row['mixed_density']:.2%} of mixed pairs"
            alike = (row["density"] > row["mixed_density"]) == (row["coefficient"] > 0)
            yield (
                f'The term "same {attribute}" {single} pairs with {row["term"]} have '
                f"{'more' if row['coefficient'] > 0 else 'less'} of {self.layer} than mixed pairs "
                f"({number(row['coefficient'])}, p = {row['p_value']:.2g}){plain if alike else ''}."
            )

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        frame = self.table.iloc[1 : 1 + len(self.predictors)].dropna(subset="coefficient").drop(columns="note")
        frame = frame.rename(columns={"term": "source"})
        frame = frame.assign(target=self.layer, r_squared=self.r_squared, nodes=self.nodes)
        return Graph(ties=(Ties("PREDICTS", "Layer", "Layer", frame),))
