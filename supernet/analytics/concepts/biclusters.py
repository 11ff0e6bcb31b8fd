"""Object-attribute biclusters: entities that share most of a set of interests, groups or actions."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from supernet.analytics.concepts.clusters import Clusters, Side
from supernet.analytics.concepts.context import Context
from supernet.analytics.concepts.subsets import restrict
from supernet.model.incidence import Incidence
from supernet.model.options import Count, Share
from supernet.model.result import analysis


@analysis
def biclusters(
    incidence: Incidence,
    attributes: pd.DataFrame | None = None,
    *,
    min_density: Share = 0.5,
    min_rows: Count = 2,
    min_columns: Count = 2,
    where: Mapping[str, str] | None = None,
) -> "Biclusters":
    """Find sets of entities that share most of a set of interests, groups or actions.

    A filled cell (g, m) generates the bicluster of all r rows that have m and all c columns that g has.
    density = filled cells / (r c). The generator's row and column are always full, so `excess` is the
    density of the other (r - 1)(c - 1) cells. Weights are ignored, and equal biclusters count once.
    They are ranked by score = excess^2 sqrt((r - 1)(c - 1)), which rewards both fullness and size.

    Args:
        min_density: The least share of a bicluster's cells that are filled.
        min_rows: The fewest entities in a bicluster.
        min_columns: The fewest interests, groups or actions in a bicluster.
        where: Use only the entities with these attribute values, such as city=Oslo.
    """
    incidence = restrict(incidence, attributes, where)
    context = Context.of(incidence.matrix)
    rows, columns, density = context.generators()
    heights, widths = context.column_sizes[columns], context.row_sizes[rows]
    large = context.large(rows, columns, min_rows, min_columns)
    kept = np.flatnonzero(large & (density >= min_density))
    notes = () if len(kept) else (_advice(density[large], len(rows)),)

    others = (heights[kept] - 1) * (widths[kept] - 1)
    filled = context.filled.data[kept] - (heights[kept] + widths[kept] - 1)
    excess = filled / np.where(others > 0, others, np.nan)
    score = excess**2 * np.sqrt(others)
    order = _ranked(score, heights[kept] * widths[kept])
    kept = kept[order]
    rows, columns = rows[kept], columns[kept]
    table = {
        "density": density[kept],
        "excess": excess[order],
        "score": score[order],
        "n_rows": heights[kept],
        "n_columns": widths[kept],
        "generator_row": incidence.rows.array.take(rows),
        "generator_column": incidence.columns.array.take(columns),
    }
    sides = {
        "rows": Side(incidence.row_label, incidence.rows, incidence.row_names, context.by_column, columns),
        "columns": Side(incidence.column_label, incidence.columns, incidence.column_names, context.by_row, rows),
    }
    return Biclusters(table=pd.DataFrame(table, copy=False), notes=notes, sides=sides)


def _ranked(score: np.ndarray, area: np.ndarray) -> np.ndarray:
    """By score, then area, then position: a lexsort, but by numpy's far quicker unstable sorts."""
    order = np.arange(len(score))
    for key in area, np.nan_to_num(score, nan=-1):
        places = np.unique(-key[order], return_inverse=True)[1]
        order = order[np.sort(places << 32 | np.arange(len(order))) & 0xFFFFFFFF]
    return order


def _advice(densities: np.ndarray, total: int) -> str:
    """Thresholds that would give some biclusters, from the densities of those that are large enough."""
    if len(densities):
        lower = math.floor(densities.max() * 20) / 20
        return f"min_density (--min-density) {lower:g} would give {np.count_nonzero(densities >= lower):,}."
    if total:
        return f"None is large enough: min_rows 1, min_columns 1 and min_density 0 would give {total:,}."
    return "These entities have no filled cell."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Biclusters(Clusters):
    """Biclusters, with the sides `rows` and `columns`."""

    label: ClassVar[str] = "Bicluster"
    fold_from: ClassVar[float] = 0.25
    title: ClassVar[str] = "Biclusters"
    method: ClassVar[str] = (
        "Each filled cell gives all who have its column and all that its row has; "
        "excess is the density without that row and column."
    )

    def preview(self) -> dict[str, pd.DataFrame]:
        scores = ["n_rows", "n_columns", "density", "excess"]
        return {"The best biclusters, near-duplicates folded": self.readable(scores)}

    def findings(self) -> list[str]:
        least = self.parameters["min_density"]
        if self.table.empty:
            return [f"No bicluster of the size asked for has a density of {least:g} or more."]
        rows, best = self.sides["rows"], self.table.iloc[0]
        return [
            f"The best of {len(self.table):,} biclusters joins {best.n_rows:,} entities around "
            f"{self.described(0)['columns']}, with {best.density:.0%} of its cells filled.",
            f"Biclusters with a density of {least:g} or more cover {rows.covered():,} of {len(rows.ids):,} entities.",
        ]
