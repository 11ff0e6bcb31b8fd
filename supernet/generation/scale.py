"""Generated layers as large as the largest in the evidence-networks paper, as Parquet files."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from supernet.model.errors import InputError
from supernet.model.options import Positive, Seed
from supernet.model.parallel import spans
from supernet.model.progress import progress
from supernet.model.result import analysis
from supernet.model.streams import stream

# Users and ties of each layer. A site's first layer has every user; a later one echoes it.
SITES = {
    "twitter": {"follow": (1_500_000, 72_600_000), "retweet": (800_000, 2_300_000)},
    "flickr": {"contact": (5_500_000, 119_000_000)},
}
ALLOCATIONS = 100
FEWEST_USERS, MOST_USERS = 1_000, 2**31 - 1
INSIDE = 0.7
"""The chance that a tie is drawn from the source's own community."""
ECHOED = 0.6
"""The chance that a later layer's tie is drawn from the source's ties in the first layer."""
_CHUNK_TIES, _CHUNK_USERS = 500_000, 250_000
_TIES = pa.schema([("source", pa.int32()), ("target", pa.int32()), ("weight", pa.int32())])


@analysis
def generate_layers(
    folder: Path, *, like: Literal["twitter", "flickr"] = "twitter", scale: Positive = 1.0, rng: Seed = 0
) -> list[Path]:
    """Write large generated layers with planted communities, and 100 allocations, as Parquet files.

    Layers are directed, with heavy-tailed degrees, no self-tie and no tie twice. The first allocation is
    the planted one; the others merge, split and blur its communities more and more.

    Args:
        like: Whose sizes: Twitter's follow (1.5M users, 72.6M ties) and retweet (0.8M, 2.3M), or Flickr's
            contact (5.5M, 119M).
        scale: What the numbers of users and ties are multiplied by.
        rng: The random seed.
    """
    sizes = {name: (round(users * scale), round(ties * scale)) for name, (users, ties) in SITES[like].items()}
    users, ties = next(iter(sizes.values()))
    if not FEWEST_USERS <= users <= MOST_USERS:
        raise InputError(f"scale is {scale:g}, or {users:,} users. It should give {FEWEST_USERS:,} to {MOST_USERS:,}.")
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{name}.parquet" for name in (*sizes, "allocations")]
    site = _Site(users, stream(rng, like))
    degrees = [site.degrees(*size) for size in sizes.values()]
    starts = np.flatnonzero(np.diff(np.cumsum(degrees[0]) // _CHUNK_TIES, prepend=-1))
    with ExitStack() as stack:
        writers = [
            stack.enter_context(pq.ParquetWriter(path, _TIES, use_dictionary=["source", "weight"]))
            for path in paths[:-1]
        ]
        advance = stack.enter_context(progress("Generating ties", ties))
        for sources in np.split(np.arange(users), starts[1:]):
            first = site.ties(sources, degrees[0], site.peers)
            writers[0].write_table(site.table(first, weighted=False))
            for writer, later in zip(writers[1:], degrees[1:], strict=True):
                echoes = site.ties(sources, later, site.echoing(first, later > 0))
                writer.write_table(site.table(echoes, weighted=True))
            advance(len(first))
    with pq.ParquetWriter(paths[-1], site.allocations(0, 0).schema) as writer:
        for start, stop in spans(users, _CHUNK_USERS):
            writer.write_table(site.allocations(start, stop))
    return paths


class _Site:
    """Users by position: a community is a run of positions, with its best known members first.

    A tie is the key source * users + target. Ids are a shuffle of the positions.
    """

    def __init__(self, users: int, random: np.random.Generator) -> None:
        self.users, self.random = users, random
        shares = np.arange(1, round(np.sqrt(users) / 6) + 1) ** -0.7
        ends = np.round(np.cumsum(shares) / shares.sum() * users).astype(np.int64)
        self.sizes = np.diff(ends, prepend=0)
        self.starts = ends - self.sizes
        self.community = np.repeat(np.arange(len(ends)), self.sizes)
        self.ids = random.permutation(users).astype(np.int32) + 1
        standing = (np.arange(users) - self.starts[self.community] + 0.5) / self.sizes[self.community]
        self.activity = standing**-0.5 * random.lognormal(0, 1, users)
        self.by_fame = np.argsort(standing, kind="stable")

    def degrees(self, users: int, ties: int) -> np.ndarray:
        """Out-degrees that add up to `ties`: 1 or more for the most active `users`, 0 for the rest."""
        degrees = np.zeros(self.users, dtype=np.int64)
        degrees[np.argsort(-self.activity)[:users]] = 1
        most = users // 4  # so that distinct targets stay easy to draw
        while missing := ties - degrees.sum():
            weights = self.activity * ((degrees > 0) & (degrees < most))
            degrees = np.minimum(degrees + self.random.multinomial(missing, weights / weights.sum()), most)
        return degrees

    def ties(self, sources: np.ndarray, degrees: np.ndarray, draw: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The sorted keys of exactly that many distinct ties a source; a target of -1 is drawn again."""
        done, keys = [], np.empty(0, dtype=np.int64)
        missing = degrees[sources]
        while missing.any():
            drawing = np.repeat(sources, missing)
            targets = draw(drawing)
            keys = np.sort(np.append(keys, (drawing * self.users + targets)[(targets >= 0) & (targets != drawing)]))
            keys = keys[np.diff(keys, prepend=-1) > 0]
            owners = keys // self.users - sources[0]
            missing = np.where(missing, degrees[sources] - np.bincount(owners, minlength=len(sources)), 0)
            unfinished = missing[owners] > 0
            done.append(keys[~unfinished])
            keys = keys[unfinished]
        return np.sort(np.concatenate([keys, *done]))

    def peers(self, sources: np.ndarray) -> np.ndarray:
        """A target for each source, from its community or the whole site, by a power law of fame."""
        rank = self.random.random(len(sources)) ** 3
        community = self.community[sources]
        targets = self.starts[community] + (rank * self.sizes[community]).astype(np.int64)
        outside = self.random.random(len(sources)) >= INSIDE
        targets[outside] = self.by_fame[(rank[outside] * self.users).astype(np.int64)]
        return targets

    def echoing(self, keys: np.ndarray, present: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A way to draw targets among those `present`, mostly along the ties `keys`."""

        def draw(sources: np.ndarray) -> np.ndarray:
            first, last = np.searchsorted(keys, [sources * self.users, (sources + 1) * self.users])
            along = keys[self.random.integers(first, last)] % self.users
            targets = np.where(self.random.random(len(sources)) < ECHOED, along, self.peers(sources))
            return np.where(present[targets], targets, -1)

        return draw

    def table(self, keys: np.ndarray, *, weighted: bool) -> pa.Table:
        weights = self.random.geometric(0.6, len(keys)) if weighted else np.ones(len(keys), dtype=np.int32)
        return pa.table([self.ids[keys // self.users], self.ids[keys % self.users], weights], schema=_TIES)

    def allocations(self, start: int, stop: int) -> pa.Table:
        """These users' communities: as planted, then with 1% to 99% of users placed at random."""
        planted = self.community[start:stop]
        columns = {"id": self.ids[start:stop], "planted": planted.astype(np.int16)}
        for percent in range(1, ALLOCATIONS):
            merged, split = [(1, 1), (2, 1), (1, 2), (4, 1), (1, 4)][percent % 5]
            blurred = self.random.random(len(planted)) < percent / 100
            labels = np.where(blurred, self.random.integers(len(self.sizes), size=len(planted)), planted)
            labels = labels // merged * split + self.ids[start:stop] % split
            columns[f"blurred_{percent:02d}"] = labels.astype(np.int16)
        return pa.table(columns)
