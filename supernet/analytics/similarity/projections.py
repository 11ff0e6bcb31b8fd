"""The action network and the interest network, projected on demand."""

from dataclasses import replace

from supernet.analytics.derivation.sharing import shared
from supernet.model.errors import InputError
from supernet.model.ids import positions
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.options import Count
from supernet.model.result import analysis
from supernet.model.supernetwork import Supernetwork


@analysis
def action_network(network: Supernetwork, *, min_shared: Count = 1, max_members: Count | None = None) -> Layer:
    """Link the actions that share an interest. A tie weighs the number of interests shared.

    Args:
        min_shared: How many interests two actions must share.
        max_members: Ignore the interests that more actions than this reflect.
    """
    return _project(network.action_interests, "action-interests", "actions", min_shared, max_members)


@analysis
def interest_network(network: Supernetwork, *, min_shared: Count = 1, max_members: Count | None = None) -> Layer:
    """Link the interests that share a hobby. A tie weighs the number of hobbies shared.

    Args:
        min_shared: How many hobbies two interests must share.
        max_members: Ignore the hobbies that have more interests than this.
    """
    return _project(network.hobbies, "hobbies", "interests", min_shared, max_members)


def _project(mapping: Incidence | None, relation: str, name: str, min_shared: int, max_members: int | None) -> Layer:
    if mapping is None:
        raise InputError(f"The network of {name} needs {relation} (supernet load {relation}).")
    layer = shared(mapping, min_shared=min_shared, max_members=max_members, called=name)
    return replace(layer, names=mapping.row_names[positions(layer.ids, mapping.rows)])
