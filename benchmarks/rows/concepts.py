"""OA-biclusters and pseudo-triclusters."""

import os
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

import supernet as sn
from benchmarks.inputs import heavy_incidence
from benchmarks.race import PeerAbsentError, Race, row
from supernet.model.ids import positions


@row(
    "biclusters", work="OA-biclusters, 10,000 users, 200,000 cells", peer="scipy (A At A) in blocks, masked", target=30
)
def biclusters() -> Race:
    """supernet lists and ranks every bicluster; the peer only measures their densities."""
    incidence = heavy_incidence(10_000, 5_000, 200_000, seed=1)

    def peer() -> sp.csr_array:
        cells = incidence.matrix.sign()
        transpose = cells.T.tocsr()
        blocks = (cells[start : start + 1_000] for start in range(0, cells.shape[0], 1_000))
        filled = sp.vstack([(block @ transpose @ cells).multiply(block) for block in blocks]).tocoo()
        area = cells.sum(axis=1)[filled.row] * cells.sum(axis=0)[filled.col]
        return sp.csr_array((filled.data / area, filled.coords), shape=cells.shape)

    def agree(ours: sn.Result, densities: sp.csr_array) -> None:
        rows = positions(ours.table.generator_row, incidence.rows)
        columns = positions(ours.table.generator_column, incidence.columns)
        np.testing.assert_allclose(ours.table.density, densities[rows, columns])
        np.testing.assert_array_equal(np.unique(ours.table.density), np.unique(densities.data))

    return Race(lambda: sn.biclusters(incidence, min_density=0, min_rows=1, min_columns=1), peer, agree)


@row(
    "triclusters",
    work="Pseudo-triclusters, Last.fm",
    peer="pairwise enumeration with Python sets",
    target=100,
    repeats=1,
)
def triclusters() -> Race:
    """The paper's experiment: any two biclusters of density 0.5 whose users have a Jaccard index of 0.3."""
    folder = Path(os.environ.get("SUPERNET_SHARED", Path(__file__).parents[3] / "shared")) / "data/hetrec2011-lastfm-2k"
    if not folder.is_dir():
        raise PeerAbsentError("the Last.fm data")
    interests, groups = (
        sn.Incidence.from_pandas(pd.read_csv(folder / file, sep="\t"), source="userID", target=target)
        for file, target in [("user_taggedartists.dat", "tagID"), ("user_artists.dat", "artistID")]
    )

    def peer() -> set:
        found, second = set(), dense_biclusters(groups, 0.5)
        for holders, own_interests in dense_biclusters(interests, 0.5):
            for members, own_groups in second:
                both = holders & members
                if both and len(both) / (len(holders) + len(members) - len(both)) >= 0.3:
                    found.add((both, own_interests, own_groups))
        return found

    def agree(ours: sn.Result, theirs: set) -> None:
        members = ours.to_pandas()[["users", "interests", "groups"]].map(frozenset)
        assert len(members) == len(theirs)
        assert set(members.itertuples(index=False, name=None)) == theirs

    options = {"min_density": 0.5, "min_similarity": 0.3, "min_users": 1, "pairing": "any"}
    return Race(lambda: sn.triclusters(interests, groups, **options), peer, agree)


def dense_biclusters(incidence: sn.Incidence, least: float) -> set[tuple[frozenset, frozenset]]:
    has, holders = defaultdict(set), defaultdict(set)
    for entity, item, _ in incidence.to_pandas().itertuples(index=False):
        has[entity].add(item)
        holders[item].add(entity)
    return {
        (frozenset(holders[item]), frozenset(items))
        for items in has.values()
        for item in items
        if sum(len(has[other] & items) for other in holders[item]) >= least * len(holders[item]) * len(items)
    }
