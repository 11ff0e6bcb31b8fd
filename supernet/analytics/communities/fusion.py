"""Several layers, and the similarity of profiles, as one layer."""

import warnings
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from supernet.analytics.communities.evidence import Evidence
from supernet.analytics.communities.tuning import Setting, tune
from supernet.analytics.networks.wording import circularity
from supernet.model.ids import positions
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Count, Seed, Share
from supernet.model.result import analysis
from supernet.model.streams import as_seed
from supernet.model.supernetwork import named_union


@analysis
def fuse(
    layers: Layers,
    profiles: Incidence | None = None,
    *,
    weights: Mapping[str, float] | None = None,
    similarity: Share | None = None,
    max_ties: Count = 10_000_000,
    called: str = "fused",
    rng: Seed = 0,
) -> Layer:
    """Add layers and the similarity of profiles into one undirected layer, weighted by what they predict.

    fused = (1 - similarity) x sum of weight(l) x layer(l)/total(l) + similarity x the similarity graph,
    scaled so that its mean tie weighs 1. It is the layer that `communities` mines. It warns if the share of
    similarity is chosen for profiles that may give the hidden pairs away.

    Args:
        weights: Each layer's weight; a layer left out has none. Chosen on hidden pairs by default.
        similarity: The share of the graph of nearest profiles. Chosen on hidden pairs by default.
        max_ties: Refuse layers with more ties than this in all.
        called: The new layer's name.
        rng: The seed.
    """
    found, rng = as_layers(layers), as_seed(rng)
    evidence = Evidence.of(found, profiles, rng, max_ties)
    if similarity is None:
        for note in leaks(found, profiles):
            warnings.warn(note, stacklevel=3)
    setting = tune(evidence, weights, similarity, None, rng).setting
    return replace(fused_layer(evidence, setting, found, profiles), name=called)


def fused_layer(evidence: Evidence, setting: Setting, layers: list[Layer], profiles: Incidence | None) -> Layer:
    weights = evidence.fused(setting.weights, setting.similarity)
    tied = weights > 0
    _, source, target = evidence.pairs
    layer = Layer.from_codes(
        evidence.ids, source[tied], target[tied], weights[tied] * tied.sum(), name="fused", directed=False
    )
    sources: list[Layer | Incidence] = [*layers, *([] if profiles is None else [profiles])]
    return replace(
        layer,
        names=display_names(layer.ids, layers, profiles),
        explicit=False,
        properties={
            "fused_layers": list(evidence.layers),
            "fused_weights": (setting.weights * (1 - setting.similarity)).tolist(),
            "fused_similarity": setting.similarity,
        },
        origins=tuple(dict.fromkeys(origin for part in sources for origin in part.origins)),
    )


def display_names(ids: pd.Index, layers: list[Layer], profiles: Incidence | None) -> pd.Index:
    """What the layers or the profiles call each entity."""
    described = [] if profiles is None else [(profiles.rows, profiles.row_names)]
    known, names = named_union(*described, *((layer.ids, layer.names) for layer in layers))
    return names[positions(ids, known)]


def leaks(layers: list[Layer], profiles: Incidence | None) -> list[str]:
    """Notes on how the profiles may give the layers' hidden pairs away."""
    return circularity(profiles, layers, "similarity may get too much weight, and the hidden scores may be too high")
