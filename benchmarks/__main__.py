"""Run each row beside its peer, in a process of its own, and print the table.

python -m benchmarks [ROW ...]
"""

import importlib
import multiprocessing
import pkgutil
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import supernet as sn
from benchmarks.race import AFTERWARDS, ROWS, PeerAbsentError, Race, Row, Timed
from supernet.model.errors import unknown

COLUMNS = [
    "Work",
    "Peer",
    "Peer's time",
    "supernet",
    "Ratio (range)",
    "Target",
    "All cores",
    "First call",
    "Peak memory",
]


def timed(race: Race, side: Callable[[], Any]) -> Timed:
    race.reset()
    began = time.perf_counter()
    answer = side()
    return answer if isinstance(answer, Timed) else Timed(answer, time.perf_counter() - began)


def measure(name: str) -> list[str]:
    register_rows()
    with AFTERWARDS:
        return run_row(ROWS[name])


def run_row(row: Row) -> list[str]:
    """One thread against one thread, in turns, then supernet on all cores."""
    try:
        race = row.prepare()
        with sn.workers(1), threadpool_limits(1):
            first = timed(race, race.ours)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            ours, peers = [], []
            for _ in range(row.repeats):
                peer = timed(race, race.peer)
                race.agree(first.answer, peer.answer)
                peers.append(peer.seconds * race.peer_scale)
                ours.append(timed(race, race.ours).seconds)
    except (PeerAbsentError, ModuleNotFoundError) as absent:
        return [row.work, row.peer, f"absent: {absent}", *[""] * (len(COLUMNS) - 3)]
    one = statistics.median(ours)
    everywhere = statistics.median(timed(race, race.ours).seconds for _ in range(row.repeats))
    ratios = [theirs / mine for theirs, mine in zip(peers, ours, strict=True)]
    ratio = statistics.median(ratios)
    return [
        row.work,
        row.peer,
        f"{statistics.median(peers):.3g} s",
        f"{one:.3g} s",
        f"{ratio:,.1f}x ({min(ratios):,.1f} to {max(ratios):,.1f})",
        f"{row.target:,g}x" + ("" if ratio >= row.target else ", missed"),
        f"{everywhere:.3g} s ({one / everywhere:.2f}x)",
        f"{first.seconds:.3g} s",
        f"{peak:,.0f} MiB",
    ]


def register_rows() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent / "rows")]):
        importlib.import_module(f"benchmarks.rows.{module.name}")


def main(names: list[str]) -> None:
    register_rows()
    for name in names:
        if name not in ROWS:
            sys.exit(str(unknown("row", name, ROWS)))
    print("| " + " | ".join(COLUMNS) + " |\n" + "|---" * len(COLUMNS) + "|")
    for name in names or ROWS:
        with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as process:
            print("| " + " | ".join(process.submit(measure, name).result()) + " |", flush=True)


if __name__ == "__main__":
    from benchmarks import __main__ as importable  # a spawned process finds `measure` by this name

    importable.main(sys.argv[1:])
