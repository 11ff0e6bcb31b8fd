"""Regression terms from attributes and interests. Each is dense, so it is kept as two sparse factors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model.allocations import as_labels, indicator
from supernet.model.errors import InputError, unknown
from supernet.model.ids import as_ids
from supernet.model.supernetwork import unit_rows

MOST_CATEGORIES = 30


@dataclass(frozen=True, eq=False)
class Term:
    """The matrix `left` x `right` transposed + `offset`, off its diagonal."""

    name: str
    left: sp.csr_array
    right: sp.csr_array
    offset: float = 0.0


def attribute_columns(attributes: pd.DataFrame | None, names: Sequence[str], ids: pd.Index) -> pd.DataFrame:
    """The named attributes of these entities, missing where blank and for one that is not listed."""
    if not names:
        return pd.DataFrame(index=ids)
    if not isinstance(attributes, pd.DataFrame):
        raise InputError(
            f'The term on "{names[0]}" needs attributes. Load entities that have it, or pass a DataFrame '
            "indexed by entity id."
        )
    frame = attributes.rename(columns=str).set_axis(as_ids(attributes.index))
    for name in names:
        if name not in frame.columns:
            raise unknown("attribute", name, frame.columns)
    for kind, index in ("entity", frame.index), ("column", frame.columns):
        if index.has_duplicates:
            raise InputError(f'The attributes have the {kind} "{index[index.duplicated()][0]}" more than once.')
    return pd.DataFrame({name: frame[name].where(as_labels(frame[name]).notna()) for name in names}).reindex(ids)


def categories(values: pd.Series) -> dict[str, np.ndarray]:
    """The positions that hold each value, by the value as text, in its order."""
    texts = as_labels(values)
    return dict(sorted(texts.groupby(texts.to_numpy()).indices.items()))


def same(values: pd.Series) -> Term:
    """1 for a pair with equal values."""
    codes, kinds = pd.factorize(as_labels(values))
    members = indicator(codes, len(kinds))
    return Term(f"same {values.name}", members, members)


def within(values: pd.Series) -> list[tuple[Term, np.ndarray]]:
    """For each value that a pair shares: the term that is 1 where both have it, and who has it."""
    shared = {value: members for value, members in categories(values).items() if len(members) > 1}
    _check_categories(values, len(shared))
    found = []
    for value, members in shared.items():
        column = sp.csr_array(_indicator(members, len(values))[:, None])
        found.append((Term(f"both {values.name} = {value}", column, column), members))
    return found


def ends(values: pd.Series, end: str) -> list[Term]:
    """The value at the "sender", at the "receiver", or summed over "either" end.

    Numbers make one term. Text makes one for each value but the most common, which is the baseline.
    """
    values = values.infer_objects()
    if values.dtype.kind in "iuf":
        columns = {str(values.name): values.to_numpy(dtype=np.float64)}
        if not np.isfinite(values).all():
            raise InputError(f'Attribute "{values.name}" is infinite for "{values.abs().idxmax()}". Correct it.')
    else:
        kinds = categories(values)
        _check_categories(values, len(kinds))
        baseline = max(kinds, key=lambda value: len(kinds[value])) if len(kinds) > 1 else None
        columns = {
            f"{values.name} = {value}": _indicator(members, len(values))
            for value, members in kinds.items()
            if value != baseline
        }
    found = []
    for name, column in columns.items():
        typical = float(np.median(column))  # taken out, so that years or timestamps lose no digits
        factors = sp.csr_array(np.column_stack([column - typical, np.ones(len(column))]))
        left, right = {"sender": ([0], [1]), "receiver": ([1], [0]), "either": ([0, 1], [1, 0])}[end]
        found.append(Term(f"{end} {name}", factors[:, left], factors[:, right], typical * len(left)))
    return found


def similarity(profiles: sp.csr_array) -> Term:
    """The cosine of a pair's interests."""
    unit = unit_rows(profiles)
    return Term("interest similarity", unit, unit)


def _indicator(members: np.ndarray, n: int) -> np.ndarray:
    return np.bincount(members, minlength=n).astype(np.float64)


def _check_categories(values: pd.Series, count: int) -> None:
    if count > MOST_CATEGORIES:
        raise InputError(
            f'Attribute "{values.name}" has {count:,} values here, and a term for each is limited to '
            f"{MOST_CATEGORIES}. Group its values, or use it with same (--same), which makes one term."
        )
