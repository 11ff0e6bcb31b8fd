"""What a table of correlations says. Each verdict rests on both the weighted and the binary r."""

from typing import Any

import numpy as np
import pandas as pd

from supernet.analytics.networks.permutations import LEVEL, holm
from supernet.analytics.networks.wording import number
from supernet.model.errors import listing

ENOUGH = 99
"""The fewest permutations of which none matching a pair counts as a verdict."""
_AGREEING = ["agree", "agree reversed"]
_FAINT = 0.1
"""A layer stands apart when its best r is under this share of the typical layer's best."""


def agreement(table: pd.DataFrame, n_resamples: int) -> pd.Series:
    """Each pair's verdict, after Holm's correction of each kind of test."""
    tests = table["p_value"].count()
    unmatched = 1 / (n_resamples + 1) if n_resamples >= ENOUGH else 0

    def beyond_chance(column: str) -> pd.Series:
        p_values = table[column].fillna(table["p_value"])
        return (holm(p_values) <= LEVEL) | ((p_values <= unmatched) & (tests * unmatched > LEVEL))

    weighted, binary = beyond_chance("p_value"), beyond_chance("binary_p_value")
    both = table[["correlation", "binary_correlation"]]
    verdicts = {
        "agree reversed": beyond_chance("transposed_p_value") & table["transposed_p_value"].notna(),
        "agree": weighted & binary & (both.min(axis=1) > 0),
        "oppose": weighted & binary & (both.max(axis=1) < 0),
        "mixed": weighted | binary,
    }
    found = np.select(list(verdicts.values()), list(verdicts), "chance")
    return pd.Series(found, dtype="str").where(table["correlation"].notna())


def strength(table: pd.DataFrame) -> pd.Series:
    """The lower of the weighted and the binary r, with one layer reversed where they agree that way."""
    turned = table[["transposed_correlation", "transposed_binary_correlation"]].min(axis=1)
    plain = table[["correlation", "binary_correlation"]].min(axis=1)
    return turned.where(table["agreement"] == "agree reversed", plain)


def findings(ranked: pd.DataFrame, alternative: str) -> list[str]:
    """Sentences on a table whose strongest pairs come first."""
    tested = ranked.dropna(subset="correlation")
    if tested.empty:
        if ranked.empty:
            return ["A correlation needs two layers or more."]
        first = ranked.iloc[0]
        return [f"No pair has a correlation. {first['layer_a']} and {first['layer_b']}: {first['note']}"]
    of = {verdict: list(rows.itertuples()) for verdict, rows in tested.groupby("agreement", sort=False)}
    agreeing = tested[tested["agreement"].isin(_AGREEING)]
    found = []
    if len(agreeing):
        best = of.get("agree", list(agreeing.itertuples()))[0]
        count = f"{len(agreeing)} of the {len(tested)} pairs of layers agree{'s' * (len(agreeing) == 1)}"
        if len(tested) == 1:
            found.append(f"{_pair(best)} agree beyond chance: {_figures(best)}.")
        else:
            way = " as they stand" if "agree reversed" in of and "agree" in of else ""
            found.append(f"{count} beyond chance; the closest{way} are {_pair(best)}: {_figures(best)}.")
        found += _apart(tested)
    elif alternative != "less":
        best = next(tested.itertuples())
        found.append(f"No two layers agree beyond chance; the closest are {_pair(best)}: {_figures(best)}.")
    for row in of.get("agree reversed", [])[:1]:
        found.append(
            f"{_pair(row)} run in opposite directions: r is {number(row.correlation)} as they stand and "
            f"{number(row.transposed_correlation)} with one reversed (p = {row.transposed_p_value:.2g})."
        )
    for row in of.get("oppose", [])[-1:]:
        found.append(f"{_pair(row)} avoid each other's pairs: {_figures(row)}.")
    for row in of.get("mixed", [])[:1]:
        found.append(
            f"For {_pair(row)} the weighted and the binary test disagree, so neither makes a finding: "
            f"{_figures(row)}; the binary p is {row.binary_p_value:.2g}."
        )
    lowest = list(tested.itertuples())[-1]
    return found or [f"No two layers oppose beyond chance; the lowest are {_pair(lowest)}: {_figures(lowest)}."]


def _apart(tested: pd.DataFrame) -> list[str]:
    """The layers that agree with no other, or only faintly."""
    scored = tested.assign(strength=strength(tested).where(tested["agreement"].isin(_AGREEING), 0))
    ends = pd.concat([scored.assign(layer=scored[end]) for end in ("layer_a", "layer_b")])
    best = ends.groupby("layer")["strength"].max()
    alone = best.index[best == 0]
    faint = best.index[(best > 0) & (best < _FAINT * best.median())]
    found = []
    for names, words in ((alone, "with no other layer beyond chance"), (faint, "only faintly with any other layer")):
        if len(names):
            own = tested[tested["layer_a"].isin(names) | tested["layer_b"].isin(names)]
            row = next(own.itertuples())
            verb, whose = ("agrees", "its") if len(names) == 1 else ("agree", "their")
            found.append(f"{listing(names)} {verb} {words}: {whose} best pair, {_pair(row)}, has {_figures(row)}.")
    return found


def _pair(row: Any) -> str:
    return f"{row.layer_a} and {row.layer_b}"


def _figures(row: Any) -> str:
    if row.agreement == "agree reversed":
        weighted, binary = row.transposed_correlation, row.transposed_binary_correlation
        test = f"with one reversed (p = {row.transposed_p_value:.2g})"
    else:
        weighted, binary = row.correlation, row.binary_correlation
        corrected = f", {row.p_holm:.2g} after Holm's correction" if row.p_holm != row.p_value else ""
        test = f"(p = {row.p_value:.2g}{corrected})"
    also = "" if np.isnan(binary) or np.isclose(weighted, binary) else f" weighted and {number(binary)} binary"
    return f"r = {number(weighted)}{also} on {row.nodes:,} nodes {test}"
