"""The short lists shown for an entity: who is like it, what to recommend to it, what it cares about."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from supernet.model.ids import as_ids, positions
from supernet.model.incidence import Incidence
from supernet.model.result import Result
from supernet.model.supernetwork import Supernetwork
from supernet.report.explorer.rows import heaviest, steps

_SUGGESTIONS = 5
_TRAITS = 8
_ITEMS = {"Interest": "interests", "Group": "groups", "Action": "actions", "Hobby": "hobbies"}


def lists(results: Mapping[str, Result], network: Supernetwork, ids: pd.Index) -> list[dict[str, Any]]:
    """Each kind of list for the entities `ids`.

    `owners` (as `steps`) and `items` are parallel, best first within an owner. An item is a position
    in `labels`, or without those in `ids`. `scores` are rounded, and `reasons` are text.
    """
    found = []
    for name, result in results.items():
        match result.analysis:
            case "similar":
                title, entries = "Most similar", _similar(result, ids)
            case "recommend_friends":
                title, entries = "Recommended friends", _recommended(result.table, ids, ids)
            case "recommend":
                incidence = result.inputs["incidence"]
                title = f"Recommended {_ITEMS.get(incidence.column_label, 'items')}"
                entries = _items(result, incidence, ids)
            case _:
                continue
        repeated = sum(other.analysis == result.analysis for other in results.values()) > 1
        found.append({"title": f"{title} ({name})" if repeated else title, **entries})
    traits = {"Interests": network.interests, "Groups": network.groups, "Actions": network.actions}
    return found + [{"title": title, **_traits(part, ids)} for title, part in traits.items() if part]


def _similar(result: Result, ids: pd.Index) -> dict[str, Any]:
    table = result.table[result.table["score"] > 0]
    if result.parameters["threshold"] is not None or result.parameters["among"]:  # each pair stands once
        table = pd.concat([table, table.rename(columns={"source": "target", "target": "source"})])
    owners, items = _find(table["source"], ids), _find(table["target"], ids)
    rows = _best(owners, items, table["score"].to_numpy(), _SUGGESTIONS)
    reasons = [
        f"friends; profiles {cosine:.2f} alike" if friend > 0 else f"profiles {cosine:.2f} alike"
        for friend, cosine in table[["friend", "interest"]].iloc[rows].to_numpy(dtype=float, na_value=0)
    ]
    return _entries(owners[rows], items[rows], table["score"].iloc[rows], reasons)


def _items(result: Result, incidence: Incidence, ids: pd.Index) -> dict[str, Any]:
    entries = _recommended(result.table, ids, incidence.columns)
    return entries | _labelled(entries["items"], incidence)


def _recommended(table: pd.DataFrame, ids: pd.Index, among: pd.Index) -> dict[str, Any]:
    owners, items = _find(table["entity"], ids), _find(table["item"], among)
    rows = _best(owners, items, table["score"].to_numpy(), _SUGGESTIONS)
    return _entries(owners[rows], items[rows], table["score"].iloc[rows], table["reason"].iloc[rows].tolist())


def _traits(incidence: Incidence, ids: pd.Index) -> dict[str, Any]:
    matrix = incidence.on(ids)
    cells = matrix.tocoo()
    rows = _best(cells.row, cells.col, cells.data, _TRAITS)
    totals = np.diff(matrix.indptr).tolist()
    return {"owners": steps(cells.row[rows]), "totals": totals, **_labelled(cells.col[rows], incidence)}


def _entries(owners: np.ndarray, items: np.ndarray, scores: pd.Series, reasons: list[str]) -> dict[str, Any]:
    rounded = [float(f"{score:.2g}") for score in scores]
    return {"owners": steps(owners), "items": items.tolist(), "scores": rounded, "reasons": reasons}


def _labelled(items: Any, incidence: Incidence) -> dict[str, Any]:
    codes, used = pd.factorize(np.asarray(items, dtype=np.int64))
    return {"items": codes.tolist(), "labels": incidence.column_names[used].tolist()}


def _find(column: pd.Series, ids: pd.Index) -> np.ndarray:
    codes, values = pd.factorize(column)
    return positions(as_ids(values), ids)[codes]


def _best(owners: np.ndarray, items: np.ndarray, scores: np.ndarray, most: int) -> np.ndarray:
    rows = np.flatnonzero((owners >= 0) & (items >= 0))
    return rows[heaviest(owners[rows], scores[rows], most)]
