"""Blocks of work on all cores, or on a Dask cluster, through joblib."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from supernet.model.errors import InputError
from supernet.model.progress import progress

Block = TypeVar("Block")
Part = TypeVar("Part")

_threads: ContextVar[int] = ContextVar("threads", default=-1)
_inside = threading.local()


@contextmanager
def workers(where: int | str) -> Iterator[None]:
    """Run the analyses inside this block on that many threads, or on the Dask scheduler at that address.

    Results are the same wherever they run. Without it, every core of this machine is used.
    """
    if isinstance(where, int):
        if where < 1:
            raise InputError(f"workers is {where}: it should be 1 or more, or a Dask scheduler's address.")
        token = _threads.set(where)
        try:
            yield
        finally:
            _threads.reset(token)
        return
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask: install supernet with its extra `cluster`.") from None
    try:
        client = Client(where)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {where}: {error}") from None
    with client, joblib.parallel_config(backend="dask"):
        yield


def map_blocks(
    function: Callable[..., Part], blocks: Iterable[Block], *shared: Any, description: str
) -> Iterator[Part]:
    """`function(block, *shared)` for each block, in order, showing progress.

    `function` is a module's own function that spends its time without the GIL. Blocks are cut by the data
    alone, never by the number of workers, so that results are the same everywhere. Each `shared` value
    reaches a cluster's worker once. A call from inside a block runs on that block's thread.
    """
    blocks = list(blocks)
    parts: Iterable[Part]
    if len(blocks) < 2 or _threads.get() == 1 or getattr(_inside, "block", False):
        parts = (function(block, *shared) for block in blocks)
    else:
        from joblib import Parallel, delayed

        pool = Parallel(n_jobs=_threads.get(), prefer="threads", return_as="generator")
        parts = pool(delayed(_run)(function, block, *shared) for block in blocks)
    with progress(description, len(blocks)) as advance:
        for part in parts:
            advance(1)
            yield part


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """0..total cut into (start, stop) blocks.

    >>> spans(5, 2)
    [(0, 2), (2, 4), (4, 5)]
    """
    return [(start, min(start + size, total)) for start in range(0, total, size)]


def _run(function: Callable[..., Part], *arguments: Any) -> Part:
    _inside.block = True
    try:
        return function(*arguments)
    finally:
        _inside.block = False
