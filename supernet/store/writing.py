"""Carrying out a write: mark its records as unfinished, make the changes, mark them as whole."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from supernet.model.errors import listing
from supernet.store import importer, nodes, projection, remarks, schema
from supernet.store.catalog import FIELDS, RUN_LABEL, SOURCE_LABEL, Record
from supernet.store.connection import Connection, Transaction, run
from supernet.store.lease import BATCH, Writer, writing
from supernet.store.parts import Part
from supernet.store.planning import Mode, Plan, Step


def write(
    connection: Connection,
    parts: Sequence[Part],
    *,
    mode: Mode = "new",
    study: str | None = None,
    drop: Collection[str] = (),
    dry_run: bool = False,
    batch: int = BATCH,
) -> tuple[list[Step], list[str]]:
    """Write the parts and remove the records in `drop`. Return what happened to each, and notes."""
    if dry_run:
        schema.is_ours(connection)
        plan = Plan(connection, parts, mode=mode, study=study, drop=drop)
        return plan.steps, remarks.on(plan)
    with writing(connection, batch) as writer:
        plan = Plan(connection, parts, mode=mode, study=study, drop=drop)
        notes = remarks.on(plan)
        if plan.changing:
            writer.transact(lambda transaction: _begin(transaction, writer, plan))
            notes += _change(writer, plan)
        writer.transact(lambda transaction: _finish(transaction, writer, plan))
    return plan.steps, notes


def mark_stale(connection: Connection, records: Collection[Record]) -> None:
    def mark(transaction: Transaction) -> None:
        for record in records:
            cypher = f"MATCH (n:{record.label} {{id: $id, generation: $generation}}) SET n.stale = true"
            run(transaction, cypher, id=record.owner, generation=record.generation)

    connection.write(mark)


def _begin(transaction: Transaction, writer: Writer, plan: Plan) -> None:
    writer.count_generation(transaction)
    changed = []
    for step in plan.changing:
        new, old = step.record, step.stored or replace(step.record, loads=[])
        # Until it is whole, it may own things wherever its old or its new state does.
        reach = {name: sorted({*getattr(old, name), *getattr(new, name)}) for name in ("labels", "ties", "keys")}
        record = replace(
            old,
            **reach,  # type: ignore[arg-type]
            whole=False,
            generation=_generation(writer, step),
            study=new.study,
            pending=step.pending,
            appending=step.action == "appended",
            finish=_how_to_finish(step),
        )
        _save(transaction, record)
        changed += [record.key] + [projection.ATTRIBUTES] * projection.has_attributes(record)
    dependants = f"MATCH (n:{SOURCE_LABEL}|{RUN_LABEL}) WHERE any(key IN n.inputs WHERE key IN $changed)"
    run(transaction, f"{dependants} SET n.stale = true", changed=changed)


def _change(writer: Writer, plan: Plan) -> list[str]:
    imported = importer.suits(plan)
    if imported:
        importer.import_ties(writer, plan)
    for label, changes in plan.nodes.items():
        if not imported:
            changes.create(writer)
        changes.update(writer, plan.properties[label])
    for step in () if imported else plan.changing:
        for ties in step.ties:
            ties.apply(writer, _generation(writer, step) if step.action == "appended" else None)
    replaced = [step.stored for step in plan.changing if step.stored and step.action != "appended"]
    labels = {label for record in replaced for label in record.labels}
    labels |= {label for record in replaced for path in record.ties for label in path.split()[::2]}
    return [
        f"{len(ids):,} {label} nodes are no longer in the data, and stay for what an analyst added: {listing(ids)}."
        for label, ids in nodes.remove_unused(writer, sorted(labels)).items()
        if ids
    ]


def _finish(transaction: Transaction, writer: Writer, plan: Plan) -> None:
    for step in plan.steps:
        if step.action == "dropped":
            run(
                transaction,
                f"MATCH (n:{step.record.label} {{id: $id}}) SET n += $cleared "
                "WITH n WHERE keys(n) = ['id'] AND NOT EXISTS { (n)--() } DELETE n",
                id=step.record.owner,
                cleared=dict.fromkeys(FIELDS),
            )
        elif step.action != "unchanged":
            _save(transaction, replace(step.record, generation=_generation(writer, step)))
        elif step.record != step.stored:
            _save(transaction, step.record)


def _generation(writer: Writer, step: Step) -> int:
    """An append that is finished later keeps its number, with which it marked its ties."""
    return step.stored.generation if step.stored and step.resumed and step.action == "appended" else writer.generation


def _save(transaction: Transaction, record: Record) -> None:
    run(
        transaction,
        f"MERGE (n:{record.label} {{id: $properties.id}}) SET n += $properties",
        properties=record.properties(),
    )


def _how_to_finish(step: Step) -> str:
    record = step.record
    if step.action == "dropped":
        return "Drop it again to finish."
    if record.study:
        return f'Run the study "{record.study}" again to finish it.'
    if record.kind == "result":
        return "Write it again, or drop it."
    return f"Run the same load of {record.files[-1]} again to finish it, load other data with --replace, or drop it."
