"""Who is most like whom, by friendship and by profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from supernet.analytics.similarity.entities import friendships, locate
from supernet.analytics.similarity.ranking import Pairs, Scorer, spread
from supernet.analytics.similarity.vectors import Weighting, unit_vectors
from supernet.model.errors import InputError
from supernet.model.graph import TOP, Graph, Ties
from supernet.model.ids import positions
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.options import Count, Share
from supernet.model.result import Result, analysis
from supernet.model.supernetwork import named_union

MAX_AMONG = 1_000
_ALPHA_SAMPLE, _ALPHA_TOP = 500, 100
_PREVIEW = 1_000


@analysis
def similar(
    profiles: Incidence,
    friends: Layer | None = None,
    *,
    alpha: Share = 0.3,
    k: Count = 10,
    threshold: Share | None = None,
    entity: str | None = None,
    among: Sequence[str] | None = None,
    weighting: Weighting = "none",
    exclude_friends: bool = False,
) -> "Similarity":
    """Find each entity's most similar entities, by friendship and by profile.

    score = alpha friend + (1 - alpha) cosine(profiles), where friend is 1 if either lists the other.
    Without `friends` the score is the cosine. The search is exact; ties are broken by id.

    Args:
        alpha: The weight of friendship in the score.
        k: How many neighbours each entity gets, among scores above 0.
        threshold: In place of the top k, give every pair whose score reaches this, each pair once.
        entity: Give only the neighbours of the entity with this id or name.
        among: Give every pair of these entities, as a matrix.
        weighting: How to weight profiles. With tfidf, an interest that everyone has counts little.
        exclude_friends: Leave out pairs of friends, to find strangers who are alike.
    """
    if among is not None and (entity is not None or threshold is not None or exclude_friends):
        raise InputError("among (--among) gives every pair: leave out entity, threshold and exclude_friends.")
    if exclude_friends and friends is None:
        raise InputError("exclude_friends (--exclude-friends) needs a layer of friends (--friends).")
    ids, names = profiles.rows, profiles.row_names
    if friends is None:
        alpha = 0.0
    else:
        ids, names = named_union((ids, names), (friends.ids, friends.names))
    unit, tied = unit_vectors(profiles.on(ids), weighting), friendships(friends, ids)
    notes = []
    if empty := np.count_nonzero(np.diff(unit.indptr) == 0):
        notes.append(f"{empty:,} of {len(ids):,} entities have an empty profile, whose cosine counts as 0.")
    if friends is None:
        notes.append("No friends were given, so the score is the cosine of the profiles.")

    grid = by_alpha = None
    if among is not None:
        if not 2 <= len(among) <= MAX_AMONG:
            raise InputError(f"among (--among) takes 2 to {MAX_AMONG:,} entities, and got {len(among):,}.")
        chosen = locate(among, ids, names)
        pairs, scores = _every_pair(Scorer(unit[chosen], tied[chosen][:, chosen]), alpha)
        ids, names = ids[chosen], names[chosen]
        grid = pd.DataFrame(scores, index=ids, columns=ids)
    else:
        scorer = Scorer(unit, tied, exclude_friends)
        sources = np.arange(len(ids)) if entity is None else locate([entity], ids, names)
        (pairs,) = scorer.best(sources, [alpha], k if threshold is None else len(ids), threshold or 0.0)
        if threshold is not None and entity is None:
            once = pairs.source < pairs.target
            pairs = Pairs(*(column[once] for column in pairs))
        if friends is not None and threshold is None and not exclude_friends:
            by_alpha = _by_alpha(scorer, sources[spread(len(sources), _ALPHA_SAMPLE)], alpha, k, ids)
    return Similarity(
        table=_frame(pairs, ids), notes=tuple(notes), ids=ids, names=names, alpha=alpha, matrix=grid, rankings=by_alpha
    )


def _every_pair(scorer: Scorer, alpha: float) -> tuple[Pairs, np.ndarray]:
    """Each pair once, scores of 0 too, and the matrix of scores with a missing diagonal."""
    size = scorer.unit.shape[0]
    (found,) = scorer.best(np.arange(size), [alpha], size)
    scores, cosines = np.zeros((2, size, size))
    scores[found.source, found.target] = found.score
    np.fill_diagonal(scores, np.nan)
    (found,) = scorer.best(np.arange(size), [0.0], size)
    cosines[found.source, found.target] = found.interest
    ends = np.triu_indices(size, 1)
    friend = (scorer.friends.toarray() > 0).astype(np.int8)
    return Pairs(ends[0], ends[1], scores[ends], friend[ends], cosines[ends]), scores


def _by_alpha(scorer: Scorer, sources: np.ndarray, alpha: float, k: int, ids: pd.Index) -> pd.DataFrame:
    alphas = sorted({alpha, 0.05, *(step / 10 for step in range(10))})
    found = scorer.best(sources, alphas, min(k, _ALPHA_TOP))
    frames = [_frame(pairs, ids).assign(alpha=value) for value, pairs in zip(alphas, found, strict=True)]
    rankings = pd.concat(frames, ignore_index=True)
    return rankings.assign(rank=rankings.groupby(["alpha", "source"]).cumcount() + 1)


def _frame(pairs: Pairs, ids: pd.Index) -> pd.DataFrame:
    ends = {"source": ids.array.take(pairs.source), "target": ids.array.take(pairs.target)}
    return pd.DataFrame(pairs._asdict() | ends, copy=False)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Similarity(Result):
    """Pairs with their score, and its two parts before weighting: friend (0 or 1) and interest (the cosine).

    Attributes:
        ids, names: The entities that were compared.
        alpha: The weight that friendship had: 0 without friends.
        matrix: With `among`, the scores by id.
        rankings: With friends, the top k at each alpha, for up to 500 entities.
    """

    title: ClassVar[str] = "Similar entities"
    method: ClassVar[str] = "Score = alpha x friendship + (1 - alpha) x cosine of the profiles, searched exactly."

    ids: pd.Index
    names: pd.Index
    alpha: float
    matrix: pd.DataFrame | None
    rankings: pd.DataFrame | None

    def named(self, ids: pd.Series | pd.Index) -> pd.Index:
        """The display names of these entities."""
        return self.names[positions(pd.Index(ids), self.ids)]

    def by_alpha(self) -> pd.DataFrame:
        """At each alpha, the share of neighbours who are friends, and of this result's that stay."""
        if self.rankings is None:
            raise InputError("Alpha moves only a top k that has friends: give friends, and no other mode.")
        ends = ["source", "target"]
        chosen = self.rankings.loc[self.rankings.alpha == self.alpha, ends].assign(kept=1.0)
        marked = self.rankings.merge(chosen, on=ends, how="left").groupby("alpha")
        shares = {"friends": marked.friend.mean(), "kept": marked.kept.sum() / len(chosen)}
        return pd.DataFrame(shares).reset_index()

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        tables = super().tables(top)
        if self.matrix is not None:
            tables["matrix"] = self.matrix.rename_axis("entity").reset_index(allow_duplicates=True)
        if self.rankings is not None:
            tables["alpha"] = self.by_alpha()
        return tables

    def preview(self) -> dict[str, pd.DataFrame]:
        best = self._best(_PREVIEW)
        tables = {"The most similar pairs": best}
        if self.matrix is not None:
            grid = pd.DataFrame(self.matrix.to_numpy(), index=self.names.rename("entity"), columns=self.names)
            tables = {"Scores": grid.reset_index(allow_duplicates=True)} | tables
        if self.rankings is not None:
            tables["How the neighbours change with alpha"] = self.by_alpha()
        return tables

    def findings(self) -> list[str]:
        if self.table.empty:
            threshold = self.parameters["threshold"]
            return [f"No pair has a score {f'of {threshold:g} or more' if threshold else 'above 0'}."]
        best, scores = self._best(1).iloc[0], self.table.score
        kind = "" if self.inputs["friends"] is None else ", friends" if best.friend else ", not friends"
        found = [
            f"{best.source} and {best.target} are the most alike (score {best.score:.2f}{kind}); "
            f"the median of the {len(scores):,} listed scores is {scores.median():.2f}."
        ]
        if self.rankings is not None and {0, self.alpha} <= set(self.rankings.alpha):
            shares = self.by_alpha().set_index("alpha").friends
            sampled = self.parameters["entity"] is None and len(self.ids) > _ALPHA_SAMPLE
            nearest = f"nearest {_ALPHA_TOP} " if self.parameters["k"] > _ALPHA_TOP else ""
            found.append(
                f"Friends are {shares[self.alpha]:.0%} of the {nearest}neighbours at alpha {self.alpha:g}, "
                f"and {shares[0]:.0%} by profiles alone"
                + (f" (both estimated from {_ALPHA_SAMPLE} entities)." if sampled else ".")
            )
        return found

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        return Graph(ties=(Ties("SIMILAR_TO", "Entity", "Entity", self.table[self.table.score > 0]),))

    def _best(self, count: int) -> pd.DataFrame:
        """The best pairs, each once, by name."""
        best = self.table.nlargest(2 * count, "score").sort_index().sort_values("score", ascending=False, kind="stable")
        ends = pd.Series([frozenset(pair) for pair in zip(best.source, best.target, strict=True)])
        best = best[~ends.duplicated().to_numpy()].head(count).reset_index(drop=True)
        return best.assign(source=self.named(best.source), target=self.named(best.target))
