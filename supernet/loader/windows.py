"""Cutting a log into windows of time."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from supernet.loader import limits
from supernet.loader.times import DAY
from supernet.model.errors import InputError

_CALENDAR = {"year": "Y", "month": "M", "day": "D"}
_SECONDS = {"s": 1, "min": 60, "h": 3_600, "d": DAY, "w": 7 * DAY}
_A_MONDAY = 4 * DAY
_SLACK = 0.1
"""The share of a window that may lie before the log's first event, or after its last, in a whole one."""


@dataclass(frozen=True)
class Span:
    """The first and the last event of a log, and the user's bounds, in seconds."""

    first: float
    last: float
    since: float | None
    until: float | None
    dated: bool


@dataclass(frozen=True)
class Window:
    """The times from `start` up to but without `end`."""

    name: str
    start: float
    end: float

    def properties(self, series: str, span: Span) -> dict[str, Any]:
        slack = _SLACK * (self.end - self.start)
        cut = (span.since is not None and span.since > self.start) or (span.until is not None and span.until < self.end)
        short = span.first > self.start + slack or span.last < self.end - slack
        start, end = (_iso(at) if span.dated else float(at) for at in (self.start, self.end))
        return {"series": series, "start": start, "end": end, "partial": bool(cut or short)}


def windows(window: str, first: float, last: float, span: Span) -> list[Window]:
    """The consecutive windows that hold the times from `first` to `last`.

    Years, months, weeks and days follow the calendar, in UTC. Other spans count from `since`, or else from the
    study's start or the midnight before the first event. A window with a date is named by its start.
    """
    word = window.strip().lower()
    if word in _CALENDAR and span.dated:
        low, high = (np.datetime64(int(at // 1), "s").astype(f"M8[{_CALENDAR[word]}]") for at in (first, last))
        _check_count(int((high - low).astype(int)) + 1, window)
        steps = np.arange(low, high + 2)
        bounds = steps.astype("M8[s]").astype(np.int64).tolist()
        return [Window(str(start), *bounds[at : at + 2]) for at, start in enumerate(steps[:-1])]
    found = re.fullmatch(r"([1-9]\d{0,5}) ?(s|min|h|d|w)", {"week": "1w", "day": "1d"}.get(word, word))
    if not found:
        calendar = "year, month, week, day, or " if span.dated else "in a log of seconds "
        raise InputError(f'window (--window) is "{window}": it should be {calendar}a span such as 7d or 12h.')
    length = int(found[1]) * _SECONDS[found[2]]
    origin = span.since if span.since is not None else first // DAY * DAY if span.dated else min(0, first)
    if word == "week" and span.dated:
        origin = _A_MONDAY
    numbers = range(int((first - origin) // length), int((last - origin) // length) + 1)
    _check_count(len(numbers), window)
    starts = {n: origin + n * length for n in numbers}
    shown = len("2016-02-01") if length % DAY == origin % DAY == 0 else None
    return [Window(_iso(at)[:shown] if span.dated else f"w{n + 1}", at, at + length) for n, at in starts.items()]


def _check_count(count: int, window: str) -> None:
    if count > limits.LAYERS:
        raise InputError(
            f'A window of "{window}" cuts this log into {count:,} layers; the limit is {limits.LAYERS:,}. '
            "Lengthen window (--window), or set since and until (--since, --until)."
        )


def _iso(seconds: float) -> str:
    return str(np.datetime64(int(seconds), "s"))
