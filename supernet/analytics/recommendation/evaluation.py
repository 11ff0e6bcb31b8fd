"""Does it work? Each method tries to find again what was hidden from it."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import stdtrit

from supernet.analytics.recommendation.ranking import Method, Ranker, Ranking
from supernet.analytics.recommendation.screening import friend_task, item_task
from supernet.analytics.recommendation.task import Task, holds, sample_rows
from supernet.model.errors import InputError
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.options import Count, Seed, Share
from supernet.model.result import Result, analysis
from supernet.model.streams import stream
from supernet.model.supernetwork import Supernetwork

MEASURES = ("recall", "precision", "ndcg")


@analysis
def evaluate_items(
    incidence: Incidence,
    friends: Layer | None = None,
    profiles: Incidence | None = None,
    network: Supernetwork | None = None,
    *,
    k: Count = 10,
    hidden: Share = 0.2,
    max_entities: Count = 3_000,
    rng: Seed = 0,
) -> "Evaluation":
    """Test each method of recommending groups, interests or actions on hidden cells.

    An entity with h hidden cells, of which its top k hold f, has recall f/h and precision f/k. Its nDCG is
    the sum of 1/log2(1 + rank) over those f, as a share of the most that it could be. Each is averaged over
    the entities. Methods, and the blend's tuning, see neither the hidden cells nor inputs built from them.

    Args:
        k: How many recommendations of each entity count.
        hidden: The share that is hidden, at random.
        max_entities: Test a random sample of this many entities, if more have something hidden.
        rng: The random seed.
    """
    return _evaluate(item_task(incidence, friends, profiles, network), k, hidden, max_entities, rng)


@analysis
def evaluate_friends(
    friends: Layer,
    profiles: Incidence | None = None,
    network: Supernetwork | None = None,
    *,
    k: Count = 10,
    hidden: Share = 0.2,
    max_entities: Count = 3_000,
    rng: Seed = 0,
) -> "Evaluation":
    """Test each method of recommending friends on hidden ties.

    As `evaluate_items`. Where every tie is returned, a tie is hidden both ways.

    Args:
        k: How many recommendations of each entity count.
        hidden: The share that is hidden, at random.
        max_entities: Test a random sample of this many entities, if more have something hidden.
        rng: The random seed.
    """
    return _evaluate(friend_task(friends, profiles, network), k, hidden, max_entities, rng)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Result):
    """A row a method: recall, precision and nDCG with their standard errors, and the blend's lead in recall.

    Attributes:
        noun: What was recommended.
        entities: How many entities were tested.
    """

    method = "A random share is hidden from every method; each is scored by how much of it its top k hold."

    noun: str

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"Are the recommended {self.noun} right?"

    entities: int

    def margin(self, measure: str) -> pd.Series:
        """Half the width of each method's 95% interval."""
        return self.table[f"{measure}_se"] * stdtrit(self.entities - 1, 0.975)

    def preview(self) -> dict[str, pd.DataFrame]:
        shown = self.table[["method", *MEASURES]].copy()
        shown.insert(2, "± (95%)", self.margin("recall"))
        caption = f"Hidden {self.noun} found in the top {self.parameters['k']}"
        return {caption: shown.sort_values("recall", ascending=False, kind="stable", ignore_index=True)}

    def findings(self) -> list[str]:
        table = self.table.assign(margin=self.margin("recall"), lead_margin=self.margin("lead")).set_index("method")
        blend, rival = table.loc["blend"], table.loc[table["recall"].drop("blend").idxmax()]
        found = (
            f"With {self.parameters['hidden']:.0%} hidden, the default's top "
            f"{self.parameters['k']} hold {blend['recall']:.1%} of an entity's hidden {self.noun}"
        )
        if self.entities < 2:
            return [f"{found}. Only one entity could be tested, so there is no interval."]
        verdict = "which the default beats" if rival["lead"] > 0 else "which beats the default"
        gap = f"{verdict} by {abs(rival['lead']) * 100:.1f} points"
        if abs(rival["lead"]) <= rival["lead_margin"]:
            gap = f"too close to tell apart: the default's lead is {rival['lead'] * 100:+.1f} points"
        return [
            f"{found} (±{blend['margin'] * 100:.1f} points at 95%, over {self.entities:,} entities).",
            f"The best other method is {rival.name} with {rival['recall']:.1%}, {gap} "
            f"(±{rival['lead_margin'] * 100:.1f}).",
        ]


def _evaluate(task: Task, k: int, share: float, max_entities: int, rng: Seed) -> Evaluation:
    random = stream(rng, "evaluation")
    visible, hidden = task.hide(share, random)
    if not hidden.nnz or not visible.has.nnz:
        lacking = "learn from" if hidden.nnz else "find"
        raise InputError(
            f'Hiding {share:.0%} of "{task.held.name}" leaves nothing to {lacking}. '
            "Change hidden (--hidden), or give more data."
        )
    rows = sample_rows(hidden, max_entities, random)
    notes, scores = list(task.notes), {}
    for method in get_args(Method):
        try:
            ranking = Ranker.fit(visible, method, rng).rank(
                rows, k, reasons=False, bound="Lower max_entities (--max-entities)"
            )
        except InputError as refusal:
            if method == "blend":
                raise
            notes.append(f"{method} was not tested. {refusal}")
            scores[method] = pd.DataFrame(columns=MEASURES, dtype=float)
        else:
            scores[method] = measures(ranking, hidden, rows, k)
    if len(rows) < (eligible := np.count_nonzero(np.diff(hidden.indptr))):
        notes.append(f"{eligible:,} entities had something hidden; a sample of {len(rows):,} was tested.")
    if task.of_friends and (returned := (hidden * visible.has.T).nnz):
        notes.append(
            f"The layer is directed, and {returned / hidden.nnz:.0%} of hidden ties have a visible tie in "
            "return, which is evidence for them. Symmetrise the layer to hide pairs whole."
        )
    records = []
    for method, each in scores.items():
        each = each.assign(lead=scores["blend"]["recall"] - each["recall"])
        record = {"method": method}
        for measure, values in each.items():
            record |= {str(measure): values.mean(), f"{measure}_se": values.sem()}
        records.append(record)
    return Evaluation(table=pd.DataFrame(records), notes=tuple(notes), noun=task.noun, entities=len(rows))


def measures(ranking: Ranking, hidden: sp.csr_array, rows: np.ndarray, k: int) -> pd.DataFrame:
    """Recall, precision and nDCG of each of these sorted rows."""
    hit = holds(hidden, ranking.row, ranking.item[:, None])[:, 0]
    owners, wanted = np.searchsorted(rows, ranking.row[hit]), np.diff(hidden.indptr)[rows]
    found = np.bincount(owners, minlength=len(rows))
    gain = np.bincount(owners, 1 / np.log2(1 + ranking.rank[hit]), minlength=len(rows))
    reach = np.minimum(wanted, min(k, hidden.shape[1]))
    ideal = np.cumsum(1 / np.log2(2 + np.arange(reach.max())))[reach - 1]
    return pd.DataFrame({"recall": found / wanted, "precision": found / k, "ndcg": gain / ideal})
