"""Default `communities` against two baselines, on evidence that none of them saw.

python -m benchmarks.hidden_communities [TEST ...]

The data is read from SUPERNET_SHARED (default ../shared). Each score is modularity on hidden ties, averaged
over layers and seeds. The tag-only baseline is the allocation of a sweep that fits the visible ties best.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import py7zr

import supernet as sn
from supernet.analytics.communities.leiden import leiden, pairs_of
from supernet.loader import load
from supernet.model.errors import unknown
from supernet.model.ids import union

DATA = Path(os.environ.get("SUPERNET_SHARED", "../shared")) / "data"
SEEDS = 5
SWEEP = 100
Split = tuple[list[sn.Layer], list[sn.Layer], sn.Incidence | None]


def hide_pairs(layers: list[sn.Layer], profiles: sn.Incidence | None, share: float, seed: int) -> Split:
    """Hide a share of the pairs from all layers, which are undirected."""
    ties = pd.concat(layer.to_pandas().assign(layer=layer.name) for layer in layers)
    pair = ties.groupby(["source", "target"]).ngroup().to_numpy()
    hidden = (np.random.default_rng(seed).random(pair.max() + 1) < share)[pair]
    return layers_of(ties[~hidden], False), layers_of(ties[hidden], False), profiles


def layers_of(ties: pd.DataFrame, directed: bool) -> list[sn.Layer]:
    return [sn.Layer.from_pandas(rows, name=name, directed=directed) for name, rows in ties.groupby("layer")]


def site(ties: str, cells: pd.DataFrame, **options: object) -> tuple[list[sn.Layer], sn.Incidence]:
    friends = pd.read_csv(DATA / ties, names=["source", "target"], **options)
    return [sn.Layer.from_pandas(friends, directed=False)], sn.Incidence.from_pandas(cells)


@cache
def lastfm() -> tuple[list[sn.Layer], sn.Incidence]:
    names = ["source", "target", "weight"]
    artists = pd.read_csv(DATA / "hetrec2011-lastfm-2k/user_artists.dat", sep="\t", header=0, names=names)
    return site("hetrec2011-lastfm-2k/user_friends.dat", artists, sep="\t", header=0)


@cache
def deezer() -> tuple[list[sn.Layer], sn.Incidence]:
    genres = pd.Series(json.loads((DATA / "deezer/RO/RO_genres.json").read_text())).explode()
    return site("deezer/RO/RO_edges.csv", genres.rename_axis("source").reset_index(name="target"), header=0)


@cache
def blogcatalog() -> tuple[list[sn.Layer], sn.Incidence]:
    groups = pd.read_csv(DATA / "blogcatalog3/data/group-edges.csv", names=["source", "target"])
    return site("blogcatalog3/data/edges.csv", groups)


@cache
def beer() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each event as a tie, and each tag of a question as a cell of its asker, both with their thread."""
    with tempfile.TemporaryDirectory() as folder:
        with py7zr.SevenZipFile(DATA / "se-beer/beer.stackexchange.com.7z") as archive:
            archive.extractall(folder)
        posts, comments, votes, history = (
            pd.read_xml(Path(folder, f"{name}.xml"), parser="etree", dtype=str)
            for name in ("Posts", "Comments", "Votes", "PostHistory")
        )
    posts = posts.set_index("Id", drop=False)
    thread, questions = posts.ParentId.fillna(posts.Id), posts[posts.PostTypeId == "1"]
    events = {
        "answer": posts.loc[posts.PostTypeId == "2", ["OwnerUserId", "ParentId"]],
        "accept": questions[["OwnerUserId", "AcceptedAnswerId"]],
        "comment": comments[["UserId", "PostId"]],
        "favorite": votes.loc[votes.VoteTypeId == "5", ["UserId", "PostId"]],
        "edit": history.loc[history.PostHistoryTypeId.isin(["4", "5", "6"]), ["UserId", "PostId"]],
    }
    ties = pd.concat(rows.set_axis(["source", "post"], axis=1).assign(layer=name) for name, rows in events.items())
    ties = ties.assign(target=ties.post.map(posts.OwnerUserId), thread=ties.post.map(thread)).dropna()
    tags = pd.DataFrame(
        {"source": questions.OwnerUserId, "target": questions.Tags.str.findall("<(.+?)>"), "thread": questions.Id}
    )
    return ties[(ties.source != "-1") & (ties.target != "-1")], tags.explode("target").dropna()


def hide_threads(seed: int) -> Split:
    ties, tags = beer()
    threads = np.unique(pd.concat([ties.thread, tags.thread]))
    hidden = threads[np.random.default_rng(seed).random(len(threads)) < 0.2]
    gone, profiles = ties.thread.isin(hidden), sn.Incidence.from_pandas(tags[~tags.thread.isin(hidden)])
    return layers_of(ties[~gone], True), layers_of(ties[gone], True), profiles


TESTS: dict[str, Callable[[int], Split]] = {
    "lastfm-20": lambda seed: hide_pairs(*lastfm(), 0.2, seed),
    "lastfm-80": lambda seed: hide_pairs(*lastfm(), 0.8, seed),
    "beer": hide_threads,
    "aucs": lambda seed: hide_pairs(load.multiplex(DATA / "multinet-mpx/aucs.mpx").to_layers(), None, 0.2, seed),
    "deezer": lambda seed: hide_pairs(*deezer(), 0.2, seed),
    "blogcatalog": lambda seed: hide_pairs(*blogcatalog(), 0.2, seed),
}
MAIN = ["lastfm-20", "lastfm-80", "beer"]


def scores(test: str, seed: int) -> dict[str, float]:
    visible, hidden, profiles = TESTS[test](seed)
    began = time.process_time()
    found = {"guided": sn.communities(visible, profiles, rng=seed)}
    seconds = time.process_time() - began
    ids = union(layer.ids for layer in visible)
    summed = sum(layer.on(ids) * (1 if layer.directed else 0.5) for layer in visible)
    found["plain"] = pd.Series(leiden(*pairs_of(summed), 1.0, np.random.default_rng(seed)), index=ids)
    if profiles is not None:
        swept = sn.rate(sn.candidates(interests=profiles, sweep=SWEEP, rng=seed), visible, measures=["modularity"])
        found["tags"] = swept.allocations.select(swept.summary.index[:1])
    rated = sn.rate(found, hidden, measures=["modularity"]).table
    return {"tags": np.nan, **rated.groupby("allocation").modularity.mean(), "seconds": seconds}


def main(tests: list[str]) -> None:
    for test in tests:
        if test not in TESTS:
            sys.exit(str(unknown("test", test, TESTS)))
    print("| Test | Guided (standard error) | Tags only | Plain Leiden | Ratio | CPU time |\n" + "|---" * 6 + "|")
    ratios = []
    for test in tests:
        runs = pd.DataFrame([scores(test, seed) for seed in range(SEEDS)])
        mean = runs.mean()
        ratios.append(mean.guided / mean[["tags", "plain"]].max())
        print(
            f"| {test} | {mean.guided:.3f} ({runs.guided.sem():.3f}) | {mean.tags:.3f} | {mean.plain:.3f} "
            f"| {ratios[-1]:.2f}x | {mean.seconds:.1f} s |",
            flush=True,
        )
    print(f"\nMean ratio: {np.mean(ratios):.3f}x")


if __name__ == "__main__":
    main(sys.argv[1:] or MAIN)
