"""Allocations to choose among: swept from profiles, mined from layers, or taken from what was loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from supernet.analytics.communities import leiden as graphs
from supernet.analytics.communities.consensus import default_runs, mine
from supernet.analytics.communities.evidence import Evidence
from supernet.analytics.communities.fusion import leaks
from supernet.analytics.communities.hiding import HIDDEN, split
from supernet.analytics.communities.sweep import FAMILIES, Method, digest, sweep_profiles
from supernet.analytics.communities.tuning import tune
from supernet.analytics.communities.writeback import allocations_graph
from supernet.model.allocations import Allocations, as_allocations
from supernet.model.errors import InputError, listing, unknown
from supernet.model.graph import TOP, Graph
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Natural, Positive, Seed
from supernet.model.parallel import map_blocks
from supernet.model.result import Result, analysis
from supernet.model.streams import as_seed, stream

_QUICK_SWEEP = 64
_QUICK_TIES = 1_000_000
_MAX_TIES = 10_000_000
_MAX_LABELS = 1_000_000_000
_MOST_CATEGORIES = 100


@analysis
def candidates(
    layers: Layers | None = None,
    interests: Incidence | None = None,
    groups: Incidence | None = None,
    attributes: pd.DataFrame | None = None,
    allocations: Any = None,
    *,
    sweep: Natural | None = None,
    methods: Sequence[Method] = (),
    leiden: Sequence[str] = (),
    resolutions: Sequence[Positive] = (0.5, 1.0, 2.0),
    guided: bool = False,
    attribute: Sequence[str] = (),
    loaded_groups: bool = False,
    rng: Seed = 0,
) -> "Candidates":
    """Gather allocations to rate: from tag vectors, from layers, from attributes and from groups.

    The given allocations are always among them. If nothing is asked for, and none is given that could be
    ranked, there is a little of each kind. Those mined from ties never see a fifth of the pairs, on which
    `consistency` can then judge them. A generated allocation that equals an earlier one is dropped.

    Args:
        sweep: How many clusterings of the tag vectors to make, over methods, weightings and cluster counts.
        methods: The sweep's methods. All by default.
        leiden: Layers to run Leiden on, or "all" for each of them.
        resolutions: The resolutions of those Leiden runs.
        guided: Add the allocation that guided mining finds in all layers and the interests.
        attribute: Entity attributes to take as allocations.
        loaded_groups: Add the loaded groups, as one allocation that may overlap.
        rng: The seed.
    """
    by_name = {layer.name: layer for layer in ([] if layers is None else as_layers(layers))}
    given = Allocations.concatenate([]) if allocations is None else as_allocations(allocations)
    notes, rng = [], as_seed(rng)
    asked = sweep is not None or methods or leiden or guided or attribute or loaded_groups
    if not asked and len(given) == len(given.mined):
        sweep = 0 if interests is None else _QUICK_SWEEP
        leiden = [name for name, layer in by_name.items() if 0 < layer.n_edges <= _QUICK_TIES]
        attribute = [] if attributes is None else _categorical(attributes)
        loaded_groups = groups is not None and groups.matrix.nnz > 0
        if large := [name for name, layer in by_name.items() if layer.n_edges > _QUICK_TIES]:
            notes.append(f"Leiden is left out on {listing(large)}, for size. Ask for it with leiden (--leiden).")
    sweep = (_QUICK_SWEEP if methods else 0) if sweep is None else sweep

    parts = {"given": given}
    if attribute:
        parts["attribute"] = _from_attributes(_needed(attributes, "attribute", "attributes"), attribute)
    if loaded_groups:
        parts["groups"] = as_allocations(replace(_needed(groups, "loaded_groups", "groups"), name="groups"))
    methods_used = {}
    if sweep:
        interests = _needed(interests, "sweep", "interests")
        if sweep * len(interests.rows) > _MAX_LABELS:
            most = _MAX_LABELS // len(interests.rows)
            raise InputError(f"{sweep:,} allocations would not fit in memory. Lower sweep (--sweep) to {most:,}.")
        seen = {digest(labels) for part in parts.values() for labels in part.on(interests.rows).T}
        swept, left_out = sweep_profiles(interests.matrix, sweep, list(methods or get_args(Method)), seen, rng)
        codes = {name: labels for name, (_, labels) in swept.items()}
        parts["sweep"] = Allocations.from_codes(interests.rows, codes).with_source(interests)
        methods_used = {name: recipe.method for name, (recipe, _) in swept.items()}
        notes += left_out
    if leiden or guided:
        _needed(by_name or None, "leiden" if leiden else "guided", "layers")
    if leiden:
        parts["layer"] = _from_layers(by_name, leiden, sorted(set(resolutions)), rng)
    if guided:
        evidence = Evidence.of(list(by_name.values()), interests, rng, _MAX_TIES)
        setting = tune(evidence, None, None, None, rng).setting
        labels = mine(evidence.without(HIDDEN), setting, default_runs(evidence), 1.0, rng)
        mined = _held_out(Allocations.from_codes(evidence.ids, {"guided": labels}), rng)
        parts["guided"] = mined.with_source(interests) if interests is not None and setting.similarity else mined
        notes += [*evidence.notes, *leaks(list(by_name.values()), interests)]

    sources: dict[str, str] = {}
    for source, part in parts.items():
        if taken := [name for name in part.names if name in sources]:
            notes.append(f"The given allocations already use the names {listing(taken)}: only those are kept.")
            parts[source] = part.select(name for name in part.names if name not in sources)
        sources |= dict.fromkeys(parts[source].names, source)
    found = Allocations.concatenate(list(parts.values()))
    if not len(found):
        advice = "There are no allocations. Load some, or layers, interests or groups to make them from."
        raise InputError(" ".join([advice, *notes]))
    table = pd.DataFrame({"allocation": found.names, "source": list(sources.values())}).join(found.sizes())
    table.insert(2, "method", table.allocation.map(methods_used).astype("str"))
    table.insert(3, "family", table.method.map(FAMILIES).astype("str"))
    table["mined"] = table.allocation.isin(found.mined)
    return Candidates(table=table, notes=tuple(notes), allocations=found)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Candidates(Result):
    """One row for each allocation. Pass it, or its `allocations`, to `rate`, `consistency` or `agreement`."""

    title = "Candidate allocations"
    method = "Clusterings of tag vectors, Leiden on layers, attributes, groups and given allocations."

    allocations: Allocations

    def preview(self) -> dict[str, pd.DataFrame]:
        return {"The allocations": self.table[["allocation", "source", "communities", "entities", "mined"]]}

    def findings(self) -> list[str]:
        kinds = self.table.family.fillna(self.table.source).replace({"layer": "Leiden on a layer"})
        counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.value_counts(sort=False).items())
        low, high = self.table.communities.min(), self.table.communities.max()
        return [f"There are {len(self.table):,} allocations ({counts}), with {low:,} to {high:,} communities."]

    def to_graph(self, name: str, top: int = TOP) -> Graph:
        described = self.table.set_index("allocation").drop(columns="mined").rename(columns={"source": "kind"})
        return allocations_graph(name, self.allocations, described, self.allocations.names[:top])


def _needed(data: Any, option: str, what: str) -> Any:
    if data is None:
        raise InputError(f"{option} (--{option.replace('_', '-')}) needs {what}, and there are none. Load them.")
    return data


def _categorical(attributes: pd.DataFrame) -> list[str]:
    """The attributes that sort entities into a few classes."""
    chosen = []
    for name, column in attributes.items():
        values = column.dropna()
        if len(values) and pd.api.types.is_scalar(values.iloc[0]):
            fractions = values.dtype.kind == "f" and (values % 1 > 0).any()
            if not fractions and 2 <= values.nunique() <= min(_MOST_CATEGORIES, len(values) // 2):
                chosen.append(str(name))
    return chosen


def _from_attributes(attributes: pd.DataFrame, names: Sequence[str]) -> Allocations:
    attributes = attributes.rename(columns=str)
    for name in names:
        if name not in attributes:
            raise unknown("attribute", name, attributes.columns)
    return Allocations.from_pandas(attributes[list(dict.fromkeys(names))])


def _from_layers(layers: dict[str, Layer], names: Sequence[str], resolutions: list[float], rng: int) -> Allocations:
    chosen = list(layers) if "all" in names and "all" not in layers else list(dict.fromkeys(names))
    for name in chosen:
        if name not in layers:
            raise unknown("layer", name, layers)
        if (count := layers[name].n_edges) > _MAX_TIES:
            raise InputError(f'Leiden takes up to {_MAX_TIES:,} ties, and "{name}" has {count:,}. Leave it out.')
    parts = []
    for layer in (layers[name] for name in chosen):
        visible, _ = split(layer, rng)
        if visible.n_nodes:
            shared = *graphs.pairs_of(visible.matrix), rng
            runs = list(map_blocks(_leiden_at, resolutions, *shared, description=f"Leiden on {layer.name}"))
            first = {digest(labels): at for at, labels in reversed(list(enumerate(runs)))}
            codes = {f"leiden on {layer.name} r={resolutions[at]:g}": runs[at] for at in sorted(first.values())}
            parts.append(replace(Allocations.from_codes(visible.ids, codes), origins=layer.origins))
    return _held_out(Allocations.concatenate(parts), rng)


def _leiden_at(resolution: float, pairs: graphs.Pairs, weights: np.ndarray, rng: int) -> np.ndarray:
    return graphs.by_size(graphs.leiden(pairs, weights, resolution, stream(rng, "leiden")))


def _held_out(allocations: Allocations, rng: int) -> Allocations:
    names = allocations.names
    return replace(allocations, mined=frozenset(names), held_out=dict.fromkeys(names, rng))
