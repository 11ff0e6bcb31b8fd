"""The plain methods that the default is measured against. Each is one exact signal."""

import numpy as np
import scipy.sparse as sp

from supernet.analytics.concepts.context import cell_densities
from supernet.analytics.recommendation.evidence import chosen_by, degrees, scaled
from supernet.analytics.recommendation.signals import Path
from supernet.analytics.recommendation.task import Task
from supernet.model.errors import InputError

MAX_ITEM_PAIRS = 20_000_000
"""The most pairs of items whose cosines are held at once."""


def empty_cells(task: Task) -> Path:
    """The density of the densest OA-bicluster that holds the empty cell.

    The bicluster of the cell (g, m) holds (u, i) if u has m and g has i.
    """
    return Path(
        name="dense bicluster",
        phrase="Its densest bicluster with them, whose density is the score, is one of {one}",
        between=task.names,
        start=task.has,
        through=cell_densities(task.has).T.tocsr(),
        nearest=len(task.names),
        onward=task.has,
        largest=True,
    )


def item_cosine(task: Task) -> Path:
    """The sum of the item's cosines with the entity's own items: X D X' X D, in the cheaper order."""
    unit = scaled(task.has, columns=np.maximum(task.popularity, 1) ** -0.5)
    if min(np.square(degrees(unit)).sum(), unit.shape[1] ** 2) <= MAX_ITEM_PAIRS:
        return Path(
            name="item cosine",
            phrase=f"{chosen_by(task)} some who also have {{all}}",
            between=task.held.column_names,
            start=task.has,
            onward=(unit.T @ unit).tocsr(),
        )
    return Path(
        name="item cosine",
        phrase=f"{chosen_by(task)} {{all}}, with some of the same {task.noun}",
        between=task.names,
        start=task.has,
        through=unit.T.tocsr(),
        nearest=len(task.names),
        onward=unit,
    )


def adamic_adar(task: Task) -> Path:
    """The sum of 1 / ln(degree) over common neighbours: friends in common, or friends who have the item."""
    tied: sp.csr_array
    if task.of_friends:
        tied = onward = (task.has + task.has.T).sign()
        sizes, phrase = np.diff(tied.indptr), "Friend{s} in common: {all}"
    elif task.friends is None:
        raise InputError("Adamic-Adar counts the friends who have an item, so it needs a layer of friends.")
    else:
        tied, onward = task.friends, task.has
        sizes, phrase = np.diff(tied.indptr) + np.diff(onward.indptr), "Chosen by their friend{s} {all}"
    start = scaled(tied, columns=1 / np.log(np.maximum(sizes, 2)))
    return Path(name="Adamic-Adar", phrase=phrase, between=task.names, start=start, onward=onward)
