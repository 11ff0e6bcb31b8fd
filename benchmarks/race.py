"""One row of the benchmark table: the same work by supernet and by a peer."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any


class PeerAbsentError(Exception):
    """The peer is not installed."""


@dataclass(frozen=True)
class Timed:
    """An answer from a side that timed itself, such as R without its start-up."""

    answer: Any
    seconds: float


@dataclass(frozen=True)
class Race:
    """Both sides, ready to run on one input.

    `agree` asserts that their answers are equal. Where the peer is too slow for all of the work, it does
    a part, and `peer_scale` is how many such parts make the whole. `reset` runs, untimed, before each run.
    """

    ours: Callable[[], Any]
    peer: Callable[[], Any]
    agree: Callable[[Any, Any], None]
    peer_scale: float = 1.0
    reset: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    target: float
    prepare: Callable[[], Race]
    repeats: int


ROWS: dict[str, Row] = {}
AFTERWARDS = ExitStack()
"""What a row has to clean up once it is measured."""


def row(name: str, *, work: str, peer: str, target: float, repeats: int = 3) -> Callable:
    """Register a function that prepares a race."""

    def register(prepare: Callable[[], Race]) -> Callable[[], Race]:
        ROWS[name] = Row(work, peer, target, prepare, repeats)
        return prepare

    return register


def program(name: str) -> str:
    """The path of a peer's program."""
    if path := shutil.which(name):
        return path
    raise PeerAbsentError(name)
