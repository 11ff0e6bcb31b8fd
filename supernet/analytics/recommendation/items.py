"""Groups, interests or actions that an entity lacks and is likely to take up."""

from collections.abc import Sequence

from supernet.analytics.recommendation.lists import Recommendations, recommendations
from supernet.analytics.recommendation.ranking import Method
from supernet.analytics.recommendation.screening import item_task
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.options import Count, Seed
from supernet.model.result import analysis
from supernet.model.supernetwork import Supernetwork


@analysis
def recommend(
    incidence: Incidence,
    friends: Layer | None = None,
    profiles: Incidence | None = None,
    network: Supernetwork | None = None,
    *,
    k: Count = 10,
    method: Method = "blend",
    entities: Sequence[str] | None = None,
    rng: Seed = 0,
) -> Recommendations:
    """Recommend groups, interests or actions, each with its reason.

    The blend gives an item points for each signal (tastes, items taken together, similar entities, friends,
    popularity), with weights learnt on a hidden part of this data. The score is the item's share of
    exp(points) among the entity's candidates, and the reason names the largest parts. The network's
    interests, groups and actions serve as further profiles; what was built from `incidence` is left out.

    Args:
        k: How many to recommend to each entity.
        method: "blend" weighs all the evidence; "biclusters" is the empty cells of dense biclusters.
        entities: Recommend only to these, each given by id or by name.
        rng: The random seed.
    """
    return recommendations(item_task(incidence, friends, profiles, network), k, method, entities, rng)
