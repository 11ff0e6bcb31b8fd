"""Numbers written with a decimal point or a decimal comma."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from supernet.loader.table import flags

AMBIGUOUS = "is ambiguous: state the decimal mark with decimal (--decimal)"
_GROUPED = r"[1-9]\d{{0,2}}([{group} '\x{{a0}}\x{{202f}}]\d{{3}})+"
_NUMBER = rf"^[+\-−]?(({_GROUPED}|\d+)([{{mark}}]\d*)?|[{{mark}}]\d+)([eE][+-]?\d+)?$"  # noqa: RUF001
_GROUPS = {".": ",", ",": "."}


class Numbers:
    """Reads one column's numbers, chunk by chunk, with one decimal mark.

    1,234 is ambiguous until another value shows the mark. So is 1.234 between semicolons, which
    spreadsheets write where the comma is the decimal mark.
    """

    def __init__(self, mark: str | None, separator: str | None) -> None:
        self.mark = mark
        self._point_is_usual = separator != ";"

    def read(self, texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """The values, NaN where there is none, and which of the texts are ambiguous."""
        ambiguous = np.zeros(len(texts), dtype=bool)
        if self.mark == "." or (self.mark is None and self._point_is_usual):
            try:
                values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
            except pa.ArrowInvalid:
                pass
            else:
                if (np.floor(values) < values).any():
                    self.mark = "."
                return values, ambiguous
        point, comma = _parsed(texts, "."), _parsed(texts, ",")
        if self.mark is None:
            points, commas = (
                np.count_nonzero(np.isnan(other) & ~np.isnan(own)) for own, other in ((point, comma), (comma, point))
            )
            if points or commas:
                self.mark = "." if points >= commas else ","
            else:
                ambiguous = (point != comma) & ~np.isnan(point)
                if self._point_is_usual:
                    ambiguous &= flags(pc.match_substring(texts, ","))
        return np.where(ambiguous, np.nan, comma if self.mark == "," else point), ambiguous


def _parsed(texts: pa.Array, mark: str) -> np.ndarray:
    distinct = texts.dictionary_encode()
    valid = pc.match_substring_regex(distinct.dictionary, _NUMBER.format(mark=mark, group=_GROUPS[mark]))
    plain = pc.replace_substring(pc.if_else(valid, distinct.dictionary, None), "\N{MINUS SIGN}", "-")
    plain = pc.replace_substring(pc.replace_substring_regex(plain, rf"[^\deE+\-{mark}]", ""), mark, ".")
    return plain.cast(pa.float64()).take(distinct.indices).to_numpy(zero_copy_only=False)
