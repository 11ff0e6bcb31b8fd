import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

from supernet import InputError
from supernet.generation.site import generate_site


def read(folder, **options):
    return {path.stem: pd.read_csv(path) for path in generate_site(folder, **options)}


def recovery(site, *layers):
    ties = pd.concat([site[name][["source", "target"]] for name in layers])
    found = nx.community.louvain_communities(nx.from_pandas_edgelist(ties), seed=0)
    label = {user: number for number, members in enumerate(found) for user in members}
    planted = site["entities"].set_index("id")["planted"]
    return normalized_mutual_info_score(planted[list(label)], list(label.values()))


@pytest.mark.parametrize(("users", "rng"), [(600, 0), (600, 1), (2000, 0)])
def test_real_layers_hold_the_planted_communities_and_noise_does_not(tmp_path, users, rng):
    site = read(tmp_path, users=users, rng=rng)
    assert len(site["entities"]) == users
    assert recovery(site, "friend", "reply", "like") > 0.9
    assert recovery(site, "noise") < 0.1
    assert normalized_mutual_info_score(site["entities"]["planted"], site["entities"]["city"]) < 0.03


def test_layers_overlap_and_have_hubs(tmp_path):
    site = read(tmp_path)
    pairs = {
        name: set(map(frozenset, site[name][["source", "target"]].to_numpy())) for name in ("friend", "reply", "noise")
    }
    assert 0.3 < len(pairs["reply"] & pairs["friend"]) / len(pairs["reply"]) < 0.8
    assert len(pairs["noise"] & pairs["friend"]) / len(pairs["noise"]) < 0.05
    degrees = site["friend"].stack().value_counts()
    assert degrees.max() > 5 * np.median(degrees)


@pytest.mark.parametrize("users", [48, 601])
def test_files_are_clean_and_refer_to_each_other(tmp_path, users):
    site = read(tmp_path, users=users)
    ids = set(site.pop("entities")["id"])
    for table in site.values():
        assert not table.duplicated(["source", "target"]).any()
        assert (table["source"] != table["target"]).all()
    assert all(set(site[name]["source"]) <= ids for name in ("friend", "interests", "actions", "groups"))
    assert set(site["actions"]["target"]) == set(site["action_interests"]["source"])
    assert set(site["interests"]["target"]) <= set(site["hobbies"]["source"])
    assert pd.to_datetime(site["reply"]["time"], format="ISO8601").dt.month.nunique() == 6


def test_the_seed_decides_the_bytes(tmp_path):
    first, again, other = (
        [path.read_bytes() for path in generate_site(tmp_path / str(run), rng=rng)] for run, rng in enumerate([3, 3, 4])
    )
    assert first == again != other


def test_too_few_users_are_refused(tmp_path):
    with pytest.raises(InputError, match="48 or more"):
        generate_site(tmp_path, users=10)
