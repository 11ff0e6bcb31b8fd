"""Recall@10 of every method on real data, with a fifth of it hidden.

python -m benchmarks.hidden_recommendations [SPLITS]

The data sets are in the folder `data` of SUPERNET_SHARED, which is ../shared by default.
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import supernet as sn
from supernet.loader import load


def lastfm(data: Path) -> tuple[sn.Incidence, sn.Layer, sn.Incidence]:
    """Artists with their play counts, friends and tags."""
    folder = data / "hetrec2011-lastfm-2k"
    artists = load.actions(folder / "user_artists.dat").to_incidence("actions")
    tags = load.interests(folder / "user_taggedartists.dat", source="userID", target="tagID")
    return artists, _friends(folder / "user_friends.dat"), tags.to_incidence("interests")


def tests(data: Path) -> Iterator[tuple[str, Callable[..., sn.Result]]]:
    artists, friends, tags = lastfm(data)
    yield "Last.fm artists", partial(sn.evaluate_items, artists, friends, tags)
    yield "Last.fm friends, with tags", partial(sn.evaluate_friends, friends, tags)
    yield (
        "Last.fm friends, with artists too",
        partial(sn.evaluate_friends, friends, tags, sn.Supernetwork(actions=artists)),
    )

    genres = load.interests(data / "deezer/RO/RO_genres.json").to_incidence("interests")
    friends = _friends(data / "deezer/RO/RO_edges.csv")
    yield "Deezer genres", partial(sn.evaluate_items, genres, friends)
    yield "Deezer friends", partial(sn.evaluate_friends, friends, genres)

    groups = load.groups(data / "blogcatalog3/data/group-edges.csv").to_incidence("groups")
    friends = _friends(data / "blogcatalog3/data/edges.csv")
    yield "BlogCatalog groups", partial(sn.evaluate_items, groups, friends)
    yield "BlogCatalog friends", partial(sn.evaluate_friends, friends, groups)

    yield ("Copenhagen friends", partial(sn.evaluate_friends, _friends(data / "copenhagen-networks/fb_friends.csv")))
    (votes,) = load.edges(data / "snap-wiki-vote/Wiki-Vote.txt", layer="vote").to_layers()
    yield "Wikipedia votes", partial(sn.evaluate_friends, votes)


def _friends(path: Path) -> sn.Layer:
    return load.edges(path, layer="friend", undirected=True).to_layers()[0]


def main(splits: int) -> None:
    data = Path(os.environ.get("SUPERNET_SHARED", "../shared")) / "data"
    for number, (name, evaluate) in enumerate(tests(data)):
        recalls = pd.DataFrame(evaluate(rng=split).table.set_index("method")["recall"] for split in range(splits))
        if not number:
            print(f"| Data | {' | '.join(recalls.columns)} | blend / best other (range) |")
            print("|---" * (len(recalls.columns) + 2) + "|")
        ratios = recalls["blend"] / recalls.drop(columns="blend").max(axis=1)
        means = " | ".join(f"{mean:.3f}" for mean in recalls.mean())
        print(f"| {name} | {means} | {ratios.mean():.2f} ({ratios.min():.2f} to {ratios.max():.2f}) |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
