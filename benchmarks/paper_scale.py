"""Generated layers of the paper's largest sizes, through the whole path, with each stage's time and memory.

python -m benchmarks.paper_scale twitter|flickr [SCALE]
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

import supernet as sn
from benchmarks.watching import scratch_server, watched
from supernet.generation.scale import SITES, generate_layers
from supernet.loader import load
from supernet.store.loads import Source

DISK_BYTES_A_TIE = 200


@contextmanager
def stage(name: str) -> Iterator[None]:
    with watched() as usage:
        yield
    print(f"| {name} | {usage.seconds:,.0f} s | {usage.python / 2**30:.1f} | {usage.java / 2**30:.1f} |", flush=True)


def main(like: str, scale: float) -> None:
    with scratch_server() as server:
        folder = server.folder.parent
        needed = DISK_BYTES_A_TIE * scale * sum(ties for _, ties in SITES[like].values())
        if shutil.disk_usage(folder).free < needed:
            sys.exit(f"This needs {needed / 2**30:.0f} GiB of free disk in {folder.parent}.")
        print("| Stage | Time | Python, GiB | Neo4j, GiB |\n|---|---|---|---|")
        with stage("Generate"):
            *files, allocations = generate_layers(folder, like=like, scale=scale)
        with stage("Read and check the files"):
            sources = [Source.read(load.edges, file) for file in files]
        with sn.connect(server.folder) as db:
            with stage("Load into Neo4j"):
                db.load.sources(sources)
            del sources
            with stage("Project"):
                layers = db.layers()
            with stage("Describe"):
                results = [sn.describe(layers)]
            if len(layers) > 1:
                with stage("Correlate, 999 permutations"):
                    results.append(sn.correlate(layers))
            with stage("Rate 100 allocations"):
                results.append(sn.rate(pd.read_parquet(allocations).set_index("id"), layers))
            with stage("Write back"):
                for result in results:
                    db.write(result)
        print("", *layers, *(sentence for result in results for sentence in result.findings()), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]) if sys.argv[2:] else 1)
