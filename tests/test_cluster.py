"""Analyses on a real Dask scheduler with two worker processes."""

import os
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import supernet as sn
from benchmarks.inputs import heavy_incidence, heavy_layer


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as found, Client(found, set_as_default=False) as client:
        yield client


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def assert_same(here, there):
    assert here.tables().keys() == there.tables().keys()
    for name, table in here.tables().items():
        pd.testing.assert_frame_equal(table, there.tables()[name], check_exact=True)


LAYERS = [heavy_layer(3_000, 30_000, seed) for seed in (1, 2)]
TAGS = heavy_incidence(3_000, 400, 30_000, 3)
LABELS = pd.DataFrame(np.random.default_rng(0).integers(9, size=(3_000, 600)), index=map(str, range(3_000)))
WORK = {
    "permutations": lambda: sn.correlate(LAYERS, n_resamples=4_999),
    "regression": lambda: sn.regress(LAYERS[0], LAYERS[1:]),
    "null models": lambda: sn.significance(LAYERS[0], measures=["reciprocity"], n_resamples=19),
    "sweep": lambda: sn.candidates(LAYERS, TAGS, sweep=8, methods=["kmeans", "bisection"]),
    "rating": lambda: sn.rate(LABELS.rename(columns=str), LAYERS, measures=["modularity", "segregation"]),
    "path sources": lambda: sn.path_lengths(LAYERS[0], exact=True),
    "similarity": lambda: sn.similar(TAGS, LAYERS[0]),
}


@pytest.mark.parametrize("work", WORK)
def test_a_cluster_gives_the_local_result(cluster, work):
    before = sum(tasks_done(cluster).values())
    with sn.workers(cluster.scheduler.address):
        there = WORK[work]()
    assert sum(tasks_done(cluster).values()) > before
    assert_same(WORK[work](), there)


def test_a_worker_that_is_killed_midway_changes_nothing(cluster):
    def work():
        return sn.correlate(LAYERS, n_resamples=29_999)

    def kill():
        while tasks_done(cluster)[victim] < before + 2:
            time.sleep(0.01)
        os.kill(pid, signal.SIGKILL)
        killed.set()

    victim, pid = min(cluster.run(os.getpid).items())
    before, killed = tasks_done(cluster)[victim], threading.Event()
    threading.Thread(target=kill, daemon=True).start()
    with sn.workers(cluster.scheduler.address):
        there = work()
        assert killed.is_set()
    here = work()
    assert_same(here, there)
