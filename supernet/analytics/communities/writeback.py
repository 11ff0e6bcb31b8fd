"""Allocations, their scores and their members as tables for the graph."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from supernet.model.allocations import Allocations, community_ids, members_graph
from supernet.model.errors import listing
from supernet.model.graph import MAX_MEMBERS, Graph, Nodes, Ties

BEST_FEW = 3


def allocations_graph(
    name: str,
    allocations: Allocations,
    properties: pd.DataFrame,
    members: Sequence[str],
    scores: pd.DataFrame | None = None,
    community_scores: pd.DataFrame | None = None,
) -> Graph:
    """A node for each allocation that the database lacks, ties to the layers, and the members of some.

    `properties` is indexed by allocation. `scores` has the columns allocation and layer, and
    `community_scores` also community; their other columns go onto RATED_ON.
    """
    own = [found for found in allocations.names if found not in allocations.stored or _under(found, name)]
    ids = {found: found for found in allocations.names}
    taken = allocations.stored.intersection(own)
    ids |= {found: f"{name}/{found}" for found in own if found not in taken}
    for found in own:
        while found not in taken and ids[found] in taken:
            ids[found] += "'"
    listed, left_out, room = [], [], MAX_MEMBERS
    for found in (found for found in members if found in own):
        size = allocations.membership(found).nnz
        if size <= room:
            listed.append(found)
            room -= size
        else:
            left_out.append(found)
    frame = allocations.select(listed).members()
    graph = members_graph(frame.assign(allocation=frame.allocation.map(ids)))
    described = properties.loc[own].reset_index(drop=True)
    described = described.assign(
        id=pd.array([ids[found] for found in own], dtype="str"),
        name=pd.array([found.removeprefix(f"{name}/") for found in own], dtype="str"),
        mined=pd.array([found in allocations.mined for found in own], dtype=bool),
    )
    ties = list(graph.ties)
    if scores is not None:
        ties.append(rated_on("Allocation", scores.allocation.map(ids), scores))
    if community_scores is not None:
        rows = community_scores[community_scores.allocation.isin(listed)]
        sources = community_ids(rows.allocation.map(ids).astype("str"), rows.community)
        ties.append(rated_on("Community", sources, rows))
    notes = []
    if len(listed) + len(left_out) < len(own):
        notes.append(
            f"Members are written for {len(listed):,} of {len(own):,} allocations. "
            "Name others with members (--members)."
        )
    if left_out:
        notes.append(f"The members of {listing(left_out)} are left out: a result writes {MAX_MEMBERS:,} at most.")
    return replace(graph, nodes=(Nodes("Allocation", described), graph.nodes[1]), ties=tuple(ties), notes=tuple(notes))


def rated_on(label: str, sources: "pd.Series | str", scores: pd.DataFrame) -> Ties:
    """RATED_ON from each source to the layer in its row, with the row's scores."""
    values = scores.drop(columns=["allocation", "community", "layer", "note"], errors="ignore")
    frame = values.assign(source=sources, target=scores.layer).astype({"source": "str", "target": "str"})
    return Ties("RATED_ON", label, "Layer", frame.reset_index(drop=True))


def _under(stored: str, name: str) -> bool:
    """Whether an earlier result of this name wrote the allocation, which this one replaces."""
    return stored == name or stored.startswith(f"{name}/")
