"""Why two entities are alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from supernet.analytics.similarity.entities import friendships, locate
from supernet.analytics.similarity.excerpt import Excerpt, excerpt, only
from supernet.analytics.similarity.vectors import Weighting, unit_vectors
from supernet.model.cells import reindex
from supernet.model.errors import InputError, listing
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Share
from supernet.model.result import Result, analysis
from supernet.model.supernetwork import Level, Supernetwork, named_union

PLURALS = {"hobby": "hobbies", "interest": "interests", "action": "actions", "group": "groups"}

_TYPES = {"kind": "str", "id": "str", "name": "str", "weight_a": float, "weight_b": float, "value": float}


@analysis
def explain(
    a: str,
    b: str,
    network: Supernetwork,
    layers: Layers | None = None,
    friends: Layer | None = None,
    *,
    alpha: Share = 0.3,
    weighting: Weighting = "none",
    scored_on: Level | None = None,
) -> "Explanation":
    """Say why two entities are alike: the parts of their score, what they share, and their ties.

    The score is that of `similar`. A cosine is the sum, over the columns that both entities have, of the
    products of their unit weights: that product is what a hobby, an interest or an action carries.

    Args:
        a: The id or name of one entity.
        b: The id or name of the other.
        alpha: The weight of friendship in the score.
        weighting: How to weight profiles. With tfidf, an interest that everyone has counts little.
        scored_on: The level of the profiles in the score; by default hobbies, else interests, else actions.
    """
    layers = [] if layers is None else as_layers(layers)
    parts = network.actions, network.interests, network.groups
    axes = [(part.rows, part.row_names) for part in parts if part is not None]
    axes += [(layer.ids, layer.names) for layer in [*layers, friends] if layer is not None]
    if not axes:
        raise InputError("There is nothing to explain from: load interests, actions, groups or ties first.")
    ids, names = named_union(*axes)
    pair = locate([a, b], ids, names)
    if len(pair) < 2:
        raise InputError(f'"{a}" and "{b}" are one entity. Name two.')
    ids, names = ids[pair], names[pair]

    source = network if weighting == "tfidf" else only(network, ids)
    levels = dict.fromkeys([scored_on, *network.levels] if scored_on else network.levels)
    carried = {level: _shared(source.profiles(level=level), ids, weighting) for level in levels}
    cosines = {level: min(1.0, float(frame.value.sum())) for level, frame in carried.items()}
    level = next(iter(levels), None)
    alpha = 0.0 if friends is None else alpha
    friend, interest = int(friendships(friends, ids).nnz > 0), cosines[level] if level else 0.0
    score = alpha * friend + (1 - alpha) * interest

    totals = {"id": ["score", "friend", "interest"], "value": [score, friend, interest]}
    frames: dict = {"score": pd.DataFrame(totals).assign(name=["Score", "Friends", "Cosine"])} | carried
    if network.groups is not None:
        frames["group"] = _shared(network.groups, ids, "tfidf", presence=True).assign(value=np.nan)
    ties = [(layer.name, layer.name, *layer.on(ids).toarray()[[0, 1], [1, 0]]) for layer in layers]
    frames["tie"] = pd.DataFrame(ties, columns=["id", "name", "weight_a", "weight_b"])
    table = pd.concat([frame.assign(kind=kind) for kind, frame in frames.items()], ignore_index=True)
    notes = [] if level else ["No interests or actions are loaded, so the cosine counts as 0."]
    if friends is None:
        notes.append("No friends were given, so the score is the cosine of the profiles.")
    return Explanation(
        table=table[list(_TYPES)].astype(_TYPES),
        notes=tuple(notes),
        names=names,
        score=score,
        friend=friend,
        interest=interest,
        alpha=alpha,
        cosines=cosines,
        excerpt=excerpt(network, friends, ids, names),
    )


def _shared(profiles: Incidence, pair: pd.Index, weighting: Weighting, presence: bool = False) -> pd.DataFrame:
    """The columns that both have, with their weights and their part of the cosine, the largest part first."""
    matrix = profiles.matrix.sign() if presence else profiles.matrix
    first, second = reindex(unit_vectors(matrix, weighting), profiles.rows, pair, 0).toarray()
    weights = profiles.on(pair).toarray()
    both = np.flatnonzero(weights.all(axis=0))
    frame = pd.DataFrame(
        {
            "id": profiles.columns[both],
            "name": profiles.column_names[both],
            "weight_a": weights[0, both],
            "weight_b": weights[1, both],
            "value": (first * second)[both],
        }
    )
    return frame.sort_values("value", ascending=False, kind="stable")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Explanation(Result):
    """One pair's score and its reasons. `table` has a row for each, by `kind`.

    Attributes:
        names: What to call the two entities.
        friend, interest: The score's parts before weighting: 0 or 1, and the cosine.
        cosines: The cosine at each level, that of the score first.
    """

    title: ClassVar[str] = "Why two entities are alike"
    method: ClassVar[str] = "The score is split into friendship and cosine, and the cosine into what both have."

    names: pd.Index
    score: float
    friend: int
    interest: float
    alpha: float
    cosines: Mapping[Level, float]
    excerpt: Excerpt

    def rows(self, kind: str) -> pd.DataFrame:
        """The rows of one kind: score, hobby, interest, action, group (the smallest first) or tie."""
        return self.table[self.table.kind == kind].reset_index(drop=True)

    def preview(self) -> dict[str, pd.DataFrame]:
        parts = pd.DataFrame({"part": ["friendship", "profiles"], "value": [self.friend, self.interest]})
        parts["weight"] = [self.alpha, 1 - self.alpha]
        tables = {f"The score, {self.score:.3f}": parts.assign(adds=parts.value * parts.weight)}
        first, second = self.names
        for level, cosine in self.cosines.items():
            shown = self.rows(level)[["name", "weight_a", "weight_b", "value"]]
            headings = [level, f"a: {first}", f"b: {second}", "part of cosine"]
            tables[f"Shared {PLURALS[level]} (cosine {cosine:.3f})"] = shown.set_axis(headings, axis=1)
        tables["Shared groups, the smallest first"] = self.rows("group")[["name"]].set_axis(["group"], axis=1)
        ties = self.rows("tie")[["name", "weight_a", "weight_b"]]
        tables["Ties in each layer"] = ties.set_axis(["layer", "a to b", "b to a"], axis=1)
        return {caption: table for caption, table in tables.items() if len(table)}

    def findings(self) -> list[str]:
        friendship = f"friendship adds {self.alpha * self.friend:.2f} and " if self.friend else ""
        strangers = "they are not friends, and " if self.inputs["friends"] and not self.friend else ""
        found = [
            f"{self.names[0]} and {self.names[1]} score {self.score:.2f}: {friendship}{strangers}"
            f"their profiles, with a cosine of {self.interest:.2f}, "
            f"add {(1 - self.alpha) * self.interest:.2f}."
        ]
        level = next(iter(self.cosines), None)
        if level and self.interest > 0:
            top = self.rows(level).head(3)
            found.append(f"Of that cosine, {top.value.sum() / self.interest:.0%} comes from {listing(top.name)}.")
        if len(groups := self.rows("group")):
            found.append(f"Groups they share: {listing(groups.name, 3)}.")
        if len(ties := self.rows("tie")):
            tied = ties.name[ties.weight_a + ties.weight_b > 0]
            where = f"{len(tied)} of {len(ties)} layers: {listing(tied)}" if len(tied) else "no layer"
            found.append(f"They are tied in {where}.")
        return found
