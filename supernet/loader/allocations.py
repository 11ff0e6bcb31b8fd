"""Tables that put entities into communities."""

from collections import Counter

import numpy as np
import pandas as pd

from supernet.loader.checking import Findings
from supernet.loader.columns import given, usual
from supernet.loader.nodes import id_column, whole
from supernet.loader.options import Column, Reading
from supernet.loader.table import Table, flags
from supernet.model.dataset import Account
from supernet.model.errors import InputError


def allocations(
    table: Table,
    stem: str,
    options: Reading,
    findings: Findings,
    entity: Column | None,
    allocation: Column | None,
    community: Column | None,
) -> tuple[pd.DataFrame, Account]:
    """Rows of entity, allocation and community. In a wide table each cell counts as a row."""
    ids = id_column(table, "Entity", entity)
    names = usual(table, "allocation", [ids]) if allocation is None else given(table, allocation)
    columns = [at for at, name in enumerate(table.names) if name and at not in (ids, names)]
    if (stated := given(table, community)) is not None:
        columns = [stated]
    elif names is not None and (found := usual(table, "community", [ids, names])) is not None:
        columns = [found]
    if not columns or (names is not None and len(columns) > 1):
        raise InputError(f"{table.file}: name its column of communities with community (--community).")
    titles = [table.names[at] if table.header or len(columns) > 1 else stem for at in columns]
    for title, count in Counter(titles).most_common(1):
        if count > 1:
            raise InputError(f'{table.file} has {count} columns named "{title}". Rename one.')
    rows = whole(table, findings, options)
    entities = rows.ids(ids)
    named = None if names is None else rows.ids(names)
    parts, unassigned = [], 0
    for at, title in zip(columns, titles, strict=True):
        keep = rows.good & flags(rows.text(at).is_valid())
        unassigned += int(np.count_nonzero(rows.good & ~keep))
        part = {
            "entity": entities.filter(keep).to_pandas(),
            "allocation": title if named is None else named.filter(keep).to_pandas(),
            "community": rows.text(at).filter(keep).to_pandas(),
        }
        parts.append(pd.DataFrame(part, dtype="str"))
    frame = pd.concat(parts)
    distinct = frame.drop_duplicates().sort_values(["allocation", "entity", "community"], ignore_index=True)
    if (distinct["community"] == "NA").any():
        findings.notes.append('"NA" was read as a community. If it means none, pass missing (--missing NA).')
    if overlaps := int(distinct.duplicated(["entity", "allocation"]).sum()):
        findings.notes.append(f"Communities overlap: {overlaps:,} rows give an entity a further one.")
    read = len(frame) + rows.rejected + unassigned
    merged = len(frame) - len(distinct)
    return distinct, Account("allocations", read, len(distinct), merged, rows.rejected, unassigned)
