"""Entities, their actions, the interests that those reflect, and the hobbies that those are part of."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model.cells import canonical
from supernet.model.errors import InputError, unknown
from supernet.model.ids import positions, union
from supernet.model.incidence import Incidence
from supernet.model.origin import Origin

Level = Literal["action", "interest", "hobby"]

MAX_CELLS = 400_000_000
"""The most cells that profiles may be expected to hold."""

_NEEDS = {
    "action": "actions (supernet load actions)",
    "interest": "interests (supernet load interests), or actions and action-interests",
    "hobby": "interests and their hobbies (supernet load hobbies, or supernet derive hobbies)",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Supernetwork:
    """The mappings of a site. One that was not loaded is None.

    Attributes:
        actions: Entities by actions.
        action_interests: Actions by interests.
        interests: Entities by their declared interests.
        hobbies: Interests by hobbies.
        groups: Entities by groups.
        absent: The origins of the mappings that were empty: profiles change once those are loaded.
    """

    actions: Incidence | None = None
    action_interests: Incidence | None = None
    interests: Incidence | None = None
    hobbies: Incidence | None = None
    groups: Incidence | None = None
    absent: tuple[Origin, ...] = ()

    @classmethod
    def from_relations(cls, relations: Mapping[str, Incidence]) -> "Supernetwork":
        """From incidences by their keys in `graph.RELATIONS`; an empty one counts as not loaded."""
        loaded = {name.replace("-", "_"): part for name, part in relations.items() if part.matrix.nnz}
        absent = (origin for part in relations.values() if not part.matrix.nnz for origin in part.origins)
        return cls(**loaded, absent=tuple(absent))

    @property
    def origins(self) -> tuple[Origin, ...]:
        parts = self.actions, self.action_interests, self.interests, self.hobbies, self.groups
        return tuple(origin for part in parts if part is not None for origin in part.origins) + self.absent

    @property
    def levels(self) -> list[Level]:
        """The levels at which there are profiles, the default first."""
        interests = self.interests is not None or None not in (self.actions, self.action_interests)
        loaded: dict[Level, bool] = {
            "hobby": interests and self.hobbies is not None,
            "interest": interests,
            "action": self.actions is not None,
        }
        return [level for level, present in loaded.items() if present]

    def profiles(self, *, level: Level | None = None) -> Incidence:
        """Each entity's weights on actions, interests or hobbies; by default the last that is loaded.

        Interests are (entity x action) (action x interest) plus the declared ones. Where both are loaded,
        an entity's two parts are first scaled to length 1. Hobbies are that times (interest x hobby), and
        an interest without a hobby keeps a column, as "interest:ID" if a hobby has its id.
        """
        level = level or next(iter(self.levels), "interest")
        if level not in _NEEDS:
            raise unknown("level", level, _NEEDS)
        if level not in self.levels:
            raise InputError(f"Profiles at the {level} level need {_NEEDS[level]}. Load them first.")
        if level == "action" and self.actions is not None:
            return replace(self.actions, name="profiles", column_label="Action", from_actions=True)
        parts = [] if self.interests is None else [self.interests]
        if self.actions is not None and self.action_interests is not None:
            parts.append(replace(_chain(self.actions, self.action_interests), from_actions=True))
        found = replace(parts[0] if len(parts) == 1 else _blend(parts), column_label="Interest")
        if level == "hobby" and self.hobbies is not None:
            found = replace(_chain(found, _with_loose_interests(self.hobbies, found)), column_label="Hobby")
        absent = tuple(origin for origin in self.absent if origin.key != "groups")
        return replace(found, name="profiles", origins=found.origins + absent)


def unit_rows(matrix: sp.csr_array) -> sp.csr_array:
    """Each row scaled to length 1. Rows in proportion come out equal, and no weight overflows."""
    counts = np.diff(matrix.indptr)
    starts, counts = matrix.indptr[:-1][counts > 0], counts[counts > 0]
    data = matrix.data / np.repeat(np.maximum.reduceat(matrix.data, starts), counts)
    data /= np.repeat(np.sqrt(np.add.reduceat(data * data, starts)), counts)
    return canonical(sp.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape))


def named_union(*axes: tuple[pd.Index, pd.Index]) -> tuple[pd.Index, pd.Index]:
    """The sorted ids of several (ids, names), and their names. An id that no axis names is its own name."""
    if all(ids.equals(axes[0][0]) and names.equals(axes[0][1]) for ids, names in axes[1:]):
        return axes[0]
    merged = union(ids for ids, _ in axes)
    found = merged.to_numpy(dtype=object, copy=True)
    for ids, names in axes:
        named = ids != names
        found[positions(ids[named], merged)] = names[named]
    return merged, pd.Index(found, dtype="str")


def _chain(first: Incidence, second: Incidence) -> Incidence:
    """The first's rows by the second's columns: weights multiply along a path, and paths add up."""
    onward = second.on(first.columns)
    paths = np.append(0, np.cumsum(np.diff(onward.indptr)[first.matrix.indices]))
    cells = np.minimum(np.diff(paths[first.matrix.indptr]), onward.shape[1]).sum()
    if cells > MAX_CELLS:
        raise InputError(
            f"These profiles could hold {cells:,} cells, and the limit is {MAX_CELLS:,}. "
            'Use level="action" (--level action).'
        )
    return replace(
        first,
        columns=second.columns,
        column_names=second.column_names,
        matrix=canonical((first.matrix @ onward).sorted_indices()),
        origins=first.origins + second.origins,
    )


def _blend(parts: list[Incidence]) -> Incidence:
    rows, row_names = named_union(*((part.rows, part.row_names) for part in parts))
    columns, column_names = named_union(*((part.columns, part.column_names) for part in parts))
    declared, reached = (unit_rows(part.on(rows, columns)) for part in parts)
    return replace(
        parts[-1],
        rows=rows,
        row_names=row_names,
        columns=columns,
        column_names=column_names,
        matrix=canonical(declared + reached),
        origins=tuple(origin for part in parts for origin in part.origins),
    )


def _with_loose_interests(hobbies: Incidence, profiles: Incidence) -> Incidence:
    """The profiles' interests by hobbies, and by a column of its own for each that has no hobby."""
    matrix = hobbies.on(profiles.columns)
    loose = np.flatnonzero(np.diff(matrix.indptr) == 0)
    ids, names = profiles.columns[loose], profiles.column_names[loose]
    clash = positions(ids, hobbies.columns) >= 0
    names = names.where(~clash & (positions(names, hobbies.column_names) < 0), names + " (interest)")
    prefix = "interest:"
    while (positions(prefix + ids[clash], hobbies.columns.append(ids)) >= 0).any():
        prefix += ":"
    ids = ids.where(~clash, prefix + ids)
    own = sp.eye_array(len(profiles.columns), format="csc")[:, loose]
    columns = hobbies.columns.append(ids)
    order = columns.argsort()
    return replace(
        hobbies,
        rows=profiles.columns,
        row_names=profiles.column_names,
        columns=columns[order],
        column_names=hobbies.column_names.append(names)[order],
        matrix=canonical(sp.hstack([matrix, own], format="csr")[:, order]),
    )
