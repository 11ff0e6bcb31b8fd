"""Progress of long work, on stderr, when someone is watching it."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 1.0
_shown = threading.Lock()


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar. Only the outermost work shows, and only once it is slow."""
    if not _watched() or not _shown.acquire(blocking=False):
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(description, total=total)
    began = time.monotonic()

    def advance(amount: float) -> None:
        bar.advance(task, amount)
        if not bar.live.is_started and time.monotonic() - began > _QUIET_SECONDS:
            stack.enter_context(bar)

    with ExitStack() as stack:
        stack.callback(_shown.release)
        yield advance


def _watched() -> bool:
    return sys.stderr.isatty() or "ipykernel" in sys.modules
