"""Communities mined from all the evidence, guided by pairs that were hidden from it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from supernet.analytics.communities import meaning
from supernet.analytics.communities.consensus import default_runs, is_plain, mine
from supernet.analytics.communities.evidence import Evidence
from supernet.analytics.communities.found import BASELINES, Communities
from supernet.analytics.communities.fusion import display_names, fused_layer, leaks
from supernet.analytics.communities.hiding import HIDDEN, jackknife, split, standard_error
from supernet.analytics.communities.leiden import leiden
from supernet.analytics.communities.measures import score_allocations
from supernet.analytics.communities.sweep import quick_partitions
from supernet.analytics.communities.tuning import FEWEST_PAIRS, tune
from supernet.model.allocations import Allocations, indicator
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Count, Positive, Seed, Share
from supernet.model.result import analysis
from supernet.model.streams import as_seed, stream

_STABILITY_SEEDS = 4


@analysis
def communities(
    layers: Layers,
    profiles: Incidence | None = None,
    *,
    weights: Mapping[str, float] | None = None,
    similarity: Share | None = None,
    resolution: Positive | None = None,
    runs: Count | None = None,
    max_ties: Count = 10_000_000,
    rng: Seed = 0,
) -> Communities:
    """Find communities in the layers and profiles together, and test them on hidden ties.

    The layers, each scaled to a total of 1, and the graph of nearest profiles are added with weights.
    The weights and Leiden's resolution are those that best predict ties left out of the mining, and the
    communities are the consensus of many runs. The whole method is first run without a fifth of the pairs
    and scored on those, beside two baselines; the communities that it returns are mined from all ties.

    Args:
        weights: Each layer's weight; a layer left out has none. Chosen on hidden pairs by default.
        similarity: The share of the graph of nearest profiles. Chosen on hidden pairs by default.
        resolution: Higher values give more and smaller communities. By default the consensus has 1, and that
            of its runs is chosen on hidden pairs.
        runs: The Leiden runs in the consensus; 1 is plain Leiden. From 10 to 30 by default, by size.
        max_ties: Refuse layers with more ties than this in all.
        rng: The seed.
    """
    found, rng = as_layers(layers), as_seed(rng)
    evidence = Evidence.of(found, profiles, rng, max_ties)
    tuning = tune(evidence, weights, similarity, resolution, rng)
    setting, runs = tuning.setting, runs or default_runs(evidence)
    labels = mine(evidence, setting, runs, resolution or 1.0, rng)
    visible = evidence.without(HIDDEN)
    trial = mine(visible, setting, runs, resolution or 1.0, rng)
    hidden = _hidden_scores(visible, trial, found, profiles, rng)

    fused = evidence.fused(setting.weights, setting.similarity)
    reruns = (
        leiden(evidence.pairs, fused, setting.resolution, stream(rng, "stability", seed))
        for seed in range(_STABILITY_SEEDS)
    )
    ties = evidence.pairs.matrix(evidence.fused(setting.weights))
    members = indicator(labels, labels.max() + 1)
    table = pd.DataFrame(
        {
            "entity": evidence.ids,
            "community": labels.astype(np.int64) + 1,
            "name": display_names(evidence.ids, found, profiles),
            "centrality": meaning.inner_strength(ties, labels) * len(labels) / 2,
        }
    )
    confirmed = hidden.layer[(hidden.method == "guided") & (hidden.modularity.round(10) > 2.5 * hidden.standard_error)]
    by_layer = pd.DataFrame(
        {
            "layer": evidence.layers,
            "weight": setting.weights * (1 - setting.similarity),
            "signal": tuning.signal,
            "signal_error": tuning.signal_error,
            "no_better_than_chance": tuning.chance & ~pd.Index(evidence.layers).isin(confirmed),
        }
    )
    return Communities(
        table=table[labels >= 0].reset_index(drop=True),
        notes=(*_notes(evidence, labels), *leaks(found, profiles)),
        layer_table=by_layer,
        hidden=hidden,
        trials=tuning.trials,
        stability=meaning.stability(labels, reruns),
        interests=meaning.distinctive_interests(evidence.ids, labels, profiles),
        interest_label="Interest" if profiles is None else profiles.column_label,
        mixing=(members.T @ ties @ members).tocsr() / 2,
        layers=tuple(found),
        fused=fused_layer(evidence, setting, found, profiles),
        similarity=setting.similarity,
        resolution=setting.resolution if is_plain(evidence, setting, runs) else resolution or 1.0,
    )


def _hidden_scores(
    visible: Evidence, guided: np.ndarray, layers: list[Layer], profiles: Incidence | None, rng: int
) -> pd.DataFrame:
    """Modularity on each layer's hidden pairs, and its mean (under no layer's name), for each method."""
    parts = [split(layer, rng) for layer in layers]
    plain = leiden(visible.pairs, visible.ties.sum(axis=1), 1.0, stream(rng, "plain"))
    methods = {"guided": guided, BASELINES[0]: plain}
    if profiles is not None and (options := quick_partitions(profiles, visible, rng)):
        clustered = Allocations.from_codes(visible.ids, options)
        fits = [score_allocations(clustered, shown)["modularity"] for shown, _ in parts]
        methods[BASELINES[1]] = options[clustered.names[np.argmax(np.nansum(fits, axis=0))]]
    compared = Allocations.from_codes(visible.ids, methods)
    hidden = [part for _, part in parts if part.n_edges > 1]
    names: list[str | None] = [part.name for part in hidden]
    counts = [part.n_edges for part in hidden]
    scores = [score_allocations(compared, part)["modularity"] for part in hidden]
    replicates = [jackknife(compared, part, rng) for part in hidden]
    if hidden:
        names, counts = [*names, None], [*counts, sum(counts)]
        scores.append(np.mean(scores, axis=0))
        replicates.append(np.mean(replicates, axis=0))
    rows = [
        (name, count, *row)
        for name, count, score, each in zip(names, counts, scores, replicates, strict=True)
        for row in zip(compared.names, score, standard_error(each), strict=True)
    ]
    return pd.DataFrame(rows, columns=["layer", "hidden_ties", "method", "modularity", "standard_error"])


def _notes(evidence: Evidence, labels: np.ndarray) -> list[str]:
    notes = list(evidence.notes)
    if evidence.n_tied < FEWEST_PAIRS:
        notes.append(
            f"Only {evidence.n_tied} pairs have a tie, too few to choose settings on hidden ones. "
            "This is the best of several Leiden runs, with equal weights unless others were given."
        )
    if unassigned := np.count_nonzero(labels < 0):
        notes.append(f"{unassigned:,} entities have no community: no tie or similar profile leads to one.")
    return notes
