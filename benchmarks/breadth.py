"""Every command, database and write-back included, on generated sites of awkward shapes at two sizes.

python -m benchmarks.breadth [USERS [SHAPE ...]]

A row gives the time at USERS (1,000) and at ten times as many, and Python's peak memory at the larger size.
"""

import io
import os
import sys
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout

import numpy as np
import pandas as pd

from benchmarks.inputs import heavy_cells
from benchmarks.watching import Usage, scratch_server, watched
from supernet.cli.main import main as supernet
from supernet.study.commands import ANALYSES

Pairs = tuple[np.ndarray, np.ndarray]


def heavy(users: int, columns: int, seed: int) -> Pairs:
    return heavy_cells(users, columns, 8 * users, seed).coords


def hubs(users: int, columns: int, seed: int) -> Pairs:
    """Everyone has one of three hubs, and one other."""
    rng, everyone = np.random.default_rng(seed), np.arange(users)
    return np.tile(everyone, 2), np.append(rng.integers(3, size=users), rng.integers(columns, size=users))


def chain(users: int, columns: int, seed: int) -> Pairs:
    rows = np.repeat(np.arange(users), 2)
    return rows, np.minimum(rows * columns // users + np.tile([1, 1 + seed % 3], users), columns - 1)


def blocks(size: int, each: int) -> Callable[[int, int, int], Pairs]:
    """Blocks of `size` users, who each draw `each` of their own block's columns."""

    def draw(users: int, columns: int, seed: int) -> Pairs:
        rows = np.repeat(np.arange(users), each)
        inside = rows // size * size + np.random.default_rng(seed).integers(size, size=len(rows))
        return rows, inside * columns // users

    return draw


SHAPES = {
    "heavy tails": (heavy, "u{}"),
    "hubs": (hubs, "u{}"),
    "chain": (chain, "u{}"),
    "dense blocks": (blocks(50, 25), "u{}"),
    "small parts": (blocks(4, 3), "u{}"),
    "long ids": (heavy, "members/" * 24 + "{}"),
}
LOADS = ["load edges friend.csv --undirected", "load edges reply.csv", "load interests tags.csv", "load groups in.csv"]
NEEDED = {"path-lengths": "--layers reply", "regress": "--layer reply", "explain": "{0} {1}"}
OTHERS = ["derive reverse --layer reply", "layers", "query ties --param id={0}", "export", "bloom", "drop reply"]


def measure(shape: str, users: int) -> dict[str, Usage]:
    """Run each command in this process, on a database that starts empty."""
    draw, name = SHAPES[shape]
    for seed, (file, columns) in enumerate(
        {"friend": users, "reply": users, "tags": users // 4, "in": users // 5}.items()
    ):
        ends = dict(zip(("source", "target"), draw(users, columns, seed), strict=True))
        pd.DataFrame(ends).map(name.format).to_csv(f"{file}.csv", index=False)
    analyses = [f"{command} {NEEDED.get(command, '')} --write" for command in ANALYSES]
    found = {}
    for line in [*LOADS, "derive hobbies", *analyses, "recommend --of friends --write", *OTHERS]:
        with watched() as found[line], redirect_stdout(io.StringIO()), redirect_stderr(notes := io.StringIO()):
            status = supernet(line.format(name.format(10), name.format(11)).split())
        if status:
            print(f"{shape}, {users:,} users, {line}: {notes.getvalue().splitlines()[-1]}", file=sys.stderr)
    return found


def main(users: int, shapes: list[str]) -> None:
    with scratch_server() as server:
        server.start()
        os.environ["SUPERNET_DB"] = str(server.folder)

        def on_empty(shape: str, size: int) -> dict[str, Usage]:
            emptying = "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS"
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                assert not supernet(["query", emptying, "--write"])
            scratch = server.folder.parent / f"{shape} {size}"
            scratch.mkdir()
            with chdir(scratch):
                return measure(shape, size)

        on_empty("heavy tails", 200)  # compiles the kernels and warms the server
        for shape in shapes:
            small, large = on_empty(shape, users), on_empty(shape, 10 * users)
            print(f"\n| {shape} | {users:,} users | {10 * users:,} | Growth | GiB |\n" + "|---" * 5 + "|")
            for line, usage in large.items():
                before, after, command = small[line].seconds, usage.seconds, line.removesuffix("--write").strip()
                times = f"{before:.1f} s | {after:.1f} s | {after / before:.0f}x"
                print(f"| {command} | {times} | {usage.python / 2**30:.1f} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000, sys.argv[2:] or list(SHAPES))
