"""Regression of one layer on others and on attributes (MRQAP)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.analytics.networks import terms
from supernet.analytics.networks.design import Design
from supernet.analytics.networks.explained import CATEGORY_COLUMNS, Regression
from supernet.analytics.networks.least_squares import Fit, Moments, unfitted
from supernet.analytics.networks.matrices import NodeSet, check_nodes, chosen_nodes, pattern
from supernet.analytics.networks.wording import circularity
from supernet.model.errors import InputError, listing
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer, Layers, as_layers
from supernet.model.options import Count, Seed
from supernet.model.result import analysis

_FEW_CATEGORIES = 8
_MOST_STEPS = 10**12


@analysis
def regress(
    layer: Layer,
    predictors: Layers,
    attributes: pd.DataFrame | None = None,
    interests: Incidence | None = None,
    *,
    same: Sequence[str] = (),
    within: Sequence[str] = (),
    sender: Sequence[str] = (),
    receiver: Sequence[str] = (),
    similarity: bool = False,
    binary: bool = False,
    nodes: NodeSet = "common",
    n_resamples: Count = 999,
    rng: Seed = 0,
) -> Regression:
    """Explain one layer's ties by other layers, attributes and interests (MRQAP).

    Least squares over pairs of nodes: weight[i, j] = b0 + b1 x1[i, j] + ... Each term is tested, two-sided,
    by Dekker's double semi-partialling: what the other terms leave of it is permuted, and its t-value is
    fitted again. Nodes that lack an attribute or the interests that a term needs are left out.

    Args:
        same: Attributes that each give a term: 1 where both ends have the same value. One with few values
            is also fitted value by value, since a single term can hide what happens within one of them.
        within: Attributes that give a term for each value: 1 where both ends have that value.
        sender: Attributes whose value at the tie's source is a term; text gives a term for each value.
        receiver: The same for the tie's target. If all layers are undirected, both mean either end.
        similarity: Add the cosine of the two ends' interests as a term.
        binary: Count every tie as 1.
        nodes: Fit on the layers' "common" nodes, on the "union" of their nodes, or on the listed ids.
        n_resamples: How many random permutations to draw.
        rng: The seed of the permutations.
    """
    response, layers = _checked(layer, predictors)
    if not (layers or same or within or sender or receiver or similarity):
        raise InputError("There is nothing to explain it by. Give another layer, or a term such as same (--same).")
    if similarity and interests is None:
        raise InputError("similarity (--similarity) needs interests. Load some, or pass them as an Incidence.")
    indexes = [response.ids, *(other.ids for other in layers if other.n_nodes)]
    check_nodes(nodes, indexes)
    values = terms.attribute_columns(attributes, [*same, *within, *sender, *receiver], chosen_nodes(nodes, indexes))
    complete = values.notna().all(axis=1).to_numpy()
    if similarity and interests is not None:
        complete = complete & (np.diff(interests.on(values.index).indptr) > 0)
    values = values[complete]
    ids, n = values.index, len(values)
    symmetric = not any(one.directed for one in (response, *layers))
    dyads = n * (n - 1) // (2 if symmetric else 1)
    notes = _notes(response, symmetric, n, len(complete), nodes)
    notes += circularity(interests, [response]) if similarity else []
    result = Regression(
        table=pd.DataFrame(),
        layer=response.name,
        predictors=tuple(other.name for other in layers),
        nodes=n,
        left_out=len(complete) - n,
        dyads=dyads,
        categories=pd.DataFrame(columns=CATEGORY_COLUMNS),
    )
    if n < 3:
        names = [*result.predictors, *(f"same {name}" for name in same)]
        why = f"Only {n} nodes have every term, and a fit needs 3."
        return _finished(result, unfitted(dict(enumerate(names, 1)), why), notes)

    pooled = {name: terms.same(values[name]) for name in same}
    few = [name for name in same if 1 < len(terms.categories(values[name])) <= _FEW_CATEGORIES]
    split = {name: terms.within(values[name]) for name in dict.fromkeys([*within, *few])}
    asked = [*pooled.values(), *(term for name in dict.fromkeys(within) for term, _ in split[name])]
    ends = [(name, "sender") for name in sender] + [(name, "receiver") for name in receiver]
    for name, end in dict.fromkeys((name, "either" if symmetric else end) for name, end in ends):
        asked += terms.ends(values[name], end)
    if similarity and interests is not None:
        asked.append(terms.similarity(interests.on(ids)))
    every = list(dict.fromkeys([*asked, *(term for parts in split.values() for term, _ in parts)]))

    ties, *others = (pattern(one.on(ids)) if binary else one.on(ids) for one in (response, *layers))
    design = Design(ties, others, every)
    if design.steps * n_resamples > _MOST_STEPS:
        raise InputError(
            f"This regression on {n:,} nodes would take hours. Lower n_resamples (--n-resamples) to "
            f"{max(_MOST_STEPS // design.steps, 1):,}, or choose fewer terms or nodes (--nodes)."
        )
    moments = Moments(design, dyads, n_resamples, rng)
    numbers = {term: number for number, term in enumerate(every, 1 + len(layers))}

    def fit(chosen: list[terms.Term]) -> Fit:
        return moments.fit(dict(enumerate(result.predictors, 1)) | {numbers[term]: term.name for term in chosen})

    main = fit(asked)
    pooled_few = [pooled[name] for name in few]
    by_value = fit([term for term in every if term not in pooled_few]).table if few else main.table
    rows = []
    for name, parts in split.items():
        pooled_p = main.table.loc[numbers[pooled[name]], "p_value"] if name in pooled else np.nan
        for (term, members), densities in zip(parts, _densities(ties, [part[1] for part in parts]), strict=True):
            fitted = by_value.loc[numbers[term], ["coefficient", "t_value", "p_value"]]
            rows.append((name, term.name, len(members), *densities, *fitted, pooled_p))
    return _finished(replace(result, categories=pd.DataFrame(rows, columns=CATEGORY_COLUMNS)), main, notes)


def _checked(layer: Layer, predictors: Layers) -> tuple[Layer, list[Layer]]:
    """The response, and the predictors without it, so that all of a database's layers can be passed."""
    responses = as_layers(layer)
    if len(responses) != 1:
        raise InputError(f"A regression explains one layer, and {len(responses)} were given.")
    response = responses[0]
    others = [
        one for one in as_layers(predictors) if one.name != response.name or one.fingerprint != response.fingerprint
    ]
    return response, as_layers([response, *others])[1:]


def _notes(response: Layer, symmetric: bool, n: int, candidates: int, nodes: NodeSet) -> list[str]:
    notes = []
    if nodes == "common" and 2 * candidates < response.n_nodes:
        notes.append(
            f"Only {candidates:,} of the {response.n_nodes:,} nodes of {response.name} have a tie in every "
            'predictor. To fit on more, choose fewer predictors or set nodes (--nodes) to "union".'
        )
    if n < candidates:
        notes.append(f"{candidates - n:,} of {candidates:,} nodes lack an attribute or interests, and are left out.")
    if not symmetric and not response.directed:
        notes.append(f"A predictor is directed, so each pair of {response.name} counts both ways.")
    return notes


def _densities(ties: sp.csr_array, groups: list[np.ndarray]) -> Iterator[tuple[float, float]]:
    """The share of tied pairs within each group, and the share among all pairs that are in no one group."""
    counts = [(ties[members][:, members].nnz, len(members) * (len(members) - 1)) for members in groups]
    mixed_pairs = ties.shape[0] * (ties.shape[0] - 1) - sum(pairs for _, pairs in counts)
    mixed = (ties.nnz - sum(tied for tied, _ in counts)) / mixed_pairs if mixed_pairs else np.nan
    return ((tied / pairs, mixed) for tied, pairs in counts)


def _finished(result: Regression, fit: Fit, notes: list[str]) -> Regression:
    unfit = fit.table[fit.table["t_value"].isna()]
    for why, rows in unfit.groupby("note", sort=False):
        notes.append(why if len(rows) == len(fit.table) else f"{listing(rows['term'])}: {why}")
    return replace(
        result,
        table=fit.table.reset_index(drop=True),
        r_squared=fit.r_squared,
        adjusted_r_squared=fit.adjusted_r_squared,
        notes=tuple(notes),
    )
