import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from supernet import InputError
from supernet.loader import load
from supernet.model import cells
from supernet.model.dataset import LayerTable
from supernet.model.graph import Graph, Nodes, Ties
from supernet.model.ids import encode
from supernet.report.export import export
from tests.report.samples import AWKWARD

FORMATS = ["csv", "parquet", "graphml", "gexf", "mpx"]
TRICKY = [
    *AWKWARD,
    "#python",
    "--a",
    "NA",
    "null",
    "1e5",
    "1.0",
    "-1",
    "'=x",
    "'",
    "@ann",
    "a,b",
    "a;b",
    "a\tb",
    "a b",
    "source",
    "\ufeffa",
]

texts = st.sampled_from(TRICKY) | st.text("ab1=+-@'\",;#<&\\ é", min_size=1, max_size=4).map(str.strip).filter(bool)
weights = st.sampled_from([0.0, 1.0, 1 / 3, 1e-300, 1.5e300, 1.234, 1000.0])
tie_lists = st.dictionaries(st.tuples(texts, texts), weights, min_size=1, max_size=6)


def table(name, ties, directed=True):
    ties = ties if directed else {tuple(sorted(pair)): weight for pair, weight in ties.items()}
    frame = pd.DataFrame(list(ties), columns=["source", "target"], dtype="str")
    ids, (sources, targets) = encode(frame["source"], frame["target"])
    matrix = cells.merge(sources, targets, np.array(list(ties.values())), (len(ids), len(ids)))
    return LayerTable(name, cells.to_frame(matrix, ids, ids), directed)


def content(layers):
    return {layer.name: (layer.directed, sorted(layer.frame.itertuples(index=False, name=None))) for layer in layers}


def entities(**columns):
    return Graph(nodes=(Nodes("Entity", pd.DataFrame(columns)),))


def loaded(paths):
    """The layers and the entities' attributes, as the loader reads them from an export."""
    dataset = load.multiplex(paths[0])
    return dataset.layers, (load.entities(paths[1]) if paths[1:] else dataset).attributes()


@pytest.mark.parametrize("to", FORMATS)
@given(st.dictionaries(texts, st.tuples(tie_lists, st.booleans()), min_size=1, max_size=3))
@example({"both ways": ({("a", "b"): 1.0, ("b", "a"): 1.0}, True), "=x": ({(a, a): 0.0 for a in TRICKY}, False)})
def test_layers_load_back_unchanged(tmp_path_factory, to, given_layers):
    layers = [table(name, *ties) for name, ties in given_layers.items()]
    paths = export(tmp_path_factory.mktemp("export") / f"out.{to}", Graph(), layers)
    assert content(load.multiplex(paths[0]).layers) == content(layers)


@pytest.mark.parametrize("to", FORMATS)
def test_entities_load_back_with_typed_properties(tmp_path, to):
    ids = sorted(TRICKY)
    gaps = np.arange(len(ids)) % 3 == 0
    columns = {
        "name": pd.Series([text.replace("NA", "N A") for text in ids[::-1]]),
        '=a "b", <c>': pd.Series(["007", "-x"] * len(ids))[: len(ids)].mask(gaps),
        "community": pd.Series(np.arange(len(ids)) - 2**60, dtype="Int64").mask(gaps),
        "score": pd.Series(np.linspace(-1, 1, len(ids))).mask(gaps),
        "whole": pd.Series(np.ones(len(ids))),
        "active": pd.Series(np.arange(len(ids)) % 2 == 0, dtype="boolean").mask(gaps),
    }
    paths = export(tmp_path / f"out.{to}", entities(id=ids, **columns), [table("l", {("007", "7"): 1})], to=to)
    expected = pd.DataFrame({"id": ids, **columns}).set_index("id")
    if to == "mpx":  # which has no booleans
        expected["active"] = expected["active"].astype("str").str.lower()
    pd.testing.assert_frame_equal(loaded(paths)[1], expected, check_like=True, check_exact=True)


@pytest.mark.parametrize(("to", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_networkx_reads_the_same_network(tmp_path, to, read):
    layers = [table("a<b", {("007", "x\n&y"): 2.5}), table("friend", {("007", "x\n&y"): 0, ("7", "7"): 1}, False)]
    graph = entities(id=["007", "alone"], community=pd.array([3, None], dtype="Int64"), city=['"Oslo"', None])
    (path,) = export(tmp_path / f"out.{to}", graph, layers)
    found = read(path)
    assert set(found) == {"007", "7", "x\n&y", "alone"}
    assert found.nodes["007"].items() >= {"community": 3, "city": '"Oslo"'}.items()
    assert sorted((u, v, data["layer"], data["weight"], data["directed"]) for u, v, data in found.edges(data=True)) == [
        ("007", "x\n&y", "a<b", 2.5, True),
        ("007", "x\n&y", "friend", 0, False),
        ("7", "7", "friend", 1, False),
    ]


@pytest.mark.parametrize("to", ["csv", "parquet"])
def test_a_folder_holds_every_label_and_relationship(tmp_path, to):
    pair = pd.DataFrame({"source": ["a", "a"], "target": ["=b", "=b"], "score": [0.5, -1.0]})
    groups = pd.DataFrame({"source": ["a"], "target": ["=b"], "weight": [2.0]})
    graph = Graph(
        nodes=(Nodes("Community", pd.DataFrame({"id": ["c/1", "c/2"], "tags": [["x", "y,z"], None]})),),
        ties=(
            Ties("MEMBER_OF", "Entity", "Group", groups),
            Ties("RECOMMENDED", "Entity", "Entity", pair),
            Ties("RECOMMENDED", "Entity", "Group", pair.head(0)),
        ),
    )
    paths = export(tmp_path, graph, [], to=to)
    assert [path.relative_to(tmp_path).with_suffix("").as_posix() for path in paths] == [
        "edges",
        "nodes/Community",
        "relationships/MEMBER_OF",
        "relationships/Entity-RECOMMENDED-Entity",
        "relationships/Entity-RECOMMENDED-Group",
    ]
    read = getattr(pd, f"read_{to}")
    tags = read(paths[1])["tags"][0]
    assert list(json.loads(tags) if to == "csv" else tags) == ["x", "y,z"]
    assert read(paths[3])["score"].tolist() == [0.5, -1.0]
    assert load.groups(paths[2]).relations["groups"].to_numpy().tolist() == [["a", "=b", 2.0]]


@pytest.mark.parametrize("to", FORMATS)
def test_ties_continue_across_batches(tmp_path, monkeypatch, to):
    for module in "content", "folder", "markup", "mpx":
        monkeypatch.setattr(f"supernet.report.formats.{module}.BATCH", 4)
    layers = [table(name, {(f"u{n}", f"u{n + 1}"): n for n in range(9)}) for name in "ab"]
    ids = [f"u{n}" for n in range(10)]
    found, attributes = loaded(export(tmp_path / f"out.{to}", entities(id=ids, n=range(10)), layers, to=to))
    assert content(found) == content(layers)
    assert attributes["n"].to_dict() == dict(zip(ids, range(10), strict=True))


@pytest.mark.parametrize(
    ("to", "columns", "layer", "message"),
    [
        ("graphml", {"id": ["a\x01"]}, "l", r"The id 'a\\x01' has a control character"),
        ("gexf", {"id": ["a"]}, "l\x1b", r"The layer name 'l\\x1b'"),
        ("gexf", {"id": ["a"], "tags": [["x"]]}, "l", r'"tags" holds lists'),
        ("mpx", {"id": ["a"], "bio": ["x\ny"]}, "l", r'"bio", the value .* has a line break'),
        ("mpx", {"id": ["a"], "country": ["NA"]}, "l", r'"country" holds "NA"'),
        ("parquet", {"id": ["a", "b"], "age": [3, "old"]}, "l", r'"age" holds values of several types'),
        ("gml", {"id": ["a"]}, "l", r'"gml" is not a format'),
    ],
)
def test_what_a_format_cannot_hold_is_refused_and_nothing_is_written(tmp_path, to, columns, layer, message):
    with pytest.raises(InputError, match=message):
        export(tmp_path / f"out.{to}", entities(**columns), [table(layer, {("a", "b"): 1})])
    assert not list(tmp_path.iterdir())


def test_a_property_can_be_left_out(tmp_path):
    graph = entities(id=["a"], tags=[["x"]], age=[3])
    (path,) = export(tmp_path / "out.graphml", graph, [], without=["tags"])
    assert nx.read_graphml(path).nodes["a"] == {"age": 3}
    with pytest.raises(InputError, match='Did you mean "tags"'):
        export(path, graph, [], without=["tag"])
