"""Recommendations as a result, for items and friends alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from supernet.analytics.recommendation.ranking import Method, Ranker
from supernet.analytics.recommendation.task import Task
from supernet.analytics.similarity.entities import locate
from supernet.model.errors import InputError
from supernet.model.graph import TOP, Graph, Ties
from supernet.model.options import Seed
from supernet.model.result import Result

MAX_ROWS = 20_000_000
_PREVIEWED, _LISTED_ENTITIES = 1_000, 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Recommendations(Result):
    """Each entity's best items: entity, item, score, reason, rank and signal.

    Attributes:
        noun, item_label: What the items are, in a sentence and in the graph.
        entity_names, item_names: Display names by id.
    """

    method = "What each entity lacks and is likeliest to take up, with the evidence that counts most."

    noun: str
    item_label: str
    entity_names: pd.Series
    item_names: pd.Series

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"Recommended {self.noun}"

    def signals(self) -> pd.DataFrame:
        """How many recommendations each signal is the main reason for."""
        counts = self.table["signal"].value_counts().rename("recommendations").reset_index()
        return counts.assign(share=counts["recommendations"] / len(self.table))

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        return {self.analysis: self.to_pandas(), "signals": self.signals()}

    def preview(self) -> dict[str, pd.DataFrame]:
        few = (self.table["rank"] == 1).sum() <= _LISTED_ENTITIES
        rows = self.table.head(_PREVIEWED) if few else self.table.nlargest(_PREVIEWED, "score")
        shown = rows.assign(entity=rows["entity"].map(self.entity_names), item=rows["item"].map(self.item_names))
        caption = "Each entity's list" if few else "The highest scores"
        return {caption: shown[["entity", "item", "score", "reason"]].reset_index(drop=True)}

    def findings(self) -> list[str]:
        if self.table.empty:
            return [f"There are no {self.noun} left to recommend."]
        firsts = self.table[self.table["rank"] == 1]
        main = self.signals().iloc[0]
        reasons = f'The most frequent main reason is "{main["signal"]}", behind {main["share"]:.0%} of them.'
        if len(firsts) == 1:
            entity, item, _, reason = next(iter(self.preview().values())).iloc[0]
            return [f"The first of the {self.noun} recommended to {entity} is {item}. {reason}"]
        return [
            f"{len(firsts):,} entities get {len(self.table):,} recommendations, which name "
            f"{self.table['item'].nunique():,} of {len(self.item_names):,} possible {self.noun}. {reasons}"
        ]

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        ties = self.table.drop(columns="signal").rename(columns={"entity": "source", "item": "target"})
        return Graph(ties=(Ties("RECOMMENDED", "Entity", self.item_label, ties),))


def recommendations(task: Task, k: int, method: Method, entities: Sequence[str] | None, rng: Seed) -> Recommendations:
    """Fit the method to the whole task, and list the best items of these entities, or of all."""
    held = task.held
    rows = np.arange(len(held.rows)) if entities is None else locate(entities, held.rows, held.row_names)
    if (size := len(rows) * min(k, len(held.columns))) > MAX_ROWS:
        raise InputError(
            f"This would give up to {size:,} recommendations, and the limit is {MAX_ROWS:,}. "
            "Lower k (--k), or name some entities (--entities)."
        )
    ranker = Ranker.fit(task, method, rng)
    found = ranker.rank(rows, k, reasons=True, bound="Name some entities (--entities)")
    table = pd.DataFrame(
        {
            "entity": held.rows[found.row],
            "item": held.columns[found.item],
            "score": found.score,
            "reason": pd.array(found.reason, dtype="str"),
            "rank": found.rank,
            "signal": pd.Index(ranker.names, dtype="str")[found.signal],
        }
    )
    notes = list(task.notes)
    if short := len(rows) - np.count_nonzero(found.rank == k):
        notes.append(f"For {short:,} of {len(rows):,} entities, fewer than {k:,} {task.noun} were left to recommend.")
    return Recommendations(
        table=table,
        notes=tuple(notes),
        noun=task.noun,
        item_label=held.column_label,
        entity_names=pd.Series(held.row_names, index=held.rows),
        item_names=pd.Series(held.column_names, index=held.columns),
    )
