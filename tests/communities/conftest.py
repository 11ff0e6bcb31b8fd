import numpy as np
import pandas as pd
import pytest

import supernet as sn

SIZE, BLOCKS = 240, 4


@pytest.fixture(scope="session")
def truth():
    """The planted community of each entity of a generated site."""
    return pd.Series(np.arange(SIZE) % BLOCKS, index=[f"u{at:03}" for at in range(SIZE)], name="truth")


@pytest.fixture(scope="session")
def planted(truth):
    """A function that generates a layer with this many ties, a share of them kept inside communities."""

    def generate(name, ties, inside, seed, directed=False):
        random = np.random.default_rng(seed)
        source, target = random.integers(SIZE, size=(2, ties))
        target = np.where(random.random(ties) < inside, target // BLOCKS * BLOCKS + source % BLOCKS, target)
        frame = pd.DataFrame({"source": truth.index[source], "target": truth.index[target]})
        return sn.Layer.from_pandas(frame, name=name, directed=directed)

    return generate


@pytest.fixture(scope="session")
def layers(planted):
    return [planted("friend", 900, 0.8, 1), planted("reply", 900, 0.7, 2, True), planted("noise", 4000, 0, 3)]


@pytest.fixture(scope="session")
def tags(truth):
    """Tags t00 to t39, of which each community prefers those with its own remainder."""
    random = np.random.default_rng(4)
    user, tag = np.repeat(np.arange(SIZE), 8), random.integers(40, size=SIZE * 8)
    tag = np.where(random.random(len(tag)) < 0.6, tag // BLOCKS * BLOCKS + user % BLOCKS, tag)
    return sn.Incidence.from_pandas(pd.DataFrame({"source": truth.index[user], "target": [f"t{t:02}" for t in tag]}))
