import numpy as np
import pandas as pd
import pytest

from supernet import InputError
from supernet.generation import scale
from supernet.generation.scale import generate_layers


def read(folder, **options):
    return {path.stem: pd.read_parquet(path) for path in generate_layers(folder, **options)}


@pytest.mark.parametrize(
    ("like", "factor", "sizes"),
    [
        ("twitter", 0.004, {"follow": (6_000, 290_400), "retweet": (3_200, 9_200)}),
        ("twitter", 0.001, {"follow": (1_500, 72_600), "retweet": (800, 2_300)}),
        ("flickr", 0.001, {"contact": (5_500, 119_000)}),
    ],
)
def test_sizes_are_exact_over_several_chunks(tmp_path, monkeypatch, like, factor, sizes):
    monkeypatch.setattr(scale, "_CHUNK_TIES", 30_000)
    monkeypatch.setattr(scale, "_CHUNK_USERS", 1_000)
    site = read(tmp_path, like=like, scale=factor)
    for name, expected in sizes.items():
        pairs = site[name][["source", "target"]]
        assert (len(np.unique(pairs)), len(pairs)) == expected
        assert not pairs.duplicated().any()
        assert (pairs["source"] != pairs["target"]).all()
        assert set(pairs["source"]) <= set(site["allocations"]["id"])
    assert site["allocations"].set_index("id").shape == (max(sizes.values())[0], 100)


def test_layers_have_hubs_and_communities_and_echo_each_other(tmp_path):
    site = read(tmp_path, scale=0.005)
    follow, allocations = site["follow"], site["allocations"].set_index("id")
    for end in ("source", "target"):
        degrees = follow[end].value_counts()
        assert degrees.max() > 30 * degrees.median()
    assert 0.5 < len(site["retweet"].merge(follow, on=["source", "target"])) / len(site["retweet"]) < 0.9
    inside = [
        (follow["source"].map(allocations[name]) == follow["target"].map(allocations[name])).mean()
        for name in ("planted", "blurred_50", "blurred_95")
    ]
    assert inside[0] > 0.5 > inside[1] > 0.1 > inside[2]


def test_the_seed_decides_the_bytes(tmp_path):
    first, again, other = (
        [path.read_bytes() for path in generate_layers(tmp_path / str(run), scale=0.001, rng=rng)]
        for run, rng in enumerate([3, 3, 4])
    )
    assert first == again != other


def test_a_scale_that_leaves_too_few_users_is_refused(tmp_path):
    with pytest.raises(InputError, match="15 users"):
        generate_layers(tmp_path, scale=1e-5)
