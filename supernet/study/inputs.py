"""An analysis's data, taken from the database by the name of its parameter."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, TypeVar

import pandas as pd

from supernet.model.allocations import Allocations, as_allocations
from supernet.model.errors import InputError, listing, unknown
from supernet.model.graph import RELATIONS
from supernet.model.incidence import Incidence
from supernet.model.layer import Layer
from supernet.model.result import Result
from supernet.model.supernetwork import Supernetwork
from supernet.store.catalog import Record
from supernet.store.database import Database, select_layers

Kept = TypeVar("Kept")

_FRIEND_NAMES = ("friend", "friends", "friendship", "friendships")
_INCIDENCE_LABELS = {"groups": "Group", "interests": "Interest", "actions": "Action"}
_CANDIDATE_ANALYSES = ("communities", "candidates")


class AbsentError(InputError):
    """The database lacks what was asked for. An optional input is then left out."""


class Inputs:
    """A method named after a parameter fills it; its options join those of the command.

    Attributes:
        own: The keys of what a study loaded and derived. If it was given any, an analysis that names no input
            gets these alone.
        study: Its name. What an earlier run of it loaded or derived, and this one has not, is no input.
        making: The name of the layer that is being derived, which is no input unless it is named.
        results: The study's results so far, by name.
    """

    def __init__(
        self,
        db: Database,
        own: Collection[str] | None = None,
        study: str | None = None,
        *,
        cypher: Mapping[str, str] | None = None,
        undirected: Sequence[str] = (),
    ) -> None:
        """Inputs from a database.

        Args:
            cypher: Data from your own query, as NAME=QUERY, which returns source, target and weight.
                The names interests, groups and actions stand for those; any other names a layer.
            undirected: Which of the `cypher` layers are undirected.
        """
        self.db, self.study = db, study
        self.own, self._only_own = set(own or ()), own is not None
        self.making: str | None = None
        self.results: dict[str, Result] = {}
        self._cypher, self._undirected = dict(cypher or {}), undirected
        self._kept: dict[object, Any] = {}
        for name in set(undirected) - self._cypher.keys():
            raise unknown("cypher layer", name, self._cypher)

    def layers(self, *, layers: Sequence[str] | None = None) -> list[Layer]:
        """Layers.

        Args:
            layers: The layers to use. By default all.
        """
        if not (names := list(layers or (name for name in self._layer_names() if name != self.making))):
            raise AbsentError("The database has no layer. Load one with `supernet load edges FILE`.")
        stored = select_layers(self._catalog(), [name for name in names if name not in self._cypher])
        if unread := [record.name for record in stored if ("layer", record.name) not in self._kept]:
            self._kept |= {("layer", layer.name): layer for layer in self.db.layers(unread)}
        return list({layer.name: layer for name in names for layer in self._layers(name)}.values())

    def layer(self, *, layer: str | None = None) -> Layer:
        """One layer.

        Args:
            layer: The layer to use.
        """
        found = self.layers(layers=layer and [layer])
        if len(found) > 1:
            raise InputError(f"Say which layer (--layer): {listing((layer.name for layer in found), 30)}.")
        return found[0]

    def predictors(self, *, predictors: Sequence[str] | None = None, layer: str | None = None) -> list[Layer]:
        """The layers that explain another.

        Args:
            predictors: The layers that may explain it. By default all the others; "none" for no layer.
            layer: The layer to explain.
        """
        if predictors is not None and list(predictors) in ([], ["none"]):
            return []
        explained = self.layer(layer=layer).name
        return [found for found in self.layers(layers=predictors) if predictors or found.name != explained]

    def friends(self, *, friends: str | None = None) -> Layer:
        """The friend relation.

        Args:
            friends: The layer of friendships. By default the one named friend, friends or friendship.
        """
        usual = [name for name in self._layer_names() if name.casefold() in _FRIEND_NAMES]
        if not (friends or usual):
            raise AbsentError("No layer is named friend. Say which one holds the friendships (--friends).")
        return self.layer(layer=friends or usual[0])

    def network(self) -> Supernetwork:
        return Supernetwork.from_relations({name: self._relation(name) for name in RELATIONS})

    def profiles(self, *, level: Literal["declared", "action", "interest", "hobby"] | None = None) -> Incidence:
        """Interests, declared or reached through actions.

        Args:
            level: What describes an entity: its declared interests alone, its actions, all its interests, or its
                hobbies. By default the last of these that is loaded; for communities, the first.
        """
        if level == "declared":
            return self.interests()
        network = self.network()
        if not network.levels:
            raise AbsentError("No interests or actions are loaded. See `supernet load --help`.")
        return self._keep(("profiles", level), lambda: network.profiles(level=level))

    def interests(self) -> Incidence:
        return self.incidence(of="interests")

    def groups(self) -> Incidence:
        return self.incidence(of="groups")

    def actions(self) -> Incidence:
        return self.incidence(of="actions")

    def incidence(self, *, of: Literal["groups", "interests", "actions"] | None = None) -> Incidence:
        """Entities by something.

        Args:
            of: What to use. By default the first of these that is loaded.
        """
        for name in [of] if of else _INCIDENCE_LABELS:
            if self.has(name):
                return self._relation(name)
        raise AbsentError(f"No {of or 'groups, interests or actions'} are loaded. See `supernet load --help`.")

    def attributes(self) -> pd.DataFrame:
        return self._keep("attributes", self.db.attributes)

    def allocations(self, *, allocations: Sequence[str] | None = None) -> Allocations:
        """Allocations that exist already.

        Args:
            allocations: The stored allocations to use. By default those loaded, and those of `communities`.
        """
        fresh = [as_allocations(found) for found in self.results.values() if found.analysis in _CANDIDATE_ANALYSES]
        keys = [
            record.key
            for record in self._records()
            if record.kind == "allocation" or (record.analysis == "communities" and not record.stale)
        ]
        if allocations is None and not (fresh or keys):
            raise AbsentError("No allocation is stored. Load some, or run `supernet communities --write`.")
        found = Allocations.concatenate([*fresh, self.db.allocations(keys=keys)])
        if allocations is None:
            return found
        others = [name for name in allocations if name not in found.names]
        return Allocations.concatenate([found, *([self.db.allocations(others)] if others else [])]).select(allocations)

    def has(self, relation: str) -> bool:
        return self._relation(relation).matrix.nnz > 0

    def adopt(self, keys: Collection[str]) -> None:
        """Take in what was derived since."""
        self.own |= set(keys)
        self._kept.clear()

    def _catalog(self) -> dict[str, Record]:
        def is_leftover(record: Record) -> bool:
            return self.study is not None and record.study == self.study and record.key not in self.own

        return self._keep("catalog", lambda: {key: r for key, r in self.db.catalog().items() if not is_leftover(r)})

    def _records(self) -> list[Record]:
        return [record for record in self._catalog().values() if not self._only_own or record.key in self.own]

    def _layer_names(self) -> list[str]:
        stored = [record.name for record in self._records() if record.kind == "layer"]
        return list(dict.fromkeys([*stored, *(name for name in self._cypher if name not in _INCIDENCE_LABELS)]))

    def _layers(self, name: str) -> list[Layer]:
        if name in self._cypher:
            directed = name not in self._undirected
            return [
                self._keep(
                    ("cypher", name), lambda: self.db.cypher_layer(self._cypher[name], name=name, directed=directed)
                )
            ]
        return [self._kept["layer", record.name] for record in select_layers(self._catalog(), [name])]

    def _relation(self, name: str) -> Incidence:
        def read() -> Incidence:
            if name in self._cypher:
                return self.db.cypher_incidence(self._cypher[name], name=name, column_label=_INCIDENCE_LABELS[name])
            if self._only_own and name not in self.own:
                return Incidence.from_pandas(pd.DataFrame(columns=["source", "target"]))
            return self.db.relations([name])[name]

        return self._keep(("relation", name), read)

    def _keep(self, key: object, read: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = read()
        return self._kept[key]
