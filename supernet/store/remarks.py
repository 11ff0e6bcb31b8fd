"""What a user should know about a write beyond its counts."""

from collections.abc import Iterator

import pandas as pd

from supernet.model.errors import listing
from supernet.model.ids import positions, union
from supernet.model.parallel import spans
from supernet.queries import quoted
from supernet.store.planning import Plan, Step


def on(plan: Plan) -> list[str]:
    notes = [note for step in plan.steps for note in step.graph.notes]
    for step in plan.changing:
        notes += _created(plan, step)
        if annotated := sum(changes.annotated for changes in step.ties):
            notes.append(
                f"{annotated:,} ties of {step.record.title} are no longer in its data, but carry an analyst's "
                "properties. They stay with weight 0, which no analysis counts."
            )
    for label, nodes in plan.nodes.items():
        notes += [
            f'"{key}" was not written on {count:,} {label} nodes, where an analyst or a loaded file set it.'
            for (_, key), count in nodes.kept.items()
        ]
    return notes + list(_strangers(plan))


def _created(plan: Plan, step: Step) -> Iterator[str]:
    """Name the entities that only ties know of, where the others are listed or loaded."""
    new = step.implied.get("Entity", ())
    listed = any("Entity" in other.record.labels and other.record.kind == "nodes" for other in plan.steps)
    if len(new) and (listed or plan.catalog):
        count = "1 new entity" if len(new) == 1 else f"{len(new):,} new entities"
        yield f"Created {count} for {step.record.title}: {listing(new[:5])}{', ...' * (len(new) > 5)}."


def _strangers(plan: Plan) -> Iterator[str]:
    """Point out a new layer that shares no entity with any other: its ids may be of another kind."""
    new = {
        step.record.name: union(ids for _, ids in step.ties[0].ends)
        for step in plan.steps
        if step.record.kind == "layer" and step.action == "loaded"
    }
    types = [quoted(record.type) for record in plan.catalog.values() if record.type]
    if len(new) + len(types) < 2:
        return
    for name, ids in new.items():
        shares = any((positions(ids, other) >= 0).any() for other_name, other in new.items() if other_name != name)
        if len(ids) and not shares and not (types and _any_tied(plan, ids, types)):
            yield (
                f'The layer "{name}" shares no entity with the other layers. '
                f"Are its ids ({listing(ids[:3])}) of the same kind?"
            )


def _any_tied(plan: Plan, ids: pd.Index, types: list[str]) -> bool:
    cypher = f"RETURN EXISTS {{ UNWIND $ids AS id MATCH (:Entity {{id: id}})-[:{'|'.join(types)}]-() }}"
    return any(
        plan.connection.read(cypher, ids=ids[start:stop].tolist())[0][0] for start, stop in spans(len(ids), 50_000)
    )
