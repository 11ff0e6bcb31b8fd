"""The signals that the default method blends, each computed from a task's visible cells."""

import bisect
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse as sp

from supernet.analytics.recommendation import walks
from supernet.analytics.recommendation.signals import Path, Signal
from supernet.analytics.recommendation.task import Task, plural
from supernet.analytics.recommendation.taste import Taste
from supernet.analytics.similarity.search import blocks_of
from supernet.analytics.similarity.vectors import unit_vectors
from supernet.model.allocations import indicator
from supernet.model.cells import canonical, row_of_cells
from supernet.model.parallel import map_blocks

ON_OWN_ITEMS = "taste", "taken together", "similar audience"
"""The signals whose reasons name what the entity has already."""
TASTES = (50.0, 22.0), (15.0, 7.5)
"""The confidence and the penalty of each model of tastes."""
HEAD = 2_000
"""The ridge regression covers this many of the most popular items."""
NEAREST = 100
"""How many neighbours an item keeps, and how many columns a profile."""
FREE_TERMS, TERMS_A_ROW = 100_000_000, 1_000
"""A product with more terms than both of these allow is thinned."""


def signals(task: Task, random: np.random.Generator) -> list[Signal]:
    """Every signal that the task has data for."""
    weights = _levelled(task.held.matrix)
    profiles = [walks.heaviest(_distinctive(side.matrix), NEAREST) for side in task.sides]
    found: list[Signal] = [
        *_tastes(task, weights, profiles, random),
        _ridge(task, weights),
        _similar_items(task, weights),
        _neighbours(task, _distinctive(task.held.matrix), task.noun),
    ]
    for side, profile in zip(task.sides, profiles, strict=True):
        found.append(_neighbours(task, profile, plural(side)))
        if task.of_friends:
            found.append(_in_common(profile, plural(side), side.column_names))
    if task.of_friends:
        found += _closing_triangles(task)
    elif task.friends is not None:
        found += _friends_choices(task, task.friends, weights)
    return found


def chosen_by(task: Task) -> str:
    """How a reason says that others have an item."""
    return "Friend of" if task.of_friends else "Chosen by"


def degrees(matrix: sp.csr_array) -> np.ndarray:
    """The cells of each row, and 1 for an empty one."""
    return np.maximum(np.diff(matrix.indptr), 1.0)


def scaled(matrix: sp.csr_array, rows: np.ndarray | None = None, columns: np.ndarray | None = None) -> sp.csr_array:
    """The matrix with each row and each column multiplied by its factor."""
    matrix.sort_indices()  # the two share their indices, so neither may be sorted later
    data = matrix.data if rows is None else matrix.data * rows[row_of_cells(matrix)]
    data = data if columns is None else data * columns[matrix.indices]
    return sp.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def _tastes(
    task: Task, weights: sp.csr_array, profiles: list[sp.csr_array], random: np.random.Generator
) -> Iterator[Taste]:
    """Broad and fine tastes from the items, and at half their weight or less from friends and profiles."""
    others, names = list(profiles), [side.column_names for side in task.sides]
    if task.friends is not None:
        others.append(task.friends)
        names.append("friend " + task.names)
    parts = [other.sign() * min(1, weights.nnz / max(other.nnz, 1)) / 2 for other in others]
    stacked = sp.hstack([weights.power(2), *parts], format="csr")
    columns = task.held.column_names.append(names)
    for confidence, penalty in TASTES:
        yield Taste.fit(stacked, columns, random, confidence=confidence, penalty=penalty, reflexive=task.of_friends)


def _ridge(task: Task, weights: sp.csr_array) -> Path:
    """Each popular item regressed on the others: -P / diag(P), with P = (X'X + penalty)^-1."""
    head = np.sort(np.argsort(-task.popularity, kind="stable")[:HEAD])
    start = weights[:, head]
    gram = (start.T @ start).toarray()
    gram[np.diag_indices_from(gram)] += 50 + 0.7 * gram.diagonal()
    inverse = scipy.linalg.inv(gram, overwrite_a=True, assume_a="pos")
    effects = -inverse / inverse.diagonal()
    np.fill_diagonal(effects, 0)
    effects[np.abs(effects) < 1e-6] = 0
    square = sp.csr_array(effects)
    square = square * walks.heaviest(abs(square), _affordable(start, square)).sign()
    onward = sp.csr_array((square.data, head[square.indices], square.indptr), shape=(len(head), weights.shape[1]))
    return Path(
        name="taken together",
        phrase="Goes together with their " + ("friend{s} {two}" if task.of_friends else "choice of {two}"),
        between=task.held.column_names[head],
        start=start,
        onward=canonical(onward),
    )


def _similar_items(task: Task, weights: sp.csr_array) -> Path:
    """The chance of a walk from an item over a holder to another item, less for a popular one."""
    holders = task.has.T.tocsr()
    start = scaled(holders, rows=1 / degrees(holders))
    onward = _thinned(start, scaled(task.has, 1 / degrees(task.has), degrees(holders) ** -0.4))
    kept = int(np.clip(20_000_000 // holders.shape[0], 10, NEAREST))
    parts = map_blocks(
        _nearest_items, blocks_of(holders.shape[0], 2048), start, onward, kept, description="Comparing items"
    )
    return Path(
        name="similar audience",
        phrase="Has friends in common with their friend{s} {two}"
        if task.of_friends
        else "Shares an audience with their choice of {two}",
        between=task.held.column_names,
        start=weights,
        onward=sp.vstack(list(parts), format="csr"),
    )


def _nearest_items(span: tuple[int, int], start: sp.csr_array, onward: sp.csr_array, kept: int) -> sp.csr_array:
    return walks.strongest(start[slice(*span)], onward, kept, indicator(np.arange(*span), onward.shape[1]))


def _neighbours(task: Task, unit: sp.csr_array, what: str) -> Path:
    """What the entities with the most similar unit vectors have."""
    return Path(
        name=f"similar {what}",
        phrase=f"{chosen_by(task)} {{all}}, with similar {what}",
        between=task.names,
        start=unit,
        through=_thinned(unit, unit.T.tocsr()),
        power=2,
        onward=task.has,
    )


def _in_common(unit: sp.csr_array, what: str, names: pd.Index) -> Path:
    """The cosine of two entities' unit vectors."""
    whole = unit.T.tocsr()
    onward = _thinned(unit, whole)
    return Path(
        name=f"{what} in common",
        phrase=f"{what.capitalize()} in common: {{all}}",
        between=names,
        start=unit,
        onward=onward,
        whole=None if onward is whole else whole,
    )


def _closing_triangles(task: Task) -> Iterator[Path]:
    """Friends in common, by Adamic-Adar and by resource allocation, and ties that are not yet returned."""
    tied = (task.has + task.has.T).sign()
    onward = _thinned(tied, tied)
    for shares in 1 / np.log(np.maximum(degrees(tied), 2)), 1 / degrees(tied):
        yield Path(
            name="friends in common",
            phrase="Friend{s} in common: {all}",
            between=task.names,
            start=scaled(tied, columns=shares),
            onward=onward,
        )
    if not task.mutual:
        yield Path(
            name="tie to return",
            phrase="Already has a tie to {one}",
            between=task.names,
            start=sp.eye_array(tied.shape[0], format="csr"),
            onward=task.has.T.tocsr(),
        )


def _friends_choices(task: Task, friends: sp.csr_array, weights: sp.csr_array) -> Iterator[Path]:
    """What friends have, and what those in the same circle of friends have."""
    start = scaled(friends, degrees(friends) ** -0.5, degrees(friends) ** -0.5)
    yield Path(
        name="friends' choice",
        phrase="Chosen by their friend{s} {all}",
        between=task.names,
        start=start,
        onward=_thinned(start, unit_vectors(weights)),
    )
    circles = _distinctive(friends + sp.eye_array(friends.shape[0], format="csr"))
    phrase = "Chosen by {all}, from the same circle of friends"
    yield replace(_neighbours(task, circles, "friends"), name="circle's choice", phrase=phrase, power=1)


def _levelled(matrix: sp.csr_array) -> sp.csr_array:
    """Weights on a logarithmic scale, with a mean of 1 in each row."""
    logs = matrix.copy()
    logs.data = np.logaddexp(0, np.log(matrix.data) - np.log(matrix.data.min(initial=np.inf)))
    return scaled(logs, rows=degrees(logs) / np.maximum(logs.sum(axis=1), np.log(2)))


def _distinctive(matrix: sp.csr_array) -> sp.csr_array:
    """Unit vectors in which a column that many have counts less."""
    holders = np.bincount(matrix.indices, minlength=matrix.shape[1])
    return unit_vectors(scaled(_levelled(matrix), columns=np.log1p(matrix.shape[0] / np.maximum(holders, 1))))


def _affordable(start: sp.csr_array, onward: sp.csr_array) -> int:
    """How long the rows of `onward` may be, for `start @ onward` to stay within its terms."""
    uses, lengths = np.bincount(start.indices, minlength=onward.shape[0]), np.diff(onward.indptr)
    allowed = max(FREE_TERMS, TERMS_A_ROW * start.shape[0])
    options = range(1, max(lengths.max(initial=0), 1) + 1)
    return max(20, bisect.bisect(options, allowed, key=lambda length: uses @ np.minimum(lengths, length)))


def _thinned(start: sp.csr_array, onward: sp.csr_array) -> sp.csr_array:
    """`onward` with its longest rows cut down to their best connected columns, if the product is too much."""
    length = _affordable(start, onward)
    if length >= np.diff(onward.indptr).max(initial=0):
        return onward
    connected = np.bincount(onward.indices, minlength=onward.shape[1])
    return onward * walks.heaviest(onward.sign(), length, connected)
