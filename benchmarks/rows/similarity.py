"""Exact top-10 cosine, on many tags and on a few hobbies."""

import numpy as np
import scipy.sparse as sp

import supernet as sn
from benchmarks.inputs import heavy_incidence
from benchmarks.race import Race, row
from supernet.model.ids import positions

K = 10


def best_scores(result: sn.Result, profiles: sn.Incidence) -> np.ndarray:
    """Entities by ranks. Peers break ties as they like, so it is the scores that are compared."""
    table, scores = result.table, np.zeros((len(profiles.rows), K))
    scores[positions(table.source, profiles.rows), table.groupby("source").cumcount()] = table.score
    return scores


@row("top-k", work="Exact top-10 cosine, 30,000 users, 600,000 tags used", peer="sparse_dot_topn", target=3)
def top_k() -> Race:
    from sklearn.preprocessing import normalize
    from sparse_dot_topn import sp_matmul_topn

    profiles = heavy_incidence(30_000, 20_000, 600_000, seed=1)

    def peer() -> sp.csr_matrix:
        unit = sp.csr_matrix(normalize(profiles.matrix))
        return sp_matmul_topn(unit, unit.T.tocsr(), top_n=K + 1, sort=True, n_threads=1)

    def agree(ours: sn.Result, theirs: sp.csr_matrix) -> None:
        rows, scores = theirs.tocoo().row, np.zeros((theirs.shape[0], K + 1))
        scores[rows, np.arange(theirs.nnz) - theirs.indptr[rows]] = theirs.data
        np.testing.assert_allclose(best_scores(ours, profiles), scores[:, 1:], atol=1e-9)

    return Race(lambda: sn.similar(profiles, k=K), peer, agree)


@row("top-k-hobbies", work="Exact top-10 on 7 hobbies, 200,000 users", peer="scikit-learn brute force", target=20)
def top_k_hobbies() -> Race:
    """No two profiles are equal. The peer takes its quickest route, Euclidean, for 1 user in 20."""
    from sklearn.neighbors import NearestNeighbors
    from sklearn.preprocessing import normalize

    profiles = sn.Incidence.from_scipy(np.random.default_rng(1).lognormal(0, 1, (200_000, 7)) / np.arange(1, 8) ** 0.5)
    unit, part = normalize(profiles.matrix.toarray()), 20

    def peer() -> np.ndarray:
        return NearestNeighbors(n_neighbors=K + 1, algorithm="brute").fit(unit).kneighbors(unit[::part])[0]

    def agree(ours: sn.Result, distances: np.ndarray) -> None:
        np.testing.assert_allclose(best_scores(ours, profiles)[::part], 1 - distances[:, 1:] ** 2 / 2, atol=1e-9)

    return Race(lambda: sn.similar(profiles, k=K), peer, agree, peer_scale=part)
