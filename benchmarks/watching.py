"""A scratch server, and the time and memory of a stage of work."""

import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from supernet.store.server import LocalServer


@dataclass
class Usage:
    """Seconds, and the highest resident bytes of this process and of the Java processes that it started."""

    seconds: float = 0
    python: int = 0
    java: int = 0


@contextmanager
def watched() -> Iterator[Usage]:
    usage, done, own = Usage(), threading.Event(), psutil.Process()

    def sample() -> None:
        while True:
            usage.python = max(usage.python, own.memory_info().rss)
            with suppress(psutil.Error):
                java = [child.memory_info().rss for child in own.children() if child.name() == "java"]
                usage.java = max(usage.java, sum(java))
            if done.wait(0.1):
                return

    sampler = threading.Thread(target=sample)
    sampler.start()
    began = time.perf_counter()
    try:
        yield usage
    finally:
        usage.seconds = time.perf_counter() - began
        done.set()
        sampler.join()


@contextmanager
def scratch_server() -> Iterator[LocalServer]:
    """A server in a temporary folder, which its neighbours may share. Both are gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="supernet-bench-") as folder:
        server = LocalServer(Path(folder) / "db")
        try:
            yield server
        finally:
            server.stop()
