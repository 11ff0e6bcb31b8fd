import networkx as nx
import pytest

from supernet import InputError
from supernet.loader import load
from tests.loader.support import cells, ids, layers, ties

ARCS = {("a", "b"): 2, ("b", "c"): 1}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize(
    ("name", "save"), [("g.graphml", nx.write_graphml), ("g.gexf", nx.write_gexf), ("g.net", nx.write_pajek)]
)
def test_what_networkx_writes(tmp_path, kind, name, save):
    graph = kind(nx.les_miserables_graph())
    graph.add_node("Nobody at all")
    save(graph, tmp_path / name)
    found = load.edges(tmp_path / name)
    assert nx.utils.edges_equal(
        sorted(found.to_layers()[0].to_networkx().edges(data="weight")), sorted(graph.edges(data="weight"))
    )
    assert found.layers[0].directed == graph.is_directed()
    assert ids(found) == sorted(graph)


@pytest.mark.parametrize(("name", "save"), [("g.graphml", nx.write_graphml), ("g.gexf", nx.write_gexf)])
def test_attributes_layers_and_two_modes_in_xml(tmp_path, name, save):
    graph = nx.MultiDiGraph()
    graph.add_node("a", age=3, height=1.5, tall=True, code="7", name="Ann")
    graph.add_edge("a", "b", layer="help", weight=2.5)
    graph.add_edge("b", "a", layer="kin", directed=False)
    save(graph, tmp_path / name)
    found = load.multiplex(tmp_path / name)
    assert layers(found) == {"help": (True, {("a", "b"): 2.5}), "kin": (False, {("a", "b"): 1})}
    assert found.attributes().loc["a"].to_dict() == graph.nodes["a"]
    women = nx.davis_southern_women_graph()
    women.graph.clear()
    save(women, tmp_path / name)
    assert load.groups(tmp_path / name).to_incidence("groups").matrix.shape == (18, 14)
    with pytest.raises(InputError, match="two-mode"):
        load.edges(tmp_path / name)


def test_graphml_defaults_and_ties_listed_both_ways(write):
    text = """<graphml><key id="w" for="edge" attr.name="weight" attr.type="int"><default>4</default></key>
    <graph edgedefault="undirected">
    <edge source="a" target="b"/><edge source="b" target="a"/></graph></graphml>"""
    assert ties(load.edges(write(text, "g.graphml"))) == {("a", "b"): 4}


@pytest.mark.parametrize(
    "text",
    [
        "dl n=3 / labels: a b c / data: 0 2 0 0 0 1 / 0 0 0",
        "DL N = 3, DIAGONAL = ABSENT / LABELS: / a / b / c / DATA: / 2 0 / 0 1 / 0 0",
        "dl n=3 labels embedded / data: / c a b / a 0 0 2 / b 1 0 0 / c 0 0 0",
        'dl n=3 format=edgelist1 / labels: / "a","b","c" / data: / 1 2 2 / 2 3',
        "dl n=3 format=el1 / labels embedded: / data: / a b 2 / b c",
        "dl n=3 / labels: a,b,c / format=nodelist1 / data: / 1 2 2 / 2 3 / 3",
        "dl nr=3 nc=3 / row labels: a b c / column labels: a b c / data: / 0 2 0 / 0 0 1 / 0 0 0",
    ],
)
def test_ucinet_forms(write, text):
    assert layers(load.edges(write(text, "n.dl"))) == {"n": (True, ARCS)}


def test_ucinet_halves_levels_and_two_modes(write):
    text = "dl n=3 nm=2 format=lh diagonal absent / labels: a b c / matrix labels: x y / data: 2 0 1 0 5 0"
    assert layers(load.multiplex(write(text, "n.dl"))) == {"x": (False, ARCS), "y": (False, {("a", "c"): 5})}
    text = "dl nr=2 nc=2 / row labels: a b / col labels: x y / data: / 1 0 / 0 3"
    assert ties(load.groups(write(text, "n.dl"))) == {("a", "x"): 1, ("b", "y"): 3}


@pytest.mark.parametrize(
    "body", ["*Arcslist / 1 2 2 / 2 3", "*matrix / 0 2 0 / 0 0 1 / 0 0 0", "% x / *ARCS / 1 2 2 c Red / 2 3 c Blue"]
)
def test_pajek_forms(write, body):
    assert ties(load.edges(write("*Vertices 3 / 1 a / 2 b 0.1 0.2 / 3 c / " + body, "n.net"))) == ARCS


def test_pajek_vertices_that_share_a_label_stay_apart(write):
    found = load.edges(write('*Vertices 2 / 1 "Li" / 2 "Li" / *Edges / 1 2', "n.net"))
    assert ties(found) == {("1", "2"): 1}
    assert list(found.to_layers()[0].names) == ["Li", "Li"]


def test_mpx_weights_quotes_and_multilayer(write):
    text = '#LAYERS / l,DIRECTED,LOOPS / #EDGE ATTRIBUTES / l,weight,NUMERIC / #EDGES / -- note / "a,x",b,l,2.5'
    assert layers(load.multiplex(write(text, "n.mpx"))) == {"l": (True, {("a,x", "b"): 2.5})}
    text = "#TYPE / multilayer / #LAYERS / l,l,DIRECTED / #EDGES / b,l,a,l"
    assert layers(load.multiplex(write(text, "n.mpx"))) == {"l": (True, {("b", "a"): 1})}


def test_snap_and_konect_state_their_direction(write):
    for path in (write("# Undirected graph: x / 2\t1", "x.txt"), write("% sym unweighted / 2 1", "out.x")):
        assert layers(load.edges(path)) == {"x": (False, {("1", "2"): 1})}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("n.net", "*Vertices 2 / *Arcs / 1 3", 'line 3: "3" should be'),
        ("n.net", "*Vertices 2 / *Arcs / 1 2 x", 'line 3: "weight" is "x"'),
        ("n.net", "*Vertices 2 / *Matrix / 0 1 1", "has 3 cells, and needs 4"),
        ("n.dl", "dl n=2 / data: / 0 1 1", "has 3 values"),
        ("n.mpx", "#EDGES / a,b", 'line 2: "layer" is empty'),
        ("n.mpx", "#EDGS / a,b,l", "no section"),
        ("n.cxt", "B /  / 1 / 2 /  / a / x / y / X", "line 9"),
        ("n.graphml", "<graphml> / <graph></graphml>", "line 2: this is not well-formed"),
        ("n.json", '{"a": ["x"], "a": ["y"]}', "twice"),
        ("n.jsonl", '{"from": 1, "to": 2} / {', "line 2 is not JSON"),
        *((f"n.{suffix}", "a,b", "cannot be read") for suffix in ("xlsx", "parquet", "zip", "csv.gz", "csv.xz")),
        ("n.xls", "", "Save it as .xlsx"),
    ],
)
def test_a_damaged_file_names_the_cause(write, name, text, cause):
    with pytest.raises(InputError, match=cause):
        load.edges(write(text, name))


@pytest.mark.parametrize("tags", ["&lt;ale&gt;&lt;ipa&gt;", "|ale|ipa|"])
def test_a_stack_exchange_folder(write, tags):
    dump = {
        "Posts": [
            f'Id="1" PostTypeId="1" AcceptedAnswerId="2" OwnerUserId="7" Title="Hops?" Tags="{tags}"',
            'Id="2" PostTypeId="2" ParentId="1" OwnerUserId="8"',
            'Id="3" PostTypeId="2" ParentId="1"',
        ],
        "Comments": ['PostId="2" UserId="9"', 'PostId="99" UserId="9"'],
        "Votes": ['PostId="1" VoteTypeId="5" UserId="9"', 'PostId="1" VoteTypeId="8" UserId="8"'],
        "PostHistory": ['PostId="1" PostHistoryTypeId="5" UserId="-1"', 'PostId="2" PostHistoryTypeId="2" UserId="8"'],
        "Users": ['Id="-1"', 'Id="7" DisplayName="Asker" Reputation="3" AboutMe="private" Location="here"'],
    }
    for file, rows in dump.items():
        body = "".join(f'<row {row} CreationDate="2016-02-03T10:00:00.123"/>\n' for row in rows)
        folder = write(f"<rows>{body}</rows>", f"site/{file}.xml").parent
    found = load.stackexchange(folder)
    assert {name: list(pairs) for name, (_, pairs) in layers(found).items()} == {
        "answer": [("8", "7")],
        "accept": [("7", "8")],
        "comment": [("9", "8")],
        "favorite": [("9", "7")],
    }
    assert {key: list(cells(frame)) for key, frame in found.relations.items()} == {
        "interests": [("7", "ale"), ("7", "ipa")],
        "actions": [("8", "1")],
        "action-interests": [("1", "ale"), ("1", "ipa")],
    }
    left_out = {account.table: account.left_out for account in found.accounts if account.left_out}
    assert left_out == {"answer": 1, "comment": 1, "edit": 1, "actions": 1, "entities": 1}
    assert found.attributes().to_dict("index") == {"7": {"name": "Asker", "reputation": 3}}
    assert "answer 2016" in layers(load.stackexchange(folder, window="year"))
