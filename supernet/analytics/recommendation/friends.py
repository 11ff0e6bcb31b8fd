"""Entities that an entity has no tie to and is likely to make one to."""

from collections.abc import Sequence

from supernet.analytics.recommendation.lists import Recommendations, recommendations
from supernet.analytics.recommendation.ranking import Method
from supernet.analytics.recommendation.screening import friend_task
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.options import Count, Seed
from supernet.model.result import analysis
from supernet.model.supernetwork import Supernetwork


@analysis
def recommend_friends(
    friends: Layer,
    profiles: Incidence | None = None,
    network: Supernetwork | None = None,
    *,
    k: Count = 10,
    method: Method = "blend",
    entities: Sequence[str] | None = None,
    rng: Seed = 0,
) -> Recommendations:
    """Recommend friends, each with its reason.

    As `recommend`, with the entities as items. The blend also counts friends and profiles in common, and in
    a directed layer the ties that are not yet returned.

    Args:
        k: How many to recommend to each entity.
        method: "blend" weighs all the evidence; "biclusters" is the empty cells of dense biclusters.
        entities: Recommend only to these, each given by id or by name.
        rng: The random seed.
    """
    return recommendations(friend_task(friends, profiles, network), k, method, entities, rng)
