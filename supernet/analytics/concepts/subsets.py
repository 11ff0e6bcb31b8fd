"""The entities that have given attribute values."""

from collections.abc import Mapping

import pandas as pd

from supernet.model.allocations import as_labels
from supernet.model.errors import InputError, unknown
from supernet.model.ids import as_ids
from supernet.model.incidence import Incidence


def restrict(incidence: Incidence, attributes: pd.DataFrame | None, where: Mapping[str, str] | None) -> Incidence:
    """The rows of the entities that have all the values in `where`."""
    for attribute, value in (where or {}).items():
        values = attribute_values(attributes, attribute)
        matches = values == value
        if not matches.any():
            matches = values.str.lower() == value.lower()
        if not matches.any():
            raise unknown(attribute, value, values.unique())
        incidence = incidence.subset(values.index[matches])
    return incidence


def attribute_values(attributes: pd.DataFrame | None, attribute: str) -> pd.Series:
    """One attribute as text, for the entities that have it."""
    if attributes is None:
        raise InputError(f'A subset by "{attribute}" needs the entities\' attributes (supernet load entities).')
    if attribute not in attributes.columns:
        raise unknown("attribute", attribute, map(str, attributes.columns))
    texts = as_labels(attributes[attribute]).dropna()
    return texts.set_axis(as_ids(texts.index))
