"""An index of unit vectors that finds the nearest ones exactly. Equal vectors are searched once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from supernet.analytics.similarity import kernels
from supernet.analytics.similarity.kernels import LEAF, LIGHTEST, Arrays
from supernet.analytics.similarity.vectors import distinct_rows
from supernet.model.errors import InputError
from supernet.model.parallel import map_blocks, spans

MAX_PRODUCTS = 2 * 10**12
"""The most products of two weights that a search by columns may take."""

TREE_FROM = 4_000
"""The fewest distinct vectors for which a k-d tree pays."""


@dataclass(frozen=True, eq=False)
class Index:
    """Distinct vectors, by columns or in a k-d tree.

    Attributes:
        vector_of: Each entity's vector.
        members: The entities with each vector, in order.
        products: By columns, what a search from each vector costs; None for a tree.
    """

    vector_of: np.ndarray
    members: Arrays
    parts: tuple
    products: np.ndarray | None

    @classmethod
    def of(cls, unit: sp.csr_array) -> "Index":
        holders = np.bincount(unit.indices, minlength=unit.shape[1])
        width = np.count_nonzero(holders)
        if width <= 12 or (width <= 128 and 5 * unit.nnz >= unit.shape[0] * width):
            labels, firsts = distinct_rows(unit)
            if width and len(firsts) >= TREE_FROM:
                slots, leaves, boxes = _plant(unit[firsts][:, holders > 0].toarray())
                return cls(slots[labels], _members(slots[labels], len(leaves) * LEAF), (leaves, boxes), None)
        shared = unit[:, holders > 1]  # what one entity alone has is in no product, and hides equal vectors
        labels, firsts = distinct_rows(shared)
        vectors = shared[firsts]
        columns = vectors.T.tocsr()
        columns.data = columns.data.clip(LIGHTEST).astype(np.float32)
        products = vectors.astype(bool) @ np.diff(columns.indptr).astype(np.int64)
        return cls(labels, _members(labels, len(firsts)), (arrays(vectors), (*arrays(columns), firsts)), products)

    def nearest(self, sources: np.ndarray, wanted: np.ndarray, floor: float) -> tuple[np.ndarray, Arrays]:
        """Lists of (entity, cosine), unordered, and which list is each source's.

        It holds the `wanted` nearest entities with a cosine above 0 and from `floor` up. The source itself
        may take one of these places. Ties go to the lower position.
        """
        queries, lists = np.unique(self.vector_of[sources].astype(np.int64), return_inverse=True)
        most = np.zeros(len(queries), np.int64)
        np.maximum.at(most, lists, np.minimum(wanted, len(self.vector_of)))
        if self.products is not None and (products := self.products[queries].sum()) > MAX_PRODUCTS:
            raise InputError(
                f"Comparing these profiles takes {products:.1e} products, and the limit is "
                f"{MAX_PRODUCTS:.0e}. Ask for one entity (--entity), or use a few hobbies (--level hobby)."
            )
        blocks = [(queries[start:stop], most[start:stop]) for start, stop in blocks_of(len(queries), 512)]
        shared = self.products is None, floor, self.members, *self.parts
        parts = map_blocks(_search, blocks, *shared, description="Comparing profiles")
        counts, entities, cosines = map(np.concatenate, zip(*parts, strict=True))
        return lists, (np.append(0, np.cumsum(counts)), entities, cosines)


def arrays(matrix: sp.csr_array) -> Arrays:
    """A CSR matrix as kernels take it."""
    indices, indptr = sp.safely_cast_index_arrays(matrix, np.int32)
    return indptr.view(np.uint32), indices.view(np.uint32), matrix.data


def blocks_of(total: int, least: int) -> list[tuple[int, int]]:
    """From 1 to about 128 spans, of `least` or more."""
    return spans(total, max(least, total // 128)) or [(0, 0)]


def _search(block: Arrays, in_tree: bool, *shared: Any) -> Arrays:
    return (kernels.nearest_in_tree if in_tree else kernels.nearest_by_columns)(block[0], block[1], *shared)


def _members(labels: np.ndarray, count: int) -> Arrays:
    return np.append(0, np.cumsum(np.bincount(labels, minlength=count))), np.argsort(labels, kind="stable")


def _plant(points: np.ndarray) -> Arrays:
    """A full k-d tree, each node halved along its most varied axis: the points' slots, leaves and boxes."""
    count, width = points.shape
    depth = max(0, (-(-count // LEAF) - 1).bit_length())
    filled = -(-count // 2**depth)
    order = np.arange(filled * 2**depth) % count  # repeats even out the leaves
    for level in range(depth):
        nodes = order.reshape(2**level, -1)
        axes = points[nodes[:, :: max(1, nodes.shape[1] // 32)]].var(axis=1).argmax(axis=1)
        halves = np.argpartition(points[nodes, axes[:, None]], nodes.shape[1] // 2, axis=1)
        order = np.take_along_axis(nodes, halves, axis=1).ravel()
    held = points[order].reshape(2**depth, filled, width)
    leaves = np.zeros((2**depth, width, LEAF))
    leaves[:, :, :filled] = held.transpose(0, 2, 1)
    boxes = np.zeros((2 ** (depth + 1), 2, width))
    boxes[2**depth :, 0], boxes[2**depth :, 1] = held.min(axis=1), held.max(axis=1)
    for level in reversed(range(depth)):
        children = boxes[2 ** (level + 1) : 2 ** (level + 2)].reshape(2**level, 2, 2, width)
        parents = boxes[2**level : 2 ** (level + 1)]
        parents[:, 0], parents[:, 1] = children[:, :, 0].min(axis=1), children[:, :, 1].max(axis=1)
    _, places = np.unique(order, return_index=True)
    return places // filled * LEAF + places % filled, leaves, boxes
