"""Random streams that depend on the seed and on what they are for, and on nothing else."""

import zlib

import numpy as np

from supernet.model.options import Seed


def as_seed(rng: Seed) -> int:
    """The seed itself, one drawn from a generator, or a fresh one for None."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**53))
    return rng


def stream(rng: Seed, *key: int | str) -> np.random.Generator:
    """The generator for one purpose, such as `stream(rng, "qap", block)`."""
    words = [zlib.crc32(part.encode()) if isinstance(part, str) else int(part) for part in key]
    return np.random.default_rng(np.random.SeedSequence(as_seed(rng), spawn_key=words))
