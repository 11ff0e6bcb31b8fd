"""Finding the entities that a user names, and who among them are friends."""

import difflib
from collections.abc import Iterable

import numpy as np
import pandas as pd
import scipy.sparse as sp

from supernet.model.errors import InputError, listing
from supernet.model.layer import Layer

_COMPARED = 20_000


def locate(given: Iterable[object], ids: pd.Index, names: pd.Index) -> np.ndarray:
    """The positions of entities, each given by its id or by a name that only it has; no position twice."""
    return pd.unique(np.array([_locate(str(text).strip(), ids, names) for text in given], dtype=np.int64))


def friendships(friends: Layer | None, ids: pd.Index) -> sp.csr_array:
    """Among `ids`, whether either of two entities lists the other."""
    if friends is None:
        return sp.csr_array((len(ids), len(ids)))
    listed = friends.on(ids)
    return (listed + listed.T).tocsr() if friends.directed else listed


def _locate(text: str, ids: pd.Index, names: pd.Index) -> int:
    def shown(position: int) -> str:
        return f'"{ids[position]}"' + (f" ({names[position]})" if names[position] != ids[position] else "")

    for known in ids, names:
        found = np.flatnonzero(known == text)
        if len(found) == 1:
            return found[0]
    if len(found):
        raise InputError(
            f'{len(found):,} entities are named "{text}". Give an id: {listing(map(shown, found.tolist()))}.'
        )
    nearest = [shown(position) for position in _nearest(text.lower(), ids, names)]
    hint = f"Nearest: {listing(nearest)}" if nearest else f"Ids look like {listing(ids[:3]) or 'nothing yet'}"
    raise InputError(f'There is no entity "{text}" in this data. {hint}.')


def _nearest(text: str, ids: pd.Index, names: pd.Index) -> list[int]:
    """The entities whose id or name is spelt most like the text, or holds it."""
    known = ids.append(names).str.lower()
    shared = np.zeros(len(known))
    for start in range(min(len(text), 20)):
        shared += known.str.contains(text[start : start + 2], regex=False)
    likeliest = np.argsort(-shared / (known.str.len().to_numpy() + len(text)), kind="stable")[:_COMPARED]
    owners = dict(zip(known[likeliest], likeliest % max(len(ids), 1), strict=True))
    close = difflib.get_close_matches(text, owners, n=5, cutoff=0.5)
    holding = [spelling for spelling in owners if text in spelling]
    return list(dict.fromkeys(owners[spelling] for spelling in close[:1] + holding[:3] + close))[:5]
