"""What a write will change, and whether it may, worked out before its first change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from supernet.model.errors import InputError, listing
from supernet.model.graph import Graph, Ties
from supernet.model.origin import Origin
from supernet.store import paging, projection, schema, ties
from supernet.store.catalog import Record, read_catalog, relation_of
from supernet.store.connection import Connection
from supernet.store.nodes import NodeChanges
from supernet.store.parts import DERIVED, Part, check_windows, layer_node, summed
from supernet.store.ties import TieChanges

Mode = Literal["new", "append", "replace"]
Action = Literal["loaded", "appended", "replaced", "unchanged", "dropped"]

_NO_TIES = pd.DataFrame({"source": [], "target": []}, dtype="str")


@dataclass(eq=False)
class Step:
    """What happens to one owner. `record` is what it will be once whole."""

    action: Action
    record: Record
    stored: Record | None
    graph: Graph = field(default_factory=Graph)
    ties: list[TieChanges] = field(default_factory=list)
    pending: str | None = None
    resumed: bool = False
    implied: dict[str, pd.Index] = field(default_factory=dict)
    """By label, the nodes that it creates only because its ties name them."""


class Plan:
    """The steps of one write.

    Args:
        mode: What to do where different data is stored already.
        study: The study that writes. It replaces what it loaded itself, and nothing else unless `mode` says so.
        drop: The keys of the records to remove.
    """

    def __init__(
        self, connection: Connection, parts: Sequence[Part], *, mode: Mode, study: str | None, drop: Iterable[str]
    ) -> None:
        self.connection, self.mode, self.study = connection, mode, study
        self.catalog = read_catalog(connection)
        self._types = {record.type for record in self.catalog.values()}
        self._check_windows(parts)
        self.steps = [self._step(part) for part in parts]
        self.steps += [self._drop(self.catalog[key]) for key in self._dropped(drop)]
        self.nodes: dict[str, NodeChanges] = {}
        self.properties: dict[str, dict[str, dict[str, Any]]] = {}
        self._plan_nodes([step for step in self.steps if step.action != "unchanged"])

    @property
    def changing(self) -> list[Step]:
        return [step for step in self.steps if step.action != "unchanged"]

    def _action(self, record: Record, stored: Record | None) -> Action:
        if stored is None:
            return "loaded"
        own = self.study is not None and stored.study == self.study
        if self.mode == "replace" or own:
            return "replaced"
        if not stored.whole:
            if _tables([stored.pending or ""]) != _tables(record.loads):
                raise stored.unfinished()
            return "appended" if stored.appending else "replaced"
        tables, there = _tables(record.loads), _tables(stored.loads)
        known = set(record.loads) <= set(stored.loads) or (self.mode == "new" and tables <= there)
        if known and (self.study is None or tables == there or record.kind == "nodes"):
            return "unchanged"
        more_attributes = record.columns and not set(record.columns) & set(stored.columns)
        if self.study is None and record.kind != "allocation" and (self.mode == "append" or more_attributes):
            if record.directed != stored.directed:
                kind = "directed" if stored.directed else "undirected"
                raise InputError(
                    f"{_capital(stored.title)} is {kind}, and {record.files[0]} is not. They cannot add up."
                )
            return "appended"
        if self.study is not None:
            way_out = "This study did not load it, or not all of it. Use another database (--db), or pass --replace."
        else:
            addable = record.kind != "allocation" and not record.loads[0].endswith(f"/{DERIVED}")
            way_out = "Pass " + "--append to add to it, or " * addable + "--replace to start it anew."
        raise InputError(f"The database has other data for {stored.title}, from {listing(stored.files)}. {way_out}")

    def _step(self, part: Part) -> Step:
        stored = self.catalog.get(part.record.key)
        action = self._action(part.record, stored)
        if stored and action == "unchanged":
            return Step(action, self._computed_from(stored, part.origins) if part.origins else stored, stored)
        record = self._computed_from(replace(part.record, study=self.study), part.origins)
        graph = part.graph
        if part.layer:
            type = (stored and stored.type) or schema.relationship_type(record.name, self._types)
            self._types.add(type)
            record = replace(record, type=type)
            graph = Graph(ties=(Ties(type, "Entity", "Entity", part.layer.frame),))
        if stored and action == "appended":
            columns = sorted({*stored.columns, *record.columns})
            record = replace(
                record, loads=stored.loads + record.loads, files=stored.files + record.files, columns=columns
            )
        step = Step(action, record, stored, graph, pending=next(iter(part.record.loads), None))
        step.resumed = stored is not None and not stored.whole
        frames = self._plan_ties(step)
        if part.layer:
            step.graph = replace(graph, nodes=(layer_node(part.layer, frames[0], type),))
        step.record = replace(step.record, labels=sorted({nodes.label for nodes in step.graph.nodes}))
        return step

    def _computed_from(self, record: Record, origins: Sequence[Origin]) -> Record:
        return replace(
            record,
            inputs=[origin.key for origin in origins],
            input_fingerprints=[origin.fingerprint for origin in origins],
            stale=any(origin.generation != projection.generation(self.catalog, origin.key) for origin in origins),
        )

    def _check_windows(self, parts: Sequence[Part]) -> None:
        """Windows that join a stored series must fit it."""
        new = [part.layer for part in parts if part.layer and part.record.series]
        series = set() if self.mode == "replace" else {table.properties["series"] for table in new}
        staying = [
            record.name
            for record in self.catalog.values()
            if record.series in series and (self.study is None or record.study != self.study)
        ]
        stored = paging.read_properties(self.connection, "Layer", pd.Index(staying, dtype="str"))
        check_windows([*((node["id"], node) for node in stored), *((table.name, table.properties) for table in new)])

    def _drop(self, stored: Record) -> Step:
        step = Step("dropped", stored, stored, pending="drop")
        self._plan_ties(step)
        return step

    def _dropped(self, asked: Iterable[str]) -> list[str]:
        """Those asked for, a replaced log's other windows, and the node tables that came with nothing that stays."""
        written = {step.record.key for step in self.steps}
        replaced = self.steps if self.mode == "replace" else []
        series = {step.record.series for step in replaced} - {None}
        others = [record for record in self.catalog.values() if record.key not in written]
        gone = {record.key for record in others if record.key in asked or record.series in series}
        staying = self.catalog.keys() - gone - {step.record.key for step in replaced}
        return sorted(
            gone | {record.key for record in others if record.companions and not staying & {*record.companions}}
        )

    def _plan_ties(self, step: Step) -> list[pd.DataFrame]:
        """Compare each type that the owner has or will have; return the wanted tables."""
        stored, owner = step.stored, step.record.owner
        wanted = {f"{table.source_label} {table.type} {table.target_label}": table.frame for table in step.graph.ties}
        keys = sorted({key for frame in wanted.values() for key in frame.columns} - {"source", "target"})
        step.record = replace(step.record, ties=list(wanted), keys=keys)
        frames = []
        for path in dict.fromkeys([*wanted, *(stored.ties if stored else ())]):
            relation = relation_of(path)
            owned, frame = ties.read_owned(self.connection, relation, owner), wanted.get(path, _NO_TIES)
            if stored and step.action == "appended":
                if step.resumed:
                    frame = ties.not_yet_appended(self.connection, relation, owned, frame, stored.generation)
                frame = summed(owned, frame)
            all_keys = sorted({*keys, *(stored.keys if stored else ())})
            step.ties.append(ties.compare(self.connection, relation, owner, owned, frame, all_keys))
            frames.append(frame)
        return frames

    def _plan_nodes(self, steps: list[Step]) -> None:
        owners = {record.owner: record for record in (*self.catalog.values(), *(step.record for step in steps))}

        def of(label: str) -> NodeChanges:
            if label not in self.nodes:
                self.nodes[label] = NodeChanges(self.connection, label, owners)
            return self.nodes[label]

        for step in steps:
            for table in step.graph.nodes:
                if table.create:
                    of(table.label).need(step.record.owner, pd.Index(table.frame["id"], dtype="str"))
        for step in steps:
            for label, ids in (end for changes in step.ties for end in changes.ends):
                new = of(label).need(step.record.owner, ids)
                step.implied[label] = step.implied.get(label, new[:0]).append(new)
            if step.stored and step.action != "appended":
                for label in step.stored.labels:
                    of(label).release(step.record.owner)
        for step in steps:
            overwrite = self.mode != "new" or self.study is not None or step.resumed or step.record.kind == "result"
            for table in step.graph.nodes:
                of(table.label).claim(step.record, table.frame, listing=table.create, overwrite=overwrite)
        changed: set[str] = set()
        for label, nodes in self.nodes.items():
            self.properties[label], names = nodes.changes()
            changed |= names
        for step in steps:
            if (
                step.stored
                and step.action == "replaced"
                and not (step.resumed or any(step.ties) or step.record.owner in changed)
            ):
                step.action, step.record = ("unchanged", replace(step.record, generation=step.stored.generation))


def _tables(loads: Iterable[str]) -> set[str]:
    """The fingerprints of the tables, whichever files held them."""
    return {load.partition("/")[0] for load in loads}


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
