"""The compiled loops of the exact neighbour search.

They share one heap, so they share one file: numba's cache does not notice changes in another. A sparse
matrix is its (indptr, indices, data), with unsigned indices, which spare a check at every look-up.
"""

from typing import Any

import numpy as np
from numba import njit

Arrays = tuple[np.ndarray, ...]

int64: Any = np.int64
"""The one type of whole number that kernels pass each other, so that each is compiled once."""

LEAF = 64
"""Vectors in a leaf of the k-d tree."""

_SLACK = 1e-11
"""More than rounding can move a cosine."""

LIGHTEST = 1e-15
"""In 32 bits no weight is taken as less, so that no product vanishes."""

_STRETCH = 128
"""A loop of half this length is unrolled and then not vectorised."""


@njit(cache=True, nogil=True)
def nearest_by_columns(
    queries: np.ndarray, wanted: np.ndarray, floor: float, members: Arrays, vectors: Arrays, columns: Arrays
) -> Arrays:
    """For each queried vector, its `wanted` nearest entities from `floor` up: counts, entities, cosines.

    Products are summed roughly, in a dense 32-bit buffer, over the vectors that share a column with the
    query. The `wanted`-th highest of the peaks of the buffer's stretches is a bar that the nearest must
    pass. Only the vectors that may pass it are then measured in 64 bits. `columns` is their transpose,
    followed by each vector's first entity.
    """
    indptr, indices, data = vectors
    starts, holders, weights, firsts = columns
    peaks = np.empty(-(-(len(indptr) - 1) // _STRETCH), np.int32)
    sums, passed = np.zeros(len(peaks) * _STRETCH, np.float32), np.empty(len(indptr), np.int64)
    bits, peak_values = sums.view(np.int32), peaks.view(np.float32)  # floats above 0 sort as their bits do
    own, rough = np.zeros(len(starts)), np.empty(len(indptr), np.float32)
    counts = np.zeros(len(queries), np.int64)
    found, cosines, used = np.empty(0, np.int32), np.empty(0), 0
    for position, query in enumerate(queries):
        most, size, bar, work, count = wanted[position], int64(0), max(floor - _SLACK, 0.0), 0, 0
        found, cosines = _with_room(found, cosines, used + most)
        heap, keys = found[used : used + most], cosines[used : used + most]
        error = 1 + (indptr[query + 1] - indptr[query] + 4) * 2.0**-22
        for cell in range(indptr[query], indptr[query + 1]):
            column, weight = indices[cell], np.float32(max(data[cell], LIGHTEST))
            own[column] = data[cell]
            work += starts[column + 1] - starts[column]
            for other in range(starts[column], starts[column + 1]):
                sums[holders[other]] += weight * weights[other]
        if work * 24 < len(sums):
            for cell in range(indptr[query], indptr[query + 1]):
                for other in range(starts[indices[cell]], starts[indices[cell] + 1]):
                    passed[count], rough[count] = holders[other], sums[holders[other]]
                    count += sums[holders[other]] > 0
                    sums[holders[other]] = 0
        else:
            for stretch in range(len(peaks)):
                peak = np.int32(0)
                for step in range(_STRETCH):
                    peak = max(peak, bits[np.uint64(stretch * _STRETCH + step)])
                peaks[stretch] = peak
            bar = max(bar, _reached_by(peak_values, len(peaks), most) / error - _SLACK)
            least = np.float32(bar / error)
            for stretch in range(len(peaks)):
                if peak_values[stretch] > least:
                    first, last = np.int32(_STRETCH), np.int32(0)
                    for step in range(_STRETCH):
                        above = sums[np.uint64(stretch * _STRETCH + step)] > least
                        first = min(first, np.int32(step if above else _STRETCH))
                        last = max(last, np.int32(step if above else 0))
                    for vector in range(stretch * _STRETCH + first, stretch * _STRETCH + last + 1):
                        passed[count], rough[count] = vector, sums[vector]
                        count += sums[vector] > least
            for stretch in range(len(peaks) - 1, -1, -1):  # backwards, to begin in the nearest cache
                for step in range(_STRETCH):
                    bits[np.uint64(stretch * _STRETCH + step)] = 0
        bar = max(bar, _reached_by(rough, count, most) / error - _SLACK)
        for entry in range(count):
            if rough[entry] * error > bar:
                cosine = _dot(own, vectors, passed[entry])
                if cosine > bar and (
                    size < most or _worse(keys[0], int64(heap[0]), _rounded(cosine), firsts[passed[entry]])
                ):
                    size, bar = _offer_members(heap, keys, size, bar, cosine, members, passed[entry])
        for cell in range(indptr[query], indptr[query + 1]):
            own[indices[cell]] = 0.0
        counts[position] = size
        used += size
    return counts, found[:used].copy(), cosines[:used].copy()


@njit(cache=True, nogil=True)
def nearest_in_tree(
    queries: np.ndarray, wanted: np.ndarray, floor: float, members: Arrays, leaves: np.ndarray, boxes: np.ndarray
) -> Arrays:
    """The same from a k-d tree: between unit vectors, cosine = 1 - distance^2 / 2.

    `leaves` is leaf x dimension x vector. Node i has the children 2i and 2i + 1, and the corners `boxes[i]`.
    """
    count, width, _ = leaves.shape
    point, sums = np.empty(width), np.empty(LEAF)
    nodes, bounds = np.empty(64, np.int64), np.empty(64)
    counts = np.zeros(len(queries), np.int64)
    found, cosines, used = np.empty(0, np.int32), np.empty(0), 0
    for position, query in enumerate(queries):
        most, size, bar = wanted[position], int64(0), max(floor - _SLACK, 0.0)
        found, cosines = _with_room(found, cosines, used + most)
        heap, keys = found[used : used + most], cosines[used : used + most]
        for axis in range(width):
            point[axis] = leaves[query // LEAF, axis, query % LEAF]
        nodes[0], bounds[0], depth = 1, 2.0, 1
        while depth:
            depth -= 1
            node = nodes[depth]
            if bounds[depth] < bar:
                continue
            if node < count:
                for side in range(2):
                    gaps = 0.0
                    for axis in range(width):
                        low, high = boxes[2 * node + side, 0, axis], boxes[2 * node + side, 1, axis]
                        gaps += (point[axis] - min(max(point[axis], low), high)) ** 2
                    nodes[depth + side], bounds[depth + side] = 2 * node + side, 1 - gaps / 2 + _SLACK
                if bounds[depth] > bounds[depth + 1]:
                    nodes[depth], nodes[depth + 1] = nodes[depth + 1], nodes[depth]
                    bounds[depth], bounds[depth + 1] = bounds[depth + 1], bounds[depth]
                depth += 2
                continue
            leaf = node - count
            sums[:] = 0.0
            for axis in range(width):
                weight = point[axis]
                if weight:
                    for slot in range(len(sums)):
                        sums[slot] += weight * leaves[leaf, axis, slot]
            for slot in range(LEAF):
                if sums[slot] > bar:
                    size, bar = _offer_members(heap, keys, size, bar, sums[slot], members, leaf * LEAF + slot)
        counts[position] = size
        used += size
    return counts, found[:used].copy(), cosines[:used].copy()


@njit(cache=True, nogil=True)
def best_scores(
    sources: np.ndarray,
    lists: np.ndarray,
    nearest: Arrays,
    friends: Arrays,
    vectors: Arrays,
    width: int,
    alpha: float,
    k: int,
    floor: float,
    with_friends: bool,
) -> Arrays:
    """Each source's k best among its list of `nearest` and its friends, the best first.

    Returns counts, targets, scores, whether each is a friend, and cosines.
    """
    near_starts, near, near_cosines = nearest
    friend_starts, friend_list = friends
    indptr, indices, data = vectors
    total = 0
    for position, source in enumerate(sources):
        listed = near_starts[lists[position] + 1] - near_starts[lists[position]]
        total += min(k, listed + int64(friend_starts[source + 1]) - int64(friend_starts[source]))
    counts, used = np.zeros(len(sources), np.int64), 0
    targets, scores = np.empty(total, np.int32), np.empty(total)
    befriended, cosines = np.empty(total, np.int8), np.empty(total)
    friend_of, cosine_with = np.zeros(len(indptr), np.int32), np.empty(len(indptr))
    own = np.zeros(width)
    for position, source in enumerate(sources):
        heap, keys, size = targets[used : used + k], scores[used : used + k], int64(0)
        last_cell = indptr[source + 1] if friend_starts[source] < friend_starts[source + 1] else indptr[source]
        for cell in range(indptr[source], last_cell):
            own[indices[cell]] = data[cell]
        for tie in range(friend_starts[source], friend_starts[source + 1]):
            target = int64(friend_list[tie])
            friend_of[target] = source + 1
            if with_friends:
                cosine_with[target] = _rounded(_dot(own, vectors, target))
                score = _rounded(alpha + (1 - alpha) * cosine_with[target])
                if score > 0 and score >= floor:
                    size = _offer(heap, keys, size, score, target)
        for cell in range(indptr[source], last_cell):
            own[indices[cell]] = 0.0
        for entry in range(near_starts[lists[position]], near_starts[lists[position] + 1]):
            target, score = int64(near[entry]), _rounded((1 - alpha) * near_cosines[entry])
            if target != source and friend_of[target] != source + 1 and score > 0 and score >= floor:
                cosine_with[target] = near_cosines[entry]
                size = _offer(heap, keys, size, score, target)
        for last in range(size - 1, -1, -1):
            target, score = heap[0], keys[0]
            _sink(heap, keys, last, keys[last], int64(heap[last]))
            heap[last], keys[last] = target, score
            befriended[used + last], cosines[used + last] = (friend_of[target] == source + 1, cosine_with[target])
        counts[position] = size
        used += size
    return counts, targets[:used], scores[:used], befriended[:used], cosines[:used]


@njit(cache=True, nogil=True)
def _rounded(value: float) -> float:
    """To 12 decimals, so that equal scores tie whatever the order of their terms; never down to 0."""
    return np.rint(value * 1e12) / 1e12 if value > 1e-9 else value


@njit(cache=True, nogil=True, forceinline=True)
def _offer_members(
    heap: np.ndarray, keys: np.ndarray, size: int, bar: float, cosine: float, members: Arrays, vector: int
) -> tuple[int, float]:
    """Offer the entities that have this vector. Returns the heap's size and the cosine to beat."""
    starts, entities = members
    key = _rounded(cosine)
    for member in range(starts[vector], starts[vector + 1]):
        if size == len(heap) and _worse(key, int64(entities[member]), keys[0], int64(heap[0])):
            break
        size = _offer(heap, keys, size, key, int64(entities[member]))
    return size, max(bar, keys[0] - _SLACK) if size == len(heap) else bar


@njit(cache=True, nogil=True, forceinline=True)
def _offer(heap: np.ndarray, keys: np.ndarray, size: int, key: float, entity: int) -> int:
    """Put an entity in the heap, whose root is its worst, if there is room or it beats the root."""
    if size == len(heap):
        if _worse(keys[0], int64(heap[0]), key, entity):
            _sink(heap, keys, size, key, entity)
        return size
    slot = size
    while slot and _worse(key, entity, keys[(slot - 1) >> 1], int64(heap[(slot - 1) >> 1])):
        heap[slot], keys[slot] = heap[(slot - 1) >> 1], keys[(slot - 1) >> 1]
        slot = (slot - 1) >> 1
    heap[slot], keys[slot] = entity, key
    return size + 1


@njit(cache=True, nogil=True, forceinline=True)
def _sink(heap: np.ndarray, keys: np.ndarray, size: int, key: float, entity: int) -> None:
    """Replace the root."""
    slot, child = 0, 1
    while child < size:
        if child + 1 < size:
            child += _worse(keys[child + 1], int64(heap[child + 1]), keys[child], int64(heap[child]))
        if _worse(key, entity, keys[child], int64(heap[child])):
            break
        heap[slot], keys[slot] = heap[child], keys[child]
        slot, child = child, 2 * child + 1
    heap[slot], keys[slot] = entity, key


@njit(cache=True, nogil=True)
def _worse(key: float, entity: int, other_key: float, other: int) -> bool:
    return (key < other_key) | ((key == other_key) & (entity > other))


@njit(cache=True, nogil=True, forceinline=True)
def _with_room(found: np.ndarray, cosines: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    if size <= len(found):
        return found, cosines
    more_found, more_cosines = np.empty(2 * size, np.int32), np.empty(2 * size)
    for position in range(len(found)):
        more_found[position], more_cosines[position] = found[position], cosines[position]
    return more_found, more_cosines


@njit(cache=True, nogil=True, inline="always")
def _dot(dense: np.ndarray, vectors: Arrays, row: int) -> float:
    indptr, indices, data = vectors
    total = 0.0
    for cell in range(indptr[row], indptr[row + 1]):
        total += dense[indices[cell]] * data[cell]
    return total


@njit(cache=True, nogil=True, forceinline=True)
def _reached_by(values: np.ndarray, count: int, most: int) -> Any:
    """A value that `most` of the first `count` reach and hardly any others, by bisection on their bits."""
    bits, low, high = values.view(np.int32), int64(0), int64(0x40000000 if count > most else 0)
    while high - low > 1:
        middle, reached = np.int32((low + high) >> 1), np.int32(0)
        for entry in range(count):
            reached = np.int32(reached + (bits[entry] >= middle))
        low, high = (middle, high if reached > most else middle) if reached >= most else (low, middle)
    return np.int32(low).view(np.float32)
