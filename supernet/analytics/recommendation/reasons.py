"""Why an item has its score: the largest of its parts, in words.

Parts are an array of entity by item by signal, with popularity as the last signal.
"""

from collections.abc import Sequence

import numpy as np

from supernet.analytics.recommendation.evidence import ON_OWN_ITEMS, chosen_by
from supernet.analytics.recommendation.signals import Evidence
from supernet.analytics.recommendation.task import Task

SECOND = 0.1
"""A second reason is given if its part is more than this share of the first's."""


def leading(names: Sequence[str], parts: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each item, the signal with the largest part, and the next that rests on something else, or -1.

    Signals of one name count together. Where every part is 0, popularity leads, since it breaks the ties.
    """
    named = np.array(names)
    pooled = np.where(present, parts @ (named[:, None] == named), -1)
    backwards = np.broadcast_to(-np.arange(len(named)), parts.shape)
    order = np.lexsort((backwards, -parts, -pooled))
    pooled = np.take_along_axis(pooled, order, axis=2)
    grounds = np.unique(np.where(np.isin(named, ON_OWN_ITEMS), "", named), return_inverse=True)[1][order]
    other = (grounds != grounds[:, :, :1]) & (pooled > SECOND * np.abs(pooled[:, :, :1]))
    second = np.take_along_axis(order, other.argmax(axis=2, keepdims=True), axis=2)[:, :, 0]
    return order[:, :, 0], np.where(other.any(axis=2), second, -1)


def sentences(task: Task, evidence: Sequence[Evidence], chosen: np.ndarray, signal: np.ndarray) -> np.ndarray:
    """What that signal's evidence for each chosen item rests on; nothing where either is -1."""
    said = np.full(chosen.shape, "", dtype=object)
    for position, each in enumerate(evidence):
        if (mine := (signal == position) & (chosen >= 0)).any():
            said[mine] = each.reasons(np.where(mine, chosen, np.int32(-1)))
    mine, verb, everyone = signal == len(evidence), chosen_by(task), len(task.names)
    said[mine] = [f"{verb} {count:,} of all {everyone:,} entities" for count in task.popularity[chosen[mine]].tolist()]
    return said
