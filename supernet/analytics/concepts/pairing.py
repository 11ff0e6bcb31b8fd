"""Pairing dense biclusters of interests with dense biclusters of groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numba import njit

from supernet.analytics.concepts.context import Context
from supernet.analytics.similarity.kernels import Arrays
from supernet.analytics.similarity.search import arrays
from supernet.analytics.similarity.vectors import distinct_rows
from supernet.model.cells import row_of_cells
from supernet.model.errors import InputError
from supernet.model.incidence import Incidence
from supernet.model.parallel import map_blocks
from supernet.model.supernetwork import named_union

Pairing = Literal["generator", "any"]

MAX_CANDIDATES = 20_000_000
"""The most triclusters, equal ones included, that may be enumerated."""

_BLOCK_TERMS = 4_000_000


class TooManyError(InputError):
    """The thresholds admit more triclusters than can be held."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Triclusters before equal ones are merged.

    Attributes:
        frame: One a row, by position: interest and group (the first of their kinds), interest_user
            and group_user (whose interests and groups it has), users (a row of `user_sets`), and its
            similarity and estimate.
    """

    frame: pd.DataFrame
    user_sets: sp.csr_array


@dataclass(frozen=True, eq=False)
class Contexts:
    """Interests and groups, on the same entities."""

    ids: pd.Index
    names: pd.Index
    interests: Context
    groups: Context

    @classmethod
    def of(cls, interests: Incidence, groups: Incidence) -> "Contexts":
        ids, names = named_union((interests.rows, interests.row_names), (groups.rows, groups.row_names))
        return cls(ids, names, Context.of(interests.on(ids)), Context.of(groups.on(ids)))

    def candidates(self, min_density: float, min_similarity: float, min_users: int, pairing: Pairing) -> Candidates:
        """Every pairing of two dense biclusters whose users overlap enough."""
        dense = [_dense(context, min_density, min_users) for context in (self.interests, self.groups)]
        interest, group, users, similarity = self._similar_columns(dense, min_similarity, min_users)
        shared = arrays(self.interests.by_column)[:2], arrays(self.groups.by_column)[:2]
        members = _shared_users(interest, group, users.sum(), *shared)
        cells = np.ones(len(members), bool), members, np.append(0, np.cumsum(users))
        sets = sp.csr_array(cells, shape=(len(users), len(self.ids)))
        if pairing == "any":
            pair, (first, left), (second, right) = _crossed(dense[0], interest, dense[1], group)
        else:
            pair = row_of_cells(sets)
            left, right = (self.interests.density(members, interest[pair]), self.groups.density(members, group[pair]))
            kept = (left >= min_density) & (right >= min_density)
            pair, left, right = pair[kept], left[kept], right[kept]
            first = second = members[kept]
        labels, firsts = distinct_rows(sets)
        frame = {
            "interest": interest[pair],
            "group": group[pair],
            "interest_user": first,
            "group_user": second,
            "users": labels[pair],
            "similarity": similarity[pair],
            "estimate": np.round((left + right) / 2, 12),
        }
        return Candidates(pd.DataFrame(frame, copy=False), sets[firsts])

    def identities(self, frame: pd.DataFrame) -> np.ndarray:
        """A number for each candidate, the same for those with the same users, interests and groups."""
        interests = self.interests.row_kind[frame.interest_user.to_numpy()].astype(np.int64)
        kinds, _ = pd.factorize(interests * len(self.ids) + self.groups.row_kind[frame.group_user.to_numpy()])
        return frame.users.to_numpy(dtype=np.int64) * len(frame) + kinds

    def _similar_columns(self, dense: list[sp.csr_array], min_similarity: float, min_users: int) -> Arrays:
        """Interests and groups of dense biclusters that overlap enough, their shared users and Jaccard."""
        interests, groups = (np.flatnonzero(np.diff(matrix.indptr)) for matrix in dense)
        sizes = self.interests.column_sizes[interests], self.groups.column_sizes[groups]
        found, total = [], 0
        for rows, columns, users in overlaps(
            self.interests.by_column[interests], self.groups.by_column[groups], min_users
        ):
            jaccard = users / (sizes[0][rows] + sizes[1][columns] - users)
            kept = jaccard >= min_similarity
            found.append((interests[rows[kept]], groups[columns[kept]], users[kept], jaccard[kept]))
            total += users[kept].sum()
            _check(total, "over")
        return tuple(map(np.concatenate, zip(*found, strict=True)))


def overlaps(left: sp.csr_array, right: sp.csr_array, least: int) -> Iterator[Arrays]:
    """Rows of `left` and of `right` that share `least` columns or more, and how many; in blocks of `left`."""
    onward = right.T.tocsr().astype(np.int32)
    terms = np.cumsum(left @ np.diff(onward.indptr).astype(np.int64))
    cuts = [0, *(np.flatnonzero(np.diff(terms // _BLOCK_TERMS)) + 1).tolist(), len(terms)]
    return map_blocks(_overlaps, pairwise(cuts), left, onward, least, description="Matching interests and groups")


def _overlaps(span: tuple[int, int], left: sp.csr_array, onward: sp.csr_array, least: int) -> Arrays:
    counts = (left[span[0] : span[1]] @ onward).tocoo()
    kept = counts.data >= least
    return counts.row[kept] + span[0], counts.col[kept], counts.data[kept].astype(np.int64)


def _dense(context: Context, min_density: float, min_users: int) -> sp.csr_array:
    """Columns by rows: the density of each distinct bicluster that could be part of a tricluster."""
    rows, columns, density = context.generators()
    kept = (density >= min_density) & (context.column_sizes[columns] >= min_users)
    return sp.csr_array((density[kept], (columns[kept], rows[kept])), shape=context.by_column.shape)


def _crossed(
    left: sp.csr_array, interest: np.ndarray, right: sp.csr_array, group: np.ndarray
) -> tuple[np.ndarray, Arrays, Arrays]:
    """Each dense bicluster of an interest with each of its group: the pair, and both users and densities."""
    widths = np.diff(right.indptr).astype(np.int64)[group]
    counts = np.diff(left.indptr)[interest] * widths
    _check(counts.sum(), "about")
    pair = np.repeat(np.arange(len(counts)), counts)
    first, second = np.divmod(np.arange(len(pair)) - (np.cumsum(counts) - counts)[pair], widths[pair])
    first, second = first + left.indptr[interest][pair], second + right.indptr[group][pair]
    return pair, (left.indices[first], left.data[first]), (right.indices[second], right.data[second])


def _check(candidates: int, roughly: str) -> None:
    if candidates > MAX_CANDIDATES:
        raise TooManyError(
            f"These thresholds give {roughly} {candidates:,} candidate triclusters, and the limit is "
            f"{MAX_CANDIDATES:,}. Raise min_similarity (--min-similarity) or min_density (--min-density), "
            "or take a subset with where (--where)."
        )


@njit(cache=True, nogil=True)
def _shared_users(
    interests: np.ndarray, groups: np.ndarray, total: int, holders: Arrays, members: Arrays
) -> np.ndarray:
    """The users who have both the interest and the group, pair after pair."""
    found, used = np.empty(total, np.int32), 0
    for pair in range(len(interests)):
        few = holders[1][holders[0][interests[pair]] : holders[0][interests[pair] + 1]]
        many = members[1][members[0][groups[pair]] : members[0][groups[pair] + 1]]
        if len(few) > len(many):
            few, many = many, few
        place = 0
        for user in few:
            while place + 32 < len(many) and many[place + 32] <= user:
                place += 32
            while place + 1 < len(many) and many[place] < user:
                place += 1
            if many[place] == user:
                found[used] = user
                used += 1
    return found
