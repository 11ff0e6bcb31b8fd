"""Ids that look like one entity in two spellings. Nothing is ever merged."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from supernet.model.errors import listing
from supernet.model.ids import positions, union

_PLAIN = r"^([1-9][0-9]*|[a-z][a-z0-9_]*)$"
_REWRITES = (r"[\s\p{Z}]+", " "), (r"\p{Cf}|^@|\.$", ""), (r"^0*(\d+)(?:\.0+)?$", r"\1")
_SUSPECT = {
    r"^\d(?:[.,]\d+)?[eE]\+\d\d$": "Ids that a spreadsheet may have rounded: {}. Export them as text.",
    r"^\d+\.0$": 'Ids that end in ".0", and so differ from the whole numbers: {}.',
    r"^(?:na|#?n/a|nan|null|none|\\n)$": "Read as ids: {}. If they mean none, pass missing (--missing).",
    r"^(?:(?:grand )?total|sum)$": "Read as ids: {}. If that is a row of totals, remove it.",
}


def lookalikes(ids: pd.Index, known: pd.Index | None = None) -> list[str]:
    """Notes on `ids` that differ only in letter case, spacing, Unicode form, a leading @, or zeros.

    With `known`, only on those that are new and look like one of the known.

    >>> lookalikes(pd.Index(["007", "7", "ann"]))
    ['Some ids look like one in two spellings, and were kept apart: "007" and "7".']
    """
    every = union([ids] if known is None else [ids, known])
    texts = pa.array(every.array)
    odd = texts.filter(pc.invert(pc.match_substring_regex(texts, _PLAIN)))
    keys = pc.utf8_lower(pc.utf8_normalize(odd, "NFKC"))
    for pattern, replacement in _REWRITES:
        keys = pc.replace_substring_regex(keys, pattern, replacement)
    frame = pd.DataFrame({"id": odd.to_pandas(), "key": keys.to_pandas()})
    plain = frame["key"][positions(pd.Index(frame["key"]), every) >= 0]
    frame = pd.concat([frame, pd.DataFrame({"id": plain, "key": plain})]).drop_duplicates("id")
    frame = frame[frame["key"].duplicated(keep=False)].sort_values("id")
    if known is not None:
        old = positions(pd.Index(frame["id"]), known) >= 0
        frame = frame[frame["key"].isin(frame["key"][old]) & frame["key"].isin(frame["key"][~old])]
    if frame.empty:
        return []
    first = frame["key"].unique()
    groups = (" and ".join(_quoted(frame["id"][frame["key"] == key][:3])) for key in first[:3])
    more = f" ({len(first):,} such groups)" if len(first) > 3 else ""
    return [f"Some ids look like one in two spellings, and were kept apart: {'; '.join(groups)}{more}."]


def suspects(ids: pd.Index) -> list[str]:
    """Notes on ids that may be no ids, or that a spreadsheet may have changed."""
    ids = ids[ids.str.contains("|".join(f"(?:{pattern})" for pattern in _SUSPECT), case=False)]
    found = {note: ids[ids.str.contains(pattern, case=False)] for pattern, note in _SUSPECT.items()}
    return [note.format(listing(_quoted(some), 3)) for note, some in found.items() if len(some)]


def _quoted(ids: pd.Index | pd.Series) -> list[str]:
    return [f'"{text[:40]}"' for text in ids]
