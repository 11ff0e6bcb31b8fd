"""Allocations of entities to communities, many at once."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model import cells
from supernet.model.errors import InputError, unknown
from supernet.model.graph import Graph, Nodes, Ties
from supernet.model.ids import as_ids, encode, encode_axis, positions, union
from supernet.model.incidence import Incidence
from supernet.model.origin import Origin, same_source

MEMBER_COLUMNS = ["entity", "allocation", "community"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Allocations:
    """Named ways to put entities into communities. Make them with `as_allocations`.

    Attributes:
        ids: The entities, sorted.
        labels: Entities by allocations: a position in `communities`, or -1 for an unassigned entity.
        communities: Each allocation's community labels. Some may have no member.
        covers: For each overlapping allocation, its 0/1 matrix of entities by communities.
            Its column of `labels` is all -1.
        stored: The allocations that the database already holds, under their names as ids.
        mined: Those that were mined from ties, and so may not be ranked on them.
        held_out: For a mined allocation that never saw the hidden pairs of some seed, that seed.
        made_from: For an allocation that was made from groups or interests, their origins.
    """

    ids: pd.Index
    names: tuple[str, ...]
    labels: np.ndarray
    communities: tuple[pd.Index, ...]
    covers: Mapping[str, sp.csr_array] = field(default_factory=dict)
    stored: frozenset[str] = frozenset()
    mined: frozenset[str] = frozenset()
    held_out: Mapping[str, int] = field(default_factory=dict)
    made_from: Mapping[str, tuple[Origin, ...]] = field(default_factory=dict)
    origins: tuple[Origin, ...] = ()

    def __post_init__(self) -> None:
        for name, count in Counter(self.names).items():
            if count > 1:
                raise InputError(f'{count} allocations are named "{name}". Give each its own name.')

    @classmethod
    def from_codes(cls, ids: pd.Index, codes: Mapping[str, np.ndarray]) -> "Allocations":
        """Partitions of the sorted `ids`, each as codes from 0 (-1 is unassigned), labelled from 1."""
        communities = tuple(pd.RangeIndex(1, int(column.max(initial=-1)) + 2) for column in codes.values())
        labels = _stack(codes.values(), len(ids), communities)
        return cls(ids=ids, names=tuple(codes), labels=labels, communities=communities)

    @classmethod
    def from_pandas(cls, frame: pd.DataFrame) -> "Allocations":
        """Partitions from a table indexed by entity id, a column each. A missing cell is unassigned."""
        ids, places = encode_axis(frame.index, len(frame), "The allocations' index")
        order = np.argsort(places)
        names = tuple(as_ids(frame.columns))
        if frame.size and all(isinstance(kind, np.dtype) and kind.kind == "i" for kind in frame.dtypes):
            values = frame.to_numpy()
            if values.min() >= 0 and (most := int(values.max())) < 1024:  # these are codes already
                communities = (pd.RangeIndex(most + 1),) * len(names)
                labels = values.astype(_label_type(communities), order="C")[order]
                return cls(ids=ids, names=names, labels=labels, communities=communities)
        factors = [_factorize(column) for _, column in frame.items()]
        found = tuple(values for _, values in factors)
        labels = _stack((codes[order] for codes, _ in factors), len(ids), found)
        return cls(ids=ids, names=names, labels=labels, communities=found)

    @classmethod
    def from_members(cls, frame: pd.DataFrame, *, stored: bool = False, mined: Iterable[str] = ()) -> "Allocations":
        """Allocations from one row a membership: entity, allocation, community. They may overlap."""
        entities, allocations, communities = (cells.column_of(frame, column) for column in MEMBER_COLUMNS)
        ids, (entity,) = encode(entities)
        names, (allocation,) = encode(allocations)
        texts, (community,) = encode(communities)
        columns, found, covers = [], [], {}
        for position, rows in sorted(pd.Series(allocation).groupby(allocation).indices.items()):
            used, codes = np.unique(community[rows], return_inverse=True)
            members = cells.merge(entity[rows], codes, np.ones(len(rows)), (len(ids), len(used)))
            column = np.full(len(ids), -1, dtype=np.int32)
            if np.diff(members.indptr).max() > 1:
                covers[names[position]] = cells.canonical(members.sign())
            else:
                column[entity[rows]] = codes
            columns.append(column)
            found.append(texts[used])
        return cls(
            ids=ids,
            names=tuple(names),
            labels=_stack(columns, len(ids), found),
            communities=tuple(found),
            covers=covers,
            stored=frozenset(names if stored else ()),
            mined=frozenset(mined) & frozenset(names),
        )

    @classmethod
    def concatenate(cls, parts: Sequence["Allocations"]) -> "Allocations":
        """All the parts' allocations, over the union of their entities."""
        if len(parts) == 1:
            return parts[0]
        ids = union(part.ids for part in parts)
        communities = tuple(found for part in parts for found in part.communities)
        labels = np.empty((len(ids), len(communities)), dtype=_label_type(communities))
        start = 0
        for part in parts:
            labels[:, start : start + len(part)] = part.on(ids)
            start += len(part)
        return cls(
            ids=ids,
            names=tuple(name for part in parts for name in part.names),
            labels=labels,
            communities=communities,
            covers={name: part.membership(name, ids) for part in parts for name in part.covers},
            stored=frozenset(name for part in parts for name in part.stored),
            mined=frozenset(name for part in parts for name in part.mined),
            held_out={name: seed for part in parts for name, seed in part.held_out.items()},
            made_from={name: origins for part in parts for name, origins in part.made_from.items()},
            origins=tuple(dict.fromkeys(origin for part in parts for origin in part.origins)),
        )

    def position(self, name: str) -> int:
        if name not in self.names:
            raise unknown("allocation", name, self.names)
        return self.names.index(name)

    def select(self, names: Iterable[str]) -> "Allocations":
        """These allocations, in this order."""
        chosen = tuple(names)
        if chosen == self.names:
            return self
        keep = [self.position(name) for name in chosen]
        return replace(
            self,
            names=chosen,
            labels=self.labels.take(np.array(keep, dtype=np.intp), axis=1),
            communities=tuple(self.communities[position] for position in keep),
            covers={name: self.covers[name] for name in chosen if name in self.covers},
            stored=self.stored.intersection(chosen),
            mined=self.mined.intersection(chosen),
            held_out={name: self.held_out[name] for name in chosen if name in self.held_out},
            made_from={name: self.made_from[name] for name in chosen if name in self.made_from},
        )

    def with_source(self, incidence: Incidence) -> "Allocations":
        """These allocations, marked as made from that incidence."""
        return replace(self, made_from=dict.fromkeys(self.names, incidence.origins), origins=incidence.origins)

    def sharing_source(self, origins: Sequence[Origin]) -> list[str]:
        """The allocations for which a layer with these origins is no evidence."""
        return [name for name, own in self.made_from.items() if same_source(own, origins)]

    def on(self, ids: pd.Index) -> np.ndarray:
        """`labels` for these ids, in their order; an id that is absent here is unassigned."""
        if ids is self.ids or ids.equals(self.ids):
            return self.labels
        if not len(self.ids):
            return np.full((len(ids), len(self)), -1, dtype=self.labels.dtype)
        found = positions(ids, self.ids)
        labels = self.labels[found]
        labels[found < 0] = -1
        return labels

    def membership(self, name: str, ids: pd.Index | None = None) -> sp.csr_array:
        """One allocation as a 0/1 matrix of entities (its own `ids`, or those given) by communities."""
        if name in self.covers:
            matrix = self.covers[name]
        else:
            position = self.position(name)
            matrix = indicator(self.labels[:, position], len(self.communities[position]))
        return matrix if ids is None else cells.reindex(matrix, self.ids, ids, 0)

    def sizes(self) -> pd.DataFrame:
        """For each allocation in turn, its number of communities with members, and of assigned entities."""
        matrices = (self.membership(name) for name in self.names)
        rows = [(len(pd.unique(each.indices)), np.count_nonzero(np.diff(each.indptr))) for each in matrices]
        return pd.DataFrame(rows, columns=["communities", "entities"])

    def members(self) -> pd.DataFrame:
        """One row a membership: entity, allocation, community, all text."""
        frames = []
        for name, found in zip(self.names, self.communities, strict=True):
            matrix = self.membership(name)
            entity, community = self.ids[cells.row_of_cells(matrix)], found.astype("str")[matrix.indices]
            frames.append(pd.DataFrame({"entity": entity, "allocation": name, "community": community}))
        return pd.concat(frames or [pd.DataFrame(columns=MEMBER_COLUMNS, dtype="str")], ignore_index=True)

    def to_pandas(self) -> pd.DataFrame:
        """The partitions, indexed by entity, a column each. `members` also gives the overlapping ones."""
        columns = {
            name: pd.Categorical.from_codes(self.labels[:, position], self.communities[position])
            for position, name in enumerate(self.names)
            if name not in self.covers
        }
        return pd.DataFrame(columns, index=self.ids.rename("entity"))

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Allocations: {len(self):,} of {len(self.ids):,} entities, {len(self.covers):,} overlapping>"


def as_allocations(given: Any, name: str = "allocation") -> Allocations:
    """Allocations from any of their forms.

    One allocation is a Series or a mapping from entity to community, a list of sets, a mapping from
    community to members, or an Incidence of groups. Several are a DataFrame indexed by entity, a long one
    with the columns entity and community (and allocation), a result that has `allocations`, a list of
    those, or a mapping from names to single allocations.

    >>> as_allocations([{"a", "b"}, {"c"}]).members().community.tolist()
    ['0', '0', '1']
    """
    if isinstance(given, pd.DataFrame):
        if {"entity", "community"} <= set(given.columns):
            long = given if "allocation" in given else given.assign(allocation=name)
            return Allocations.from_members(long.dropna(subset="community"))
        return Allocations.from_pandas(given.set_index("entity") if "entity" in given else given)
    if isinstance(given, pd.Series):
        return Allocations.from_pandas(given.to_frame(name if given.name is None else given.name))
    if isinstance(given, Incidence):
        ties = given.ties()
        frame = pd.DataFrame({"entity": ties.source, "allocation": given.name, "community": ties.target})
        return Allocations.from_members(frame).with_source(given)
    if isinstance(found := getattr(given, "allocations", given), Allocations):
        return found
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise _not_allocations(given)
    parts = dict(given) if isinstance(given, Mapping) else dict(enumerate(given))
    if isinstance(given, Mapping) and all(map(pd.api.types.is_scalar, parts.values())):
        return as_allocations(pd.Series(list(parts.values()), index=list(parts), dtype=object), name)
    if any(map(pd.api.types.is_scalar, parts.values())):
        raise _not_allocations(given)
    if all(map(_is_community, parts.values())):
        rows = [(entity, name, label) for label, members in parts.items() for entity in members]
        return Allocations.from_members(pd.DataFrame(rows, columns=MEMBER_COLUMNS))
    if isinstance(given, Mapping):
        return Allocations.concatenate([_named(as_allocations(part), str(key)) for key, part in parts.items()])
    return Allocations.concatenate([as_allocations(part, f"{name} {key}") for key, part in parts.items()])


def members_graph(frame: pd.DataFrame) -> Graph:
    """(:Entity)-[:IN_COMMUNITY]->(:Community)-[:IN_ALLOCATION]->(:Allocation) for rows of memberships."""
    members = frame[MEMBER_COLUMNS].astype("str").drop_duplicates()
    grouped = members.groupby(["allocation", "community"])
    found = grouped.size().reset_index(name="size")
    ids = community_ids(found.allocation, found.community)
    names = found.allocation.unique()
    communities = pd.DataFrame(
        {"id": ids, "label": found.community, "name": found.allocation + " " + found.community, "size": found["size"]}
    )
    inside = pd.DataFrame({"source": members.entity.array, "target": ids.array[grouped.ngroup().to_numpy()]})
    within = pd.DataFrame({"source": ids, "target": found.allocation})
    return Graph(
        nodes=(Nodes("Allocation", pd.DataFrame({"id": names, "name": names})), Nodes("Community", communities)),
        ties=(
            Ties("IN_COMMUNITY", "Entity", "Community", inside),
            Ties("IN_ALLOCATION", "Community", "Allocation", within),
        ),
    )


def community_ids(allocation: "pd.Series | str", labels: pd.Series) -> pd.Series:
    """ALLOCATION/LABEL, with a slash in the label escaped so that no two communities share an id."""
    return allocation + "/" + labels.astype("str").str.replace("%", "%25").str.replace("/", "%2F")


def indicator(codes: np.ndarray, count: int) -> sp.csr_array:
    """The 0/1 matrix with a 1 at (i, codes[i]), and an empty row where the code is -1."""
    assigned = codes >= 0
    indptr = np.append(0, np.cumsum(assigned)).astype(np.int32)
    return sp.csr_array((np.ones(indptr[-1]), codes[assigned].astype(np.int32), indptr), shape=(len(codes), count))


def as_labels(values: pd.Series) -> pd.Series:
    """An attribute's values as text. As with ids, 7, 7.0 and "7 " are one label; blank text is missing.

    >>> as_labels(pd.Series([7.0, "7 ", "1.0", " "])).tolist()
    ['7', '7', '1.0', nan]
    """
    texts = values.astype("str").str.strip()
    floats = np.array([isinstance(value, float) for value in values.tolist()], dtype=bool)
    return texts.mask(floats, texts.str.removesuffix(".0")).mask(texts == "")


def _factorize(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Codes and sorted labels."""
    codes, values = pd.factorize(column)
    merged, labels = pd.factorize(as_labels(pd.Series(values)), sort=True)
    return np.append(merged, -1).astype(_label_type([labels]))[codes], labels


def _label_type(communities: Iterable[pd.Index]) -> np.dtype:
    return np.min_scalar_type(-1 - max(map(len, communities), default=0))


def _stack(columns: Iterable[np.ndarray], length: int, communities: Sequence[pd.Index]) -> np.ndarray:
    labels = np.empty((len(communities), length), dtype=_label_type(communities))
    for row, column in zip(labels, columns, strict=True):
        row[:] = column
    return np.ascontiguousarray(labels.T)


def _is_community(part: Any) -> bool:
    return (
        isinstance(part, Collection)
        and not isinstance(part, Mapping | pd.Series | pd.DataFrame)
        and all(map(pd.api.types.is_scalar, part))
    )


def _named(part: Allocations, name: str) -> Allocations:
    """One allocation under this name, or several with it as a prefix."""
    new = {old: name if len(part) == 1 else f"{name} {old}" for old in part.names}
    return replace(
        part,
        names=tuple(new.values()),
        covers={new[old]: cover for old, cover in part.covers.items()},
        stored=frozenset(),
        mined=frozenset(new[old] for old in part.mined),
        held_out={new[old]: seed for old, seed in part.held_out.items()},
        made_from={new[old]: origins for old, origins in part.made_from.items()},
    )


def _not_allocations(given: Any) -> InputError:
    return InputError(
        f"Expected allocations, and got a {type(given).__name__} that does not say who belongs where. "
        "Pass a DataFrame indexed by entity id, a mapping from entity to community, or a list of sets."
    )
