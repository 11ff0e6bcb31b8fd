"""Many clusterings of tag vectors: partitional, agglomerative and graph-based."""

import hashlib
import itertools
import math
import warnings
from functools import cache
from typing import Literal, NamedTuple, get_args

import numpy as np
import scipy.sparse as sp
from threadpoolctl import ThreadpoolController, threadpool_limits

from supernet.analytics.communities.evidence import Evidence, searchable, similarity_graph
from supernet.analytics.communities.leiden import by_size, leiden, pairs_of
from supernet.analytics.similarity.vectors import Weighting, distinct_rows, unit_vectors
from supernet.model.incidence import Incidence
from supernet.model.parallel import map_blocks
from supernet.model.streams import stream

Method = Literal["kmeans", "average", "leiden", "bisection", "ward", "spectral", "complete"]
FAMILIES = {
    "kmeans": "partitional",
    "bisection": "partitional",
    "average": "agglomerative",
    "ward": "agglomerative",
    "complete": "agglomerative",
    "leiden": "graph-based",
    "spectral": "graph-based",
}

_WEIGHTINGS: tuple[Weighting, ...] = ("log", "tfidf", "binary", "none")
_SIMILARITIES = ("latent", "cosine", "correlation")
_NEIGHBOURS = ("10-nearest", "30-nearest")
_DIMENSIONS, _LATENT_DIMENSIONS = 64, 12
_MOST_CLUSTERS = 100
_SAMPLE = 10_000
_MAX_PROFILES = {"agglomerative": 6_000, "graph-based": 20_000}


class Recipe(NamedTuple):
    method: str
    weighting: Weighting
    similarity: str


def sweep_profiles(
    matrix: sp.csr_array, wanted: int, methods: list[str], seen: set[bytes], rng: int
) -> tuple[dict[str, tuple[Recipe, np.ndarray]], list[str]]:
    """Up to `wanted` partitions of the rows that are not among those `seen`, and what was left out."""
    import scipy.linalg  # noqa: F401 (its BLAS must be loaded to be limited)

    described = np.flatnonzero(np.diff(matrix.indptr))
    rows = matrix[described]
    most = min(_MOST_CLUSTERS, len(distinct_rows(rows)[1]), max(2, len(described) // 3))
    if most < 2:
        return {}, ["There is no sweep, as fewer than two profiles differ."]
    reasons = {method: reason for method in methods if (reason := _too_large(method, rows))}
    notes = [f"The method {method} is left out: {reason}." for method, reason in reasons.items()]
    recipes = _recipes([method for method in methods if method not in reasons])
    counts = _cluster_counts(max(math.isqrt(wanted), math.ceil(2 * wanted / max(len(recipes), 1))), most)
    found: dict[str, tuple[Recipe, np.ndarray]] = {}
    spaces: dict[str, tuple[np.ndarray, np.ndarray]] = {}
    # One BLAS thread keeps the sums in order. scikit-learn warns when it finds fewer clusters than asked.
    with threadpool_limits(1, "blas"), warnings.catch_warnings(action="ignore"):
        while recipes and len(found) < wanted:
            batch = recipes[: min(16, math.ceil((wanted - len(found)) / len(counts)))]
            recipes = recipes[len(batch) :]
            for weighting in {recipe.weighting for recipe in batch}.difference(spaces):
                spaces[weighting] = _reduce(unit_vectors(rows, weighting))
            parts = map_blocks(_cluster, batch, rows, spaces, counts, rng, description="Clustering profiles")
            for recipe, part in zip(batch, parts, strict=True):
                for setting, codes in part.items():
                    labels = np.full(matrix.shape[0], -1, dtype=np.int16)
                    labels[described] = codes
                    if len(found) < wanted and codes.max() > 0 and (key := digest(labels)) not in seen:
                        seen.add(key)
                        found[" ".join([*recipe, setting])] = recipe, labels
    if len(found) < wanted:
        notes.append(f"The sweep found {len(found):,} different allocations, of {wanted:,} asked for.")
    return found, notes


def quick_partitions(profiles: Incidence, evidence: Evidence, rng: int) -> dict[str, np.ndarray]:
    """A few good clusterings of the evidence's entities by their profiles alone."""
    found, _ = sweep_profiles(profiles.on(evidence.ids), 16, ["kmeans"], set(), rng)
    options = {name: labels for name, (_, labels) in found.items()}
    if evidence.similar.any():
        options["leiden"] = leiden(evidence.pairs, evidence.similar, 1.0, stream(rng, "profiles"))
    return options


def digest(labels: np.ndarray) -> bytes:
    """The same for equal partitions, whatever their labels."""
    return hashlib.blake2b(by_size(labels).tobytes(), digest_size=16).digest()


def _too_large(method: str, rows: sp.csr_array) -> str:
    family = FAMILIES[method]
    if rows.shape[0] > (most := _MAX_PROFILES.get(family, math.inf)):
        return f"it compares all pairs, so it takes up to {most:,} profiles, and there are {rows.shape[0]:,}"
    return "too many profiles overlap" if family == "graph-based" and not searchable(rows) else ""


def _recipes(methods: list[str]) -> list[Recipe]:
    """Every method with every weighting and similarity, in an order that varies all three early."""
    lists = []
    for method in (method for method in get_args(Method) if method in methods):
        similarities = _NEIGHBOURS if FAMILIES[method] == "graph-based" else _SIMILARITIES
        grid = itertools.product(range(len(similarities)), enumerate(_WEIGHTINGS))
        lists.append([Recipe(method, w, similarities[(turn + at) % len(similarities)]) for turn, (at, w) in grid])
    return [recipe for turn in itertools.zip_longest(*lists) for recipe in turn if recipe]


def _cluster_counts(number: int, most: int) -> list[int]:
    """`number` different counts from 2 up, in even ratios where there is room.

    >>> _cluster_counts(4, 100), _cluster_counts(9, 5)
    ([2, 4, 8, 16], [2, 3, 4, 5])
    """
    number = min(number, most - 1)
    steps = np.arange(number)
    return np.maximum(np.geomspace(2, min(most, 4 * number), number).round(), steps + 2).astype(int).tolist()


def _reduce(unit: sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The rows on their leading singular vectors, and the direction there of a row that is all ones."""
    from sklearn.utils.extmath import randomized_svd

    sample = unit[:: math.ceil(unit.shape[0] / (5 * _SAMPLE))]
    used = np.unique(sample.indices)
    axes = randomized_svd(sample[:, used], min(_DIMENSIONS, len(used)), n_iter=3, random_state=0)[2]
    ones = axes.sum(axis=1) / np.sqrt(unit.shape[1])
    return (unit[:, used] @ axes.T).astype(np.float32), ones.astype(np.float32)


def _cluster(
    recipe: Recipe, rows: sp.csr_array, spaces: dict[str, tuple[np.ndarray, np.ndarray]], counts: list[int], rng: int
) -> dict[str, np.ndarray]:
    from scipy.cluster.hierarchy import fcluster, linkage

    random = stream(rng, "sweep", *recipe)
    if FAMILIES[recipe.method] == "graph-based":
        graph = similarity_graph(unit_vectors(rows, recipe.weighting), int(recipe.similarity.split("-")[0]))
        pairs, weights = pairs_of(graph)
        if recipe.method == "leiden":
            resolutions = np.array(counts) / 8
            return {f"r={each:g}": by_size(leiden(pairs, weights, each, random)) for each in resolutions}
        points = _spectrum(pairs.matrix(weights), counts[-1])
        return {f"k={count}": partition_points("kmeans", points[:, :count], count, random) for count in counts}
    points, ones = spaces[recipe.weighting]
    if recipe.similarity == "correlation":
        points = points - np.outer((points * ones).sum(axis=1), ones)
    elif recipe.similarity == "latent":
        points = points[:, :_LATENT_DIMENSIONS]
    if FAMILIES[recipe.method] == "partitional":
        return {f"k={count}": partition_points(recipe.method, points, count, random) for count in counts}
    tree = linkage(_unit(points), recipe.method)
    return {f"k={count}": by_size(fcluster(tree, count, "maxclust")) for count in counts}


def partition_points(method: str, points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """k-means or repeated bisection of the points' directions, fitted to a sample if they are many."""
    from sklearn.cluster import BisectingKMeans, KMeans

    points = _unit(points)
    sample = points[random.choice(len(points), _SAMPLE, replace=False)] if len(points) > _SAMPLE else points
    kind = KMeans if method == "kmeans" else BisectingKMeans
    model = kind(count, n_init=1, max_iter=50, random_state=int(random.integers(2**31)))
    with _openmp().limit(limits=1):  # the order of its sums follows the number of threads
        return by_size(model.fit(sample).predict(points))


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _spectrum(graph: sp.csr_array, count: int) -> np.ndarray:
    """The leading eigenvectors of the normalised adjacency matrix, shifted to have no negative eigenvalue."""
    from sklearn.utils.extmath import randomized_svd

    degree = graph.sum(axis=1)
    scale = sp.diags_array(1 / np.sqrt(np.where(degree > 0, degree, 1)))
    lazy = scale @ graph @ scale + sp.eye_array(len(degree))
    return randomized_svd(lazy, count, n_iter=10, random_state=0)[0]


def _unit(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-6)
