"""Times, as seconds since 1970 in UTC or since the start of a study."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from supernet.loader.checking import Rows
from supernet.loader.columns import is_number
from supernet.loader.numbers import Numbers
from supernet.loader.options import Pairs
from supernet.loader.table import flags, is_text, texts_of
from supernet.model.errors import InputError

DAY = 86_400
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
_LAST = 253_402_300_799 - 400 * DAY
_COUNTS = {  # the seconds in a unit, the seconds at 0, and what to call it
    "seconds": (1.0, 0, "seconds from the study's start"),
    "epoch": (1.0, 0, "seconds since 1970"),
    "epoch-ms": (1e-3, 0, "milliseconds since 1970"),
    "epoch-us": (1e-6, 0, "microseconds since 1970"),
    "epoch-ns": (1e-9, 0, "nanoseconds since 1970"),
    "excel": (DAY, -25_569 * DAY, "a spreadsheet's days"),
}


class Times:
    """Reads a column of times, chunk by chunk, in the format that is stated or that the first chunk shows."""

    def __init__(self, column: int, options: Pairs) -> None:
        self._column, self._options = column, options
        self._format = options.get("time_format")
        if self._format and self._format not in _COUNTS and "%" not in self._format:
            raise InputError(
                f'time_format is "{self._format}": it should be a pattern such as %d/%m/%Y, '
                f"or one of {', '.join(_COUNTS)}."
            )

    @property
    def dated(self) -> bool:
        """Whether the times are on the calendar."""
        return self._format != "seconds"

    def read(self, rows: Rows) -> np.ndarray:
        """Each row's seconds. Rows without a time are rejected."""
        array = rows.chunk.columns[self._column]
        rows.reject(flags((texts_of(array) if is_text(array) else array).is_null()), self._column, "is empty")
        if pa.types.is_timestamp(array.type) or pa.types.is_date(array.type):
            seconds = _seconds(pd.to_datetime(array.to_pandas(), utc=True, errors="coerce"))
        else:
            texts = rows.text(self._column)
            if self._format is None and (seen := texts.filter(rows.good).drop_null()):
                self._format = _format_of(seen, f'{rows.table.file}, column "{rows.table.names[self._column]}"')
                if self._format != "ISO8601":
                    meaning = _COUNTS[self._format][2] if self._format in _COUNTS else self._format
                    rows.findings.notes.append(f"Times were read as {meaning}.")
            if self._format in _COUNTS:
                unit, zero, _ = _COUNTS[self._format]
                seconds = Numbers(self._options.get("decimal"), None).read(texts)[0] * unit
                seconds = np.round(seconds + zero, 4)  # so that no rounding error moves midnight to the day before
            else:
                seconds = _parsed(texts, self._format or "ISO8601")

        spelling = (self._format or "ISO8601").replace("ISO8601", "ISO 8601")
        cause = f"is not a time in the format {spelling} (--time-format)"
        rows.reject(~((seconds > -_LAST / 5) & (seconds < _LAST)), self._column, cause)
        return seconds

    def bound(self, option: str) -> float | None:
        """The option `since` or `until` in seconds."""
        value = self._options.get(option)
        if value is None:
            return None
        text = str(value).strip().removesuffix(".0")
        if re.fullmatch(r"-?\d+(\.\d+)?", text) and (not self.dated or len(text) > 8):
            return float(text) * _COUNTS[self._format if self._format in _COUNTS else "epoch"][0]
        seconds = _parsed(pa.array([text]), "ISO8601")[0]
        if np.isnan(seconds) or not self.dated:
            wanted = "a date such as 2016-02-01" if self.dated else "seconds, as the log's times are"
            raise InputError(f'{option} (--{option}) is "{value}": it should be {wanted}.')
        return float(seconds)


def _format_of(texts: pa.Array, where: str) -> str:
    distinct = texts.unique()
    some = distinct[:: max(1, len(distinct) // 20)].to_pylist()
    ask = "State it with time_format (--time-format)"
    if 2 * sum(map(is_number, some)) > len(some) and not any(value.count(".") > 1 for value in some):
        for pattern, shape in {"%Y": r"(19|20)\d\d", "%Y%m%d": r"(19|20)\d\d[01]\d[0-3]\d"}.items():
            if all(re.fullmatch(shape, value) for value in some):
                raise InputError(f'{where}: "{some[0]}" may be a date or seconds. {ask}: {pattern} or seconds.')
        values = Numbers(None, None).read(distinct)[0]
        values = values[np.isfinite(values)]
        if len(values) and values.min() > 25_569 and values.max() < 55_000:
            raise InputError(f'{where}: "{some[0]}" may be a spreadsheet\'s date. {ask}: excel or seconds.')
        typical = np.median(values) if len(values) else 0
        return list(_COUNTS)[np.searchsorted([3e8, 1e11, 1e14, 1e17], typical)]
    if 2 * sum(bool(re.match(r"\d{4}-\d\d|\d{8}T", value)) for value in some) > len(some):
        return "ISO8601"
    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(value, dayfirst=first) for value in some for first in (False, True)}
    if re.fullmatch(r"\w{3} \w{3} \d\d [\d:]{8} [+-]\d{4} \d{4}", some[0]):
        guesses = {"%a %b %d %H:%M:%S %z %Y"}  # Twitter's, which pandas does not guess
    patterns = sorted(guess for guess in guesses if guess and not re.match(r"%Y.%d", guess))
    readings = {pattern: _parsed(distinct, pattern) for pattern in patterns}
    if not readings:
        raise InputError(f'{where}: the format of "{some[0]}" is not known. {ask}, such as %d/%m/%y.')
    best = min(readings, key=lambda pattern: np.isnan(readings[pattern]).sum())
    for pattern, seconds in readings.items():
        differs = np.flatnonzero(np.abs(seconds - readings[best]) > 0)
        if len(differs) and np.isnan(seconds).sum() == np.isnan(readings[best]).sum():
            raise InputError(
                f'{where}: "{distinct[differs[0]]}" is ambiguous, as the day or the month may come first. '
                f'{ask}: "{best}" or "{pattern}".'
            )
    return best


def _parsed(texts: pa.Array, pattern: str) -> np.ndarray:
    try:
        return _seconds(pd.to_datetime(texts.to_pandas(), format=pattern, utc=True, errors="coerce"))
    except (ValueError, re.error) as error:
        raise InputError(f'time_format is "{pattern}": {error}.') from None


def _seconds(moments: pd.Series) -> np.ndarray:
    return (moments - _EPOCH).dt.total_seconds().to_numpy(dtype=np.float64, na_value=np.nan)
