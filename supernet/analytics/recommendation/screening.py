"""Putting a task together, without the inputs that would give its hidden cells away.

Every method is tuned or tested on hidden cells, so an input that was built from those cells is left out.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from supernet.analytics.recommendation.task import Task, plural
from supernet.analytics.similarity.entities import friendships
from supernet.model.errors import InputError
from supernet.model.ids import intersection, positions
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.origin import same_source
from supernet.model.supernetwork import Supernetwork, named_union


def item_task(
    incidence: Incidence, friends: Layer | None, profiles: Incidence | None, network: Supernetwork | None
) -> Task:
    """The task of recommending an incidence's columns."""
    _expect(incidence, Incidence, "incidence")
    acted = _from_actions(incidence)
    notes = []
    if friends is not None:
        _expect(friends, Layer, "friends")
        if same_source(friends.origins, incidence.origins) or (acted and friends.explicit is False):
            notes.append(_left_out(f'The layer "{friends.name}"', incidence))
            friends = None
        elif intersection([friends.ids, incidence.rows]).empty:
            notes.append(f'The layer "{friends.name}" is not used: it has no entity of "{incidence.name}".')
            friends = None
    if profiles is not None:
        _expect(profiles, Incidence, "profiles")
        # The actions behind profiles can be the items under another label, and hobbies are sums of interests.
        if profiles.from_actions or (profiles.column_label, incidence.column_label) == ("Hobby", "Interest"):
            notes.append(_left_out(f'"{profiles.name}"', incidence))
            profiles = None
    sides = _sides(incidence, profiles, network, acted, notes)
    axes = [(part.rows, part.row_names) for part in (incidence, *sides)]
    ids, names = named_union(*axes, *([] if friends is None else [(friends.ids, friends.names)]))
    return Task(
        held=_on(incidence, ids, names),
        friends=None if friends is None else friendships(friends, ids).sign(),
        sides=tuple(_on(side, ids, names) for side in sides),
        notes=tuple(notes),
    )


def friend_task(friends: Layer, profiles: Incidence | None, network: Supernetwork | None) -> Task:
    """The task of recommending a layer's ties."""
    _expect(friends, Layer, "friends")
    if profiles is not None:
        _expect(profiles, Incidence, "profiles")
    ties = Incidence(
        name=friends.name,
        rows=friends.ids,
        columns=friends.ids,
        matrix=friends.matrix,
        row_names=friends.names,
        column_names=friends.names,
        column_label="Entity",
        origins=friends.origins,
    )
    notes: list[str] = []
    sides = _sides(ties, profiles, network, friends.explicit is False, notes)
    if friends.explicit is None and any(map(_from_actions, sides)):
        notes.append(f'Actions are used. If they made the ties of "{friends.name}", their worth is overrated.')
    ids, names = named_union(*((part.rows, part.row_names) for part in (ties, *sides)))
    held = replace(ties, rows=ids, columns=ids, row_names=names, column_names=names, matrix=friends.on(ids))
    return Task(
        held=held,
        mutual=not friends.directed or not (held.matrix.sign() != held.matrix.T.sign()).nnz,
        sides=tuple(_on(side, ids, names) for side in sides),
        notes=tuple(notes),
    )


def _sides(
    target: Incidence, profiles: Incidence | None, network: Supernetwork | None, acted: bool, notes: list[str]
) -> list[Incidence]:
    """The profiles and the network's mappings that repeat neither the target nor each other."""
    mappings = [] if network is None else [network.interests, network.groups, network.actions]
    sides: list[Incidence] = []
    for given in profiles, *mappings:
        if given is None:
            continue
        side = None if same_source(given.origins, target.origins) or (acted and _from_actions(given)) else given
        for other in target, *sides:
            side = side and _without_repeats(side, other)
        if side and not intersection([side.rows, target.rows]).empty:
            sides.append(side)
        elif side and given is profiles:
            notes.append(f'"{given.name}" is not used: it has no entity of "{target.name}".')
        if given is profiles and side is not given:
            notes.append(_left_out(f'Part of "{given.name}"' if side else f'"{given.name}"', target))
    return sides


def _without_repeats(side: Incidence, other: Incidence) -> Incidence | None:
    """The side without the other's columns, if on those either holds half of the other's cells or more."""
    rows, columns = intersection([side.rows, other.rows]), intersection([side.columns, other.columns])
    own, others = side.on(rows, columns).sign(), other.on(rows, columns).sign()
    if (own * others).nnz >= max(min(own.nnz, others.nnz) / 2, 1):
        kept = np.flatnonzero(positions(side.columns, columns) < 0)
        side = replace(
            side, columns=side.columns[kept], column_names=side.column_names[kept], matrix=side.matrix[:, kept]
        )
    return side if side.matrix.nnz else None


def _from_actions(incidence: Incidence) -> bool:
    return incidence.from_actions or incidence.column_label == "Action"


def _left_out(what: str, target: Incidence) -> str:
    return f"{what} is not used: it may have been built from the very {plural(target)} that are to be predicted."


def _on(incidence: Incidence, ids: pd.Index, names: pd.Index) -> Incidence:
    return replace(incidence, rows=ids, row_names=names, matrix=incidence.on(ids))


def _expect(value: object, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} is a {type(value).__name__}. Make it with {kind.__name__}.from_pandas or from_scipy.")
