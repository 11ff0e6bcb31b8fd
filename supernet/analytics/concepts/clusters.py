"""What biclusters and triclusters share: members kept as references, folding, and write-back."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import ClassVar

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model.errors import listing
from supernet.model.graph import MAX_MEMBERS, TOP, Graph, Nodes, Ties
from supernet.model.result import Result

_FOLD_AMONG = 200_000
_SHOWN = 50


@dataclass(frozen=True, eq=False)
class Side:
    """One side of every cluster, such as its rows: cluster c has the members of row `which[c]` of `sets`."""

    label: str
    ids: pd.Index
    names: pd.Index
    sets: sp.csr_array
    which: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.sets.indptr).astype(np.int64)[self.which]

    def of(self, clusters: np.ndarray | slice) -> "Side":
        """The side of only these clusters."""
        used, which = np.unique(self.which[clusters], return_inverse=True)
        return replace(self, sets=self.sets[used], which=which)

    def positions(self, cluster: int) -> np.ndarray:
        row = self.which[cluster]
        return self.sets.indices[self.sets.indptr[row] : self.sets.indptr[row + 1]]

    def members(self) -> np.ndarray:
        """Each cluster's ids as a tuple. Equal sets are one tuple, which keeps this as small as the data."""
        ids, indptr = self.ids.to_numpy(dtype=object)[self.sets.indices].tolist(), self.sets.indptr.tolist()
        tuples = (tuple(ids[indptr[row] : indptr[row + 1]]) for row in range(len(indptr) - 1))
        return np.fromiter(tuples, dtype=object)[self.which]

    def covered(self) -> int:
        """How many members are in any cluster."""
        return int(np.count_nonzero(np.bincount(self.of(slice(None)).sets.indices)))

    def overlaps(self, cluster: int) -> np.ndarray:
        """How many members each cluster shares with this one."""
        inside = np.zeros(len(self.ids))
        inside[self.positions(cluster)] = 1
        return (self.sets @ inside)[self.which]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Clusters(Result):
    """Clusters, the best first. `table` has generators, sizes and scores; `to_pandas` adds the members."""

    label: ClassVar[str]
    fold_from: ClassVar[float]

    sides: Mapping[str, Side]

    def to_pandas(self, top: int | None = None) -> pd.DataFrame:
        """Every cluster, or the best `top`, with its members as tuples of ids."""
        members = {name: side.of(slice(top)).members() for name, side in self.sides.items()}
        return pd.concat([pd.DataFrame(members), self.table[:top]], axis=1)

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        return {self.analysis: self.to_pandas(top)}

    def typical(self, cluster: int) -> dict[str, np.ndarray]:
        """The positions of a cluster's members on each side, those that fill most of it first."""
        (first, entities), *others = self.sides.items()
        rows = entities.positions(cluster)
        found, filling = {}, np.ones(len(rows))
        for name, side in others:
            columns = side.positions(cluster)
            block = side.sets[rows][:, columns]
            found[name] = columns[np.argsort(-block.sum(axis=0), kind="stable")]
            filling *= block.sum(axis=1)
        return {first: rows[np.argsort(-filling, kind="stable")]} | found

    @cached_property
    def folded(self) -> pd.Series:
        """The best clusters that repeat no better one, by position, and how many each stands for besides.

        On one side, two clusters overlap by their shared members over the smaller one's members. One
        repeats the other if the overlaps on two sides multiply to `fold_from` or more.
        """
        sides = [side.of(slice(_FOLD_AMONG)) for side in self.sides.values()]
        sizes = [side.sizes for side in sides]
        waiting = np.ones(len(sizes[0]), bool)
        counts: dict[int, int] = {}
        while waiting.any() and len(counts) < _SHOWN:
            best = int(waiting.argmax())
            shares = [
                side.overlaps(best) / np.minimum(size, size[best]) for side, size in zip(sides, sizes, strict=True)
            ]
            alike = waiting & np.any([one * other >= self.fold_from for one, other in combinations(shares, 2)], axis=0)
            counts[best] = int(alike.sum()) - 1
            waiting &= ~alike
        return pd.Series(counts, index=pd.Index(counts, dtype=np.int64), dtype=np.int64)

    def described(self, cluster: int, most: int = 4) -> dict[str, str]:
        """The names of a cluster's most typical members on each side."""
        described = {}
        for name, members in self.typical(cluster).items():
            more = f" and {len(members) - most:,} more" if len(members) > most else ""
            described[name] = listing(self.sides[name].names[members[:most]], most) + more
        return described

    def readable(self, scores: list[str]) -> pd.DataFrame:
        """The folded clusters by name, with these columns of `table`."""
        shown = self.folded.index
        frame = pd.DataFrame([self.described(cluster) for cluster in shown], columns=list(self.sides), index=shown)
        frame = frame.join(self.table[scores]).assign(folded=self.folded)
        return frame.set_axis(pd.Index(shown + 1, name="rank")).reset_index()

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        """The `top` best clusters, as far as their members fit; near-duplicates yield to those shown."""
        best = pd.unique(np.append(self.folded.index, np.arange(min(top, len(self.table)))))[:top]
        sizes = np.sum([side.of(best).sizes for side in self.sides.values()], axis=0)
        room, kept = MAX_MEMBERS, []
        for cluster, size in zip(best, sizes, strict=True):
            if size <= room:
                kept.append(cluster)
                room -= size
        chosen = np.array(kept, dtype=np.int64)
        ids = pd.Index([f"{name}/{cluster + 1}" for cluster in kept], dtype="str")
        captions = [list(self.described(cluster, 3).values())[1] for cluster in kept]
        nodes = self.table.iloc[chosen].assign(id=ids, name=captions, rank=chosen + 1).reset_index(drop=True)
        members: dict[str, list[pd.DataFrame]] = {}
        for side in self.sides.values():
            cells = side.sets[side.which[chosen]].tocoo()
            frame = pd.DataFrame({"source": ids[cells.row], "target": side.ids[cells.col]})
            members.setdefault(side.label, []).append(frame)
        ties = [
            Ties("CONTAINS", self.label, label, pd.concat(frames).drop_duplicates(ignore_index=True))
            for label, frames in members.items()
        ]
        notes = []
        if len(self.table) > top:
            notes.append(f"{len(self.table) - top:,} {self.analysis} beyond the best {top:,} (--top) were not written.")
        if skipped := len(best) - len(kept):
            notes.append(
                f"{skipped:,} of the best {self.analysis} were not written: "
                f"their members would pass the limit of {MAX_MEMBERS:,} relationships."
            )
        return Graph(nodes=(Nodes(self.label, nodes),), ties=tuple(ties), notes=tuple(notes))
