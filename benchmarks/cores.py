"""What a second core gains, on work of a few seconds.

python -m benchmarks.cores
"""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd

import supernet as sn
from benchmarks.inputs import heavy_incidence, heavy_layer


def work() -> dict[str, Callable[[], sn.Result]]:
    layers = [heavy_layer(60_000, 600_000, seed) for seed in (1, 2, 3)]
    dense, tags = heavy_layer(20_000, 4_000_000, 4), heavy_incidence(100_000, 20_000, 2_000_000, 5)
    labels = pd.DataFrame(np.random.default_rng(0).integers(20, size=(20_000, 1_000), dtype=np.int8))
    allocations = sn.rate(labels.rename(columns=str), layers[0], measures=["coverage"]).allocations
    return {
        "QAP": lambda: sn.correlate(layers[:2], n_resamples=1_999),
        "MRQAP": lambda: sn.regress(layers[0], layers[1:], n_resamples=299),
        "Path lengths": lambda: sn.path_lengths(layers[0], exact=True),
        "Null models": lambda: sn.significance(layers[0], measures=["reciprocity"], n_resamples=10),
        "Modularity": lambda: sn.rate(allocations, dense, measures=["modularity"]),
        "Top-10 cosine": lambda: sn.similar(tags),
        "Biclusters": lambda: sn.biclusters(tags),
    }


def fastest(call: Callable[[], sn.Result], threads: int) -> tuple[float, pd.DataFrame]:
    times = []
    for _ in range(2):
        with sn.workers(threads):
            began = time.perf_counter()
            table = call().table
            times.append(time.perf_counter() - began)
    return min(times), table


def main() -> None:
    print("| Work | One core | Gain from a second |\n|---|---|---|")
    for name, call in work().items():
        (one, alone), (two, shared) = fastest(call, 1), fastest(call, 2)
        pd.testing.assert_frame_equal(alone, shared, check_exact=True)
        print(f"| {name} | {one:.1f} s | {one / two:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
