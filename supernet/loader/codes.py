"""Ids as int32 codes, encoded as they come so that each distinct text is held once."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_PENDING = 2_000_000


class Codes:
    """The codes of one or more columns that share their ids. A bytearray grows without being copied."""

    def __init__(self, columns: int = 1) -> None:
        self._known = pa.array([], pa.large_string())
        self._pending: list[tuple[int, pa.Array]] = []
        self._codes = [bytearray() for _ in range(columns)]

    def add(self, ids: pa.Array, column: int = 0) -> None:
        if len(ids):
            self._pending.append((column, ids.cast(pa.large_string())))
        # Each round hashes the known ids again, so it waits for several times as many new cells.
        if sum(len(waiting) for _, waiting in self._pending) > max(_PENDING, 4 * len(self._known)):
            self._encode()

    def finish(self) -> tuple[pd.Index, list[np.ndarray]]:
        """The sorted ids, and each column as positions among them."""
        self._encode()
        order = pc.sort_indices(self._known).to_numpy()
        rank = np.empty(len(order), dtype=np.int32)
        rank[order] = np.arange(len(order), dtype=np.int32)
        columns = [np.frombuffer(codes, np.int32) for codes in self._codes]
        for codes in columns:
            for start in range(0, len(codes), _PENDING):
                codes[start : start + _PENDING] = rank[codes[start : start + _PENDING]]
        self._codes = []
        pa.default_memory_pool().release_unused()
        return pd.Index(pd.array(self._known.take(order), dtype="str")), columns

    def _encode(self) -> None:
        if not self._pending:
            return
        encoded = pa.chunked_array([self._known, *(ids for _, ids in self._pending)]).dictionary_encode()
        for (column, _), part in zip(self._pending, encoded.chunks[-len(self._pending) :], strict=True):
            self._codes[column] += part.indices.to_numpy().tobytes()
        self._known = encoded.chunks[-1].dictionary
        self._pending.clear()
