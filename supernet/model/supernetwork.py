"""Entities, their actions, the interests that those reflect, and the hobbies that those are part of."""

from dataclasses import dataclass

from supernet.model.incidence import Incidence
from supernet.model.origin import Origin


@dataclass(frozen=True, eq=False, kw_only=True)
class Supernetwork:
    """The mappings of a site. One that was not loaded is None.

    Attributes:
        actions: Entities by actions.
        action_interests: Actions by interests.
        interests: Entities by their declared interests.
        hobbies: Interests by hobbies.
        groups: Entities by groups.
    """

    actions: Incidence | None = None
    action_interests: Incidence | None = None
    interests: Incidence | None = None
    hobbies: Incidence | None = None
    groups: Incidence | None = None

    @property
    def origins(self) -> tuple[Origin, ...]:
        parts = self.actions, self.action_interests, self.interests, self.hobbies, self.groups
        return tuple(origin for part in parts if part is not None for origin in part.origins)
