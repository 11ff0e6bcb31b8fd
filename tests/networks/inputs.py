"""Layers for the tests of comparisons."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import supernet as sn

REFERENCES = ["aucs", "bankwiring", "coleman"]

seeds = st.integers(0, 2**32 - 1)


def reference(shared, name):
    """A data set's layers by name, and the values that R and igraph give for them."""
    values = json.loads((shared / "reference" / f"{name}.json").read_text())
    ties = pd.read_csv(shared / "reference" / f"{name}.csv")
    layers = {
        key: sn.Layer.from_pandas(rows, name=key, directed=values["layers"][key]["directed"])
        for key, rows in ties.groupby("layer")
    }
    return layers, values


def number(value):
    return np.nan if value is None else value


def node_ids(n):
    return [f"n{node:05}" for node in range(n)]


def from_dense(matrix, name="layer", directed=True):
    matrix = matrix if directed else np.triu(matrix)
    return sn.Layer.from_scipy(matrix, ids=node_ids(len(matrix)), name=name, directed=directed)


def random_layer(seed, n=20, density=0.2, name=None, directed=True):
    """Weighted ties among nodes of uneven activity."""
    rng = np.random.default_rng(seed)
    activity = rng.gamma(3, 1 / 3, n)
    tied = rng.random((n, n)) < density * np.outer(activity, activity)
    return from_dense(tied * rng.geometric(0.5, (n, n)), name or f"layer{seed}", directed)


def sparse_layer(seed, n, ties, directed=True):
    ends = (n * np.random.default_rng(seed).random((ties, 2)) ** 2).astype(int)
    frame = pd.DataFrame(ends, columns=["source", "target"])
    return sn.Layer.from_pandas(frame, name=f"layer{seed}", directed=directed)


def random_interests(seed, ids, columns=6):
    rng = np.random.default_rng(seed)
    shape = len(ids), columns
    return sn.Incidence.from_scipy((rng.random(shape) < 0.35) * rng.integers(1, 5, shape), rows=ids)


def window(layer, series, week, partial=False):
    properties = {"series": series, "start": week * 604800.0, "end": (week + 1) * 604800.0, "partial": partial}
    return replace(layer, name=f"{series} {week}", properties=properties)


def sampling_error(p, draws):
    """Four standard errors of the difference of two permutation p-values."""
    return 4 * np.sqrt(2 * p * (1 - p) / draws) + 6e-4
