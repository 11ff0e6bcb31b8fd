"""Pseudo-triclusters: entities that share both interests and groups."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numba import njit

from supernet.analytics.concepts.clusters import Clusters, Side
from supernet.analytics.concepts.context import MAX_STEPS
from supernet.analytics.concepts.pairing import Contexts, Pairing, TooManyError
from supernet.analytics.concepts.subsets import restrict
from supernet.analytics.similarity.kernels import Arrays, int64
from supernet.analytics.similarity.search import arrays, blocks_of
from supernet.model.incidence import Incidence
from supernet.model.options import Count, Share
from supernet.model.parallel import map_blocks
from supernet.model.result import analysis


@analysis
def triclusters(
    interests: Incidence,
    groups: Incidence,
    attributes: pd.DataFrame | None = None,
    *,
    min_density: Share = 0.25,
    min_similarity: Share = 0.2,
    min_users: Count = 3,
    pairing: Pairing = "generator",
    where: Mapping[str, str] | None = None,
) -> "Triclusters":
    """Find sets of entities that share both interests and groups.

    A user u with interest i and group g generates (the users with both i and g, u's interests, u's groups).
    `similarity` is the Jaccard index of i's and g's users, `density_estimate` the mean density of the
    biclusters of (u, i) and (u, g), and `density` the share of the box's triples (user, interest, group)
    in which the user has both. Of equal triclusters, the one with the highest estimate, then similarity,
    stays. They are ranked by score = e^2 sqrt(v), the box's density and volume without one full user.

    Args:
        min_density: The least density of each of the two biclusters.
        min_similarity: The least Jaccard index of the interest's and the group's users.
        min_users: The fewest entities in a tricluster.
        pairing: Pair two biclusters of one generator, or any two, whoever generated them.
        where: Use only the entities with these attribute values, such as city=Oslo.
    """
    contexts = Contexts.of(restrict(interests, attributes, where), restrict(groups, attributes, where))
    candidates = contexts.candidates(min_density, min_similarity, min_users, pairing)
    keys = ["users", "estimate", "similarity", "interest_user", "group_user", "interest", "group"]
    frame = candidates.frame.sort_values(keys, ascending=[True, False, False, True, True, True, True])
    frame = frame[~pd.Index(contexts.identities(frame)).duplicated()]
    sides = {
        "users": Side(
            interests.row_label, contexts.ids, contexts.names, candidates.user_sets, frame.users.to_numpy(np.int64)
        ),
        "interests": _side(interests, contexts.interests.by_row, frame.interest_user),
        "groups": _side(groups, contexts.groups.by_row, frame.group_user),
    }
    users, n_interests, n_groups = (side.sizes for side in sides.values())
    filled, area = _filled(*sides.values()), n_interests.astype(np.float64) * n_groups
    others = np.maximum((users - 1) * area, 1)
    table = pd.DataFrame(
        {
            "similarity": frame.similarity.to_numpy(),
            "density_estimate": frame.estimate.to_numpy(),
            "density": filled / (users * area),
            "score": (np.maximum(filled - area, 0) / others) ** 2 * np.sqrt(others),
            "n_users": users,
            "n_interests": n_interests,
            "n_groups": n_groups,
            "generator_user": contexts.ids[frame.interest_user],
            "generator_interest": interests.columns[frame.interest],
            "generator_group": groups.columns[frame.group],
        }
    )
    if pairing == "any":
        table["generator_group_user"] = contexts.ids[frame.group_user]
    generators = frame.group, frame.interest, frame.group_user, frame.interest_user
    order = np.lexsort((*generators, -users, -table.score))
    return Triclusters(
        table=table.iloc[order].reset_index(drop=True),
        notes=() if len(table) else (_advice(contexts, min_density, min_similarity, min_users, pairing),),
        sides={name: replace(side, which=side.which[order]) for name, side in sides.items()},
    )


def _side(incidence: Incidence, sets: sp.csr_array, users: pd.Series) -> Side:
    return Side(incidence.column_label, incidence.columns, incidence.column_names, sets, users.to_numpy(np.int64))


def _advice(contexts: Contexts, density: float, similarity: float, users: int, pairing: Pairing) -> str:
    """The first of some ever looser thresholds that give triclusters."""
    for looser in (0.25, 0.2, 3), (0.1, 0.1, 3), (0.1, 0.05, 3), (0.05, 0.02, 2), (0, 0, 2), (0, 0, 1):
        density, similarity, users = (min(density, looser[0]), min(similarity, looser[1]), min(users, looser[2]))
        try:
            frame = contexts.candidates(density, similarity, users, pairing).frame
        except TooManyError:
            return "Much lower thresholds give too many to list: lower min_similarity and min_density by steps."
        if count := len(np.unique(contexts.identities(frame))):
            return (
                f"min_density {density:g}, min_similarity {similarity:g} and min_users {users} "
                f"(--min-density, --min-similarity, --min-users) would give {count:,}."
            )
    return "No entity has both an interest and a group."


def _filled(users: Side, interests: Side, groups: Side) -> np.ndarray:
    """The filled triples of each tricluster. Those with the same users stand together."""
    triples = np.diff(interests.sets.indptr).astype(np.float64) * np.diff(groups.sets.indptr)
    steps = (users.of(slice(None)).sets @ triples).sum() + interests.sizes.astype(np.float64) @ groups.sizes
    if steps > MAX_STEPS:
        raise TooManyError(
            f"Measuring these triclusters takes {steps:.1e} steps, and the limit is {MAX_STEPS:.0e}. "
            "Raise min_density (--min-density) or min_similarity (--min-similarity)."
        )
    cuts = np.append(np.flatnonzero(np.diff(users.which, prepend=-1)), len(users.which))
    blocks = [cuts[start : stop + 1] for start, stop in blocks_of(len(cuts) - 1, 1 if steps > 1e8 else len(cuts))]
    shared = [(*arrays(side.sets)[:2], side.which.copy()) for side in (users, interests, groups)]
    widths = len(interests.ids), len(groups.ids)
    parts = map_blocks(_count_triples, blocks, *shared, *widths, description="Measuring triclusters")
    return np.concatenate(list(parts))


@njit(cache=True, nogil=True)
def _count_triples(
    cuts: np.ndarray, users: Arrays, interests: Arrays, groups: Arrays, n_interests: int, n_groups: int
) -> np.ndarray:
    """The filled triples of the triclusters between the cuts; each run of them has the same users.

    For each interest in a run, the groups of the users who have it are counted once for all its triclusters,
    so the work is never quadratic in the users. Lists by interest are chained through `earlier`.
    """
    filled = np.zeros(cuts[-1] - cuts[0], np.int64)
    last_cluster, last_user = np.zeros(n_interests, np.int64), np.zeros(n_interests, np.int64)
    touched, joined = np.empty(n_interests, np.int64), np.zeros(n_groups, np.int32)
    for run in range(len(cuts) - 1):
        members, room = _row(users, users[2][cuts[run]]), 1
        for cluster in range(cuts[run], cuts[run + 1]):
            room += len(_row(interests, interests[2][cluster]))
        for user in members:
            room += len(_row(interests, int64(user)))
        owner, earlier, entry, count = np.empty(room, np.int64), np.empty(room, np.int64), 1, 0
        for cluster in range(cuts[run], cuts[run + 1]):
            for interest in _row(interests, interests[2][cluster]):
                if not last_cluster[interest]:
                    touched[count] = interest
                    count += 1
                owner[entry], earlier[entry], last_cluster[interest] = cluster, last_cluster[interest], entry
                entry += 1
        for user in members:
            for interest in _row(interests, int64(user)):
                if last_cluster[interest]:
                    owner[entry], earlier[entry], last_user[interest] = user, last_user[interest], entry
                    entry += 1
        for shared in touched[:count]:
            for change in (1, -1):
                entry = last_user[shared]
                while entry:
                    for group in _row(groups, owner[entry]):
                        joined[group] += change
                    entry = earlier[entry]
                entry, last_cluster[shared] = last_cluster[shared], 0
                while entry:
                    total = int64(0)
                    for group in _row(groups, groups[2][owner[entry]]):
                        total += joined[group]
                    filled[owner[entry] - cuts[0]] += total
                    entry = earlier[entry]
            last_user[shared] = 0
    return filled


@njit(cache=True, nogil=True)
def _row(side: Arrays, row: int) -> np.ndarray:
    return side[1][side[0][row] : side[0][row + 1]]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Triclusters(Clusters):
    """Triclusters, with the sides `users`, `interests` and `groups`."""

    label: ClassVar[str] = "Tricluster"
    fold_from: ClassVar[float] = 0.125
    title: ClassVar[str] = "Triclusters"
    method: ClassVar[str] = (
        "A dense bicluster of interests is paired with a dense bicluster of groups where their users overlap."
    )

    def preview(self) -> dict[str, pd.DataFrame]:
        scores = ["n_users", "similarity", "density_estimate", "density"]
        return {"The best triclusters, near-duplicates folded": self.readable(scores)}

    def findings(self) -> list[str]:
        if self.table.empty:
            return ["No tricluster reaches these thresholds."]
        users, best, named = self.sides["users"], self.table.iloc[0], self.described(0, 3)
        return [
            f"The best of {len(self.table):,} triclusters joins {best.n_users:,} entities (density "
            f"{best.density:.2f}). Its interests are {named['interests']}; its groups, {named['groups']}.",
            f"Triclusters cover {users.covered():,} of {len(users.ids):,} entities. Their true density "
            f"averages {self.table.density.mean():.2f}, against an estimate of "
            f"{self.table.density_estimate.mean():.2f}.",
        ]
