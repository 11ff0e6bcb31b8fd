"""How much each hobby matters, and each entity's top hobby."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from supernet.analytics.networks.wording import properties
from supernet.analytics.similarity.entities import locate
from supernet.analytics.similarity.excerpt import Excerpt, excerpt
from supernet.model.cells import row_of_cells
from supernet.model.errors import InputError
from supernet.model.graph import TOP, Graph, Nodes
from supernet.model.ids import positions
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.result import Result, analysis
from supernet.model.supernetwork import Supernetwork

MAX_DRAWN = 15
_DRAWN = 5


@analysis
def hobbies(network: Supernetwork, friends: Layer | None = None, *, among: Sequence[str] | None = None) -> "Hobbies":
    """Give each hobby's degree and each entity's top hobby, and draw a few entities' supernetwork.

    An entity's degree on a hobby is the sum, over its paths to the hobby, of the product of their weights.
    A hobby's degree is the sum over the entities. Of equal top hobbies, the lowest id wins.

    Args:
        among: The entities to draw, by id or name; by default the keenest on each of the commonest hobbies.
    """
    profiles = network.profiles(level="hobby")
    assert network.hobbies is not None
    ids, names = network.hobbies.columns, network.hobbies.column_names
    matrix = profiles.on(columns=ids)
    loose = len(profiles.columns) - len(ids)
    notes = [f"{loose:,} interests have no hobby and are left out here."] if loose else []

    rows = np.flatnonzero(np.diff(matrix.indptr))
    starts, owner = matrix.indptr[rows], row_of_cells(matrix)
    highest = np.zeros(len(profiles.rows))
    highest[rows] = np.maximum.reduceat(matrix.data, starts)
    level = np.flatnonzero(matrix.data >= highest[owner] * (1 - 1e-12))
    top = matrix.indices[level[np.searchsorted(level, starts)]]
    share = highest[rows] / np.add.reduceat(matrix.data, starts)
    entities = {"entity": profiles.rows[rows], "top_hobby": ids[top], "degree": highest[rows], "share": share}
    table = pd.DataFrame(
        {
            "hobby": ids,
            "name": names,
            "degree": matrix.sum(axis=0),
            "entities": np.bincount(matrix.indices, minlength=len(ids)),
            "top_for": np.bincount(top, minlength=len(ids)),
            "interests": np.bincount(network.hobbies.matrix.indices, minlength=len(ids)),
        }
    )

    if among is None:
        keenest = pd.Series(highest[rows] * share, index=rows).groupby(top).idxmax()
        drawn = keenest[table.top_for[keenest.index].nlargest(_DRAWN).index].to_numpy(dtype=np.int64)
    elif 1 <= len(among) <= MAX_DRAWN:
        drawn = locate(among, profiles.rows, profiles.row_names)
    else:
        raise InputError(f"among (--among) takes 1 to {MAX_DRAWN} entities, and got {len(among):,}.")
    return Hobbies(
        table=table.sort_values("degree", ascending=False, kind="stable", ignore_index=True),
        notes=tuple(notes),
        entities=pd.DataFrame(entities),
        degrees=replace(profiles, columns=ids, column_names=names, matrix=matrix),
        drawn=drawn,
        excerpt=excerpt(network, friends, profiles.rows[drawn], profiles.row_names[drawn]),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Hobbies(Result):
    """The hobbies, the highest degree first.

    Attributes:
        entities: Each entity that has a hobby: its top_hobby, its degree on it, and that degree's share.
        degrees: Entities by hobbies.
        drawn: The rows of `degrees` that `excerpt` shows.
    """

    title: ClassVar[str] = "Hobbies"
    method: ClassVar[str] = "Weights multiply from entity through action and interest to hobby, and paths add up."

    entities: pd.DataFrame
    degrees: Incidence
    drawn: np.ndarray
    excerpt: Excerpt

    def tables(self, top: int = TOP) -> dict[str, pd.DataFrame]:
        return super().tables(top) | {"entities": self.entities.copy()}

    def preview(self) -> dict[str, pd.DataFrame]:
        degrees = self.degrees
        leading = positions(pd.Index(self.table.hobby[:8]), degrees.columns)
        few = pd.DataFrame(
            degrees.matrix[self.drawn][:, leading].toarray(),
            index=degrees.row_names[self.drawn].rename("entity"),
            columns=degrees.column_names[leading],
        )
        return {
            "Hobbies by degree": self.table.drop(columns="hobby").rename(columns={"name": "hobby"}),
            "The drawn entities' degrees on the leading hobbies": few.reset_index(allow_duplicates=True),
        }

    def findings(self) -> list[str]:
        if self.entities.empty:
            return ["No entity has an interest that is part of a hobby."]
        first = self.table.iloc[0]
        return [
            f'"{first["name"]}" has the highest degree of {len(self.table):,} hobbies '
            f"({first.degree / self.table.degree.sum():.0%} of the total) and is the top hobby of "
            f"{first.top_for:,} of {len(self.entities):,} entities.",
            f"The median entity has {self.entities.share.median():.0%} of its degree on its top hobby.",
        ]

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        named = self.degrees.column_names[positions(pd.Index(self.entities.top_hobby), self.degrees.columns)]
        entities = properties(pd.DataFrame({"id": self.entities.entity, "top_hobby": named}), name, "hobbies")
        degrees = properties(pd.DataFrame({"id": self.table.hobby, "degree": self.table.degree}), name, "hobbies")
        return Graph(nodes=(Nodes("Entity", entities, create=False), Nodes("Hobby", degrees, create=False)))
