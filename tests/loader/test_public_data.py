"""Public data sets load with the counts that their sources state."""

import pandas as pd
import pytest

from supernet import InputError
from supernet.loader import load
from supernet.loader.draft import draft
from tests.loader.support import ids

LASTFM = "hetrec2011-lastfm-2k/"
SANREMO = "twitter-sanremo2016/Sanremo2016_final_Multiplex_Social.zip"
AUCS = {"lunch": 386, "facebook": 248, "coauthor": 42, "leisure": 176, "work": 388, "entities": 61}


@pytest.mark.parametrize(
    ("kind", "file", "options", "rows"),
    [
        ("edges", "blogcatalog3/data/edges.csv", {}, [333_983]),
        ("groups", "blogcatalog3/data/group-edges.csv", {}, [14_476]),
        ("entities", "blogcatalog3/data/groups.csv", {"of": "groups"}, [39]),
        ("entities", "blogcatalog3/data/nodes.csv", {}, [10_312]),
        ("edges", "copenhagen-networks/calls.csv", {}, [3_600]),
        ("edges", "copenhagen-networks/sms.csv", {}, [24_333]),
        ("edges", "copenhagen-networks/fb_friends.csv", {}, [6_429]),
        ("entities", "copenhagen-networks/genders.csv", {}, [787]),
        ("edges", "deezer/RO/RO_edges.csv", {}, [125_826]),
        ("interests", "deezer/RO/RO_genres.json", {}, [252_132]),
        ("groups", "fca-contexts/fcatools/contexts/tealady.cxt", {}, [89, 18, 14]),
        ("multiplex", "fftwyt/fftwyt.mpx", {}, [31_921, 42_327, 614]),
        ("edges", "gephi-csv/quakers/quaker-edges.csv", {}, [162]),
        ("entities", "gephi-csv/quakers/quaker-nodes.csv", {}, [96]),
        ("edges", "gephi-csv/quakers/quakers-network.graphml", {}, [162, 96]),
        ("multiplex", "graphml-grateful-dead/grateful-dead.xml", {}, [7_047, 501, 501, 808]),
        ("edges", LASTFM + "user_friends.dat", {}, [25_434]),
        ("actions", LASTFM + "user_artists.dat", {}, [92_834]),
        ("interests", LASTFM + "user_taggedartists.dat", {}, [186_479]),
        ("action_interests", LASTFM + "user_taggedartists.dat", {}, [186_479]),
        ("entities", LASTFM + "tags.dat", {"of": "interests", "encoding": "latin-1"}, [11_946]),
        ("entities", LASTFM + "artists.dat", {"of": "actions"}, [17_632]),
        ("groups", "ignatov-oabic/2.txt", {}, [9, 4, 4]),
        ("edges", "konect/opsahl-ucsocial", {}, [59_835]),
        ("groups", "konect/opsahl-southernwomen", {}, [89]),
        ("edges", "konect/moreno_vdb", {"signed": True}, [3_005, 57]),
        ("multiplex", "multinet-mpx/aucs.mpx", {}, list(AUCS.values())),
        ("multiplex", "multinet-mpx/florentine.mpx", {}, [20, 15, 15]),
        ("multiplex", "multiplex-lazega/Dataset", {}, [612, 855, 756, 71]),
        ("multiplex", "multiplex-lazega/variant-2571", {}, [892, 575, 1_104]),
        ("multiplex", "pajek-wafa/HighTech.paj", {}, [190, 102, 20, 21]),
        ("multiplex", "pajek-wafa/Padgett.paj", {}, [30, 40, 16]),
        ("multiplex", "pajek-wafa/EIES.paj", {}, [695, 830, 460, 48 + 32]),
        ("groups", "pajek-wafa/CEOs.net", {}, [98, 26, 15]),
        ("edges", "snap-wiki-vote/Wiki-Vote.txt", {}, [103_689]),
        ("multiplex", SANREMO, {}, [212_183, 93_848, 11_446, 56_562]),
        ("edges", SANREMO, {"member": "Sanremo2016_final-activity.txt"}, [466_678]),
    ],
)
def test_rows(shared, kind, file, options, rows):
    accounts = getattr(load, kind)(shared / "data" / file, **options).accounts
    assert sorted(account.read for account in accounts) == sorted(rows)
    assert all(account.read == account.loaded + account.merged for account in accounts)


@pytest.mark.parametrize(
    ("file", "options", "nodes", "edges"),
    [
        (LASTFM + "user_friends.dat", {"undirected": True}, 1_892, 12_717),
        ("snap-wiki-vote/Wiki-Vote.txt", {}, 7_115, 103_689),
        ("deezer/RO/RO_edges.csv", {"undirected": True}, 41_773, 125_826),
    ],
)
def test_ties_of_weight_one(shared, file, options, nodes, edges):
    (layer,) = load.edges(shared / "data" / file, **options).to_layers()
    assert (layer.n_nodes, layer.n_edges, layer.weight) == (nodes, edges, edges)


@pytest.mark.parametrize(("name", "count"), [("aucs", 620), ("bankwiring", 110)])
def test_mpx_gives_the_reference_ties(shared, name, count):
    found = load.multiplex(shared / f"data/multinet-mpx/{name}.mpx").to_layers()
    reference = pd.read_csv(shared / f"reference/{name}.csv")
    assert sum(layer.n_edges for layer in found) == count
    for layer in found:
        for row in reference[reference["layer"] == layer.name].itertuples():
            assert layer.matrix[layer.ids.get_loc(row.source), layer.ids.get_loc(row.target)] == row.weight


def test_lastfm_text(shared):
    with pytest.raises(InputError, match=r"tags\.dat line .*--encoding"):
        load.entities(shared / "data" / LASTFM / "tags.dat", of="interests")
    artists = load.entities(shared / "data" / LASTFM / "artists.dat").attributes()
    assert artists.loc[["1686", "2906"], "name"].tolist() == ['"Weird Al" Yankovic', "Royce da 5'9\""]


def test_contexts_have_a_cell_for_each_cross(shared):
    paths = sorted((shared / "data/fca-contexts").rglob("*.cxt"))
    assert len(paths) == 17
    for path in paths:
        rows = [line for line in path.read_text("utf-8").splitlines() if not line.strip("X.")]
        assert load.groups(path).accounts[0].loaded == "".join(rows).count("X")


def test_matrices_without_row_labels(shared):
    folder = shared / "data/ignatov-oabic"
    latin = load.groups(folder / "alcohol&dairy_translit.txt").to_incidence("groups")
    cyrillic = load.groups(folder / "alcohol&dairy.txt", encoding="cp1251").to_incidence("groups")
    assert latin.matrix.shape == cyrillic.matrix.shape == (10, 10)
    assert latin.matrix.sum(axis=1).tolist() == cyrillic.matrix.sum(axis=1).tolist()


def test_beer(shared):
    beer = load.stackexchange(shared / "data/se-beer/beer.stackexchange.com.7z")
    assert {layer.name: (layer.n_nodes, layer.n_edges, layer.weight) for layer in beer.to_layers()} == {
        "answer": (1110, 1944, 2189),
        "accept": (432, 515, 592),
        "comment": (944, 1989, 2657),
        "favorite": (323, 351, 362),
        "edit": (501, 626, 937),
    }
    read = {account.table: account.read for account in beer.accounts}
    assert (read["entities"], read["comment"], read["groups"], len(ids(beer))) == (6863, 3509, 9367, 6862)
    assert [len(beer.to_incidence(key).columns) for key in ("interests", "groups")] == [153, 59]


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("blogcatalog3", "edges:undirected entities entities:of groups"),
        ("copenhagen-networks", "edges:explicit edges:explicit edges:undirected entities"),
        ("deezer", "edges:undirected interests"),
        ("fca-contexts", "groups"),
        ("fftwyt", "multiplex"),
        ("gephi-csv", "edges:undirected entities"),
        ("graphml-grateful-dead", "multiplex"),
        (LASTFM, "action_interests actions edges:undirected entities:of interests"),
        ("ignatov-oabic", "groups:matrix"),
        ("konect", "edges edges:signed groups"),
        ("multinet-mpx", "multiplex multiplex multiplex"),
        ("multiplex-lazega", "multiplex multiplex"),
        ("pajek-wafa", "groups multiplex multiplex multiplex"),
        ("se-beer", "stackexchange"),
        ("snap-wiki-vote", "edges"),
        ("twitter-sanremo2016", "multiplex:member"),
    ],
)
def test_drafts(shared, folder, expected):
    found = draft(shared / "data" / folder)
    assert " ".join(sorted(":".join([guess.kind, *guess.options]) for guess in found.guesses)) == expected
    assert "SOURCE.md" in found.passed_over
