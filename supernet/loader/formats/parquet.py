"""Parquet."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from supernet.loader.files import File, readable
from supernet.loader.table import Chunk, Table, decoded, sample_of
from supernet.model.errors import InputError


def read(file: File) -> Table:
    names: list[str] = []

    def chunks() -> Iterator[Chunk]:
        with file.open() as stream, readable(file.name, pa.ArrowException, UnicodeError):
            parquet, start = pyarrow.parquet.ParquetFile(stream), 1
            names.extend(name.replace("__index_level_0__", "") for name in parquet.schema_arrow.names)
            for batch in parquet.iter_batches(batch_size=500_000):
                batch.validate(full=True)
                yield Chunk(list(map(decoded, batch.columns)), start + np.arange(len(batch)))
                start += len(batch)

    rest = chunks()
    if (first := next(rest, None)) is None:
        raise InputError(f"{file.name} has no rows.")
    return Table(file.name, names, chain([first], rest), sample_of(first), unit="row", typed=True)
