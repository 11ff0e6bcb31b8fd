"""Correlations from one time window to the next."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from supernet.analytics.networks.qap import Qap
from supernet.analytics.networks.wording import number
from supernet.model.errors import listing
from supernet.model.ids import union
from supernet.model.layer import Layer

PREVIOUS, FIRST = "its previous window", "its first window"
_MEASURED = ["nodes", "correlation", "p_value", "binary_correlation", "binary_p_value", "note"]
_TREND = 0.15
"""The change over all windows, as a share of the mean r, that counts as a trend."""
_FLOOR = 0.02
"""The least change in r that does."""


def follow(layers: list[Layer], qap: Qap) -> pd.DataFrame:
    """Each window against its series' earlier ones, the other series at that time, and each other layer.

    A series' nodes are those with a tie in any of its windows. So each curve stands on one set of nodes,
    and r does not move merely because other people were active.
    """
    series: dict[str, list[Layer]] = {}
    for layer in sorted(filter(_is_window, layers), key=lambda layer: (layer.properties["series"], _span(layer))):
        series.setdefault(layer.properties["series"], []).append(layer)
    ids = {name: union(window.ids for window in windows) for name, windows in series.items()}
    rows, pairs = [], []
    for name, against, window, other in _comparisons(series, list(itertools.filterfalse(_is_window, layers))):
        partial = any(layer.properties.get("partial") for layer in (window, other))
        rows.append((name, against, window.name, other.name, *_span(window), partial))
        other_ids = ids[other.properties["series"]] if _is_window(other) else other.ids
        pairs.append((window, other, (ids[name], other_ids)))
    table = pd.DataFrame(rows, columns=["series", "against", "window", "other", "start", "end", "partial"])
    return pd.concat([table.astype({"partial": bool}), qap.compare(pairs)[0][_MEASURED]], axis=1)


def notes(drift: pd.DataFrame) -> list[str]:
    if drift["correlation"].isna().all():
        return []
    found = [
        "The drift table holds each series on one set of nodes, those with a tie in any of its windows, so "
        "its correlations differ from those of the same pairs on their own common nodes."
    ]
    if drift["partial"].any():
        windows = listing(drift.loc[drift["partial"], "window"].unique())
        found.append(f"Comparisons with a partial window ({windows}) are marked, and no trend rests on them.")
    return found


def findings(drift: pd.DataFrame) -> list[str]:
    """A sentence for each curve of two full windows or more; those between two series come first."""
    full = drift[~drift["partial"]].dropna(subset=["correlation", "binary_correlation"])
    found = []
    for (name, against), curve in full.groupby(["series", "against"], sort=False):
        if len(curve) < 2:
            continue
        weighted, binary = (curve[column].to_numpy() for column in ("correlation", "binary_correlation"))
        trends = _trend(weighted), _trend(binary)
        if trends[0] == trends[1]:
            verdict = {1: "agrees more and more", 0: "shows no trend in its agreement", -1: "agrees less and less"}[
                trends[0]
            ]
            caution = ""
        else:
            verdict = "shows no firm trend in its agreement"
            caution = "; a trend needs both, as a few heavy ties can move the weighted r alone"
        found.append(
            f"Over {len(curve)} windows {name} {verdict} with {against}: r goes from "
            f"{number(weighted[0])} to {number(weighted[-1])} weighted and from {number(binary[0])} to "
            f"{number(binary[-1])} binary, on the same {curve['nodes'].iloc[0]:,} nodes (each window's p is "
            f"at most {curve[['p_value', 'binary_p_value']].max(axis=None):.2g}){caution}."
        )
    return found


def _trend(values: np.ndarray) -> int:
    """1 for a rise, -1 for a fall or 0: the ends and the fitted line must both show it."""
    changes = np.array([np.polyfit(np.linspace(0, 1, len(values)), values, 1)[0], values[-1] - values[0]])
    least = max(_TREND * abs(values.mean()), _FLOOR)
    return int((changes >= least).all()) - int((changes <= -least).all())


def _is_window(layer: Layer) -> bool:
    return {"series", "start", "end"} <= layer.properties.keys()


def _span(window: Layer) -> tuple:
    return window.properties["start"], window.properties["end"]


def _comparisons(series: dict[str, list[Layer]], lasting: list[Layer]) -> Iterator[tuple[str, str, Layer, Layer]]:
    for name, other in itertools.combinations(series, 2):
        at = {_span(window): window for window in series[other]}
        yield from ((name, other, window, at[_span(window)]) for window in series[name] if _span(window) in at)
    for name, layer in itertools.product(series, lasting):
        against = f"the whole of {layer.name}" if layer.name in series else layer.name
        yield from ((name, against, window, layer) for window in series[name])
    for name, windows in series.items():
        yield from ((name, PREVIOUS, later, earlier) for earlier, later in itertools.pairwise(windows))
        full = list(itertools.dropwhile(lambda window: window.properties.get("partial"), windows))
        if len(full) > 2:
            yield from ((name, FIRST, window, full[0]) for window in full[1:])
