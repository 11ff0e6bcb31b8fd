"""Any file gives a dataset that accounts for its rows, or an InputError; and what is written reads back."""

import csv
import io
import re
from collections import Counter
from unittest import mock

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from supernet import InputError
from supernet.loader import codes, load, text
from tests.loader.support import ties

SEEDS = {
    "n.csv": 'title\nsource,target,weight,time,layer\na,"b,c",1.5,2016-02-01,x\nb,a,2,2016-03-01,y\n',
    "m.csv": ";a;b\na;0;0,25\nb;2,5;0\n",
    "n.txt": "# from to\n1 2 3 1455385362\n2 3 1 1455385369\n",
    "e.csv": 'id,name,age,tags\na,Ann,3,"[1]"\nb,Bo,4.5,[]\n',
    "out.n": "% asym signed\n1 2 +1 920588400\n",
    "n_multiplex.edges": "1 1 2 1\n2 2 3 1\n",
    "n.mpx": "#TYPE multiplex\n#LAYERS\nl,DIRECTED\n#ACTOR ATTRIBUTES\nage,INTEGER\n#ACTORS\na,1\n"
    "#EDGE ATTRIBUTES\nl,weight,NUMERIC\n#EDGES\na,b,l,2\n",
    "n.paj": '*Network n\n*Vertices 2\n1 "a"\n2 "b"\n*Arcs :1 "x"\n1: 1 2 3\n*Edgeslist\n1 2\n*Matrix\n0 1\n'
    "1 0\n*Vector v\n*Vertices 2\n1\n2\n",
    "n.net": "*Vertices 3 1\n*Edges\n1 2\n3 1\n",
    "n.dl": "dl n=2 nm=1 format=fullmatrix diagonal present\nlabels embedded\ndata:\na b\na 0 1\nb 2 0\n",
    "e.dl": "dl nr=2 nc=2 format=edgelist2\nrow labels: a b\ndata:\n1 2 3\n",
    "n.cxt": "B\n\n2\n1\n\na\nb\nx\nX\n.\n",
    "n.json": '{"a": ["x", 1], "b": []}',
    "r.json": '{"a": {"x": 1}, "b": {"y": [2]}}',
    "n.jsonl": '{"from": "a", "to": ["b"], "weight": 1, "time": 5}\n{"from": 1, "to": 2.5, "weight": null}\n',
    "n.graphml": '<graphml><key id="k" for="node" attr.name="n" attr.type="int"><default>1</default></key>'
    '<graph edgedefault="directed"><node id="a"><data key="k">2</data></node><edge source="a" target="b"/>'
    "</graph></graphml>",
    "n.gexf": '<gexf><attributes class="node"><attribute id="0" title="n" type="boolean"/></attributes>'
    '<node id="a" label="A"><attvalue for="0" value="true"/></node>'
    '<edge source="a" target="b" weight="2"/></gexf>',
}
PIECES = [*"\n\r\t ,;\"'#%*:=[]{}<>-.é²٣\x00", "", "0", "1", "-1", "99", "1e999", "9" * 30, "NA", "id", "null", "{}"]
OPTIONS = [{}, {"skip_bad_rows": True}, {"header": True}, {"header": False}, {"missing": ["a"]}]
PAIR_OPTIONS = [{}, {}, {"window": "7d"}, {"split": ","}, {"matrix": True}, {"signed": True, "undirected": True}]


@st.composite
def damaged(draw, seed):
    words = re.findall(r'\w+|"\w+"|\W', seed)
    for _ in range(draw(st.integers(0, 4))):
        at = draw(st.integers(0, len(words)))
        words[at : at + draw(st.sampled_from([0, 1, 1, 2, 8]))] = [draw(st.sampled_from(PIECES + words))]
    return "".join(words)


def survives(path, options, pair_options):
    for function, more in (
        (load.edges, pair_options),
        (load.multiplex, {}),
        (load.groups, {key: pair_options[key] for key in pair_options.keys() & {"split", "matrix"}}),
        (load.entities, {}),
        (load.allocations, {}),
    ):
        try:
            found = function(path, **options, **more)
        except InputError:
            continue
        for account in found.accounts:
            assert account.read == account.loaded + account.merged + account.rejected + account.left_out
        rejected = sum(account.rejected for account in found.accounts)
        assert rejected == (0 if found.rejected is None else len(found.rejected))
        assert len({layer.name for layer in found.to_layers()}) == len(found.layers)
        assert all(nodes.frame["id"].is_unique and nodes.frame["id"].notna().all() for nodes in found.nodes)


@pytest.mark.parametrize("name", SEEDS)
@given(data=st.data(), options=st.sampled_from(OPTIONS), pair_options=st.sampled_from(PAIR_OPTIONS))
def test_a_damaged_file_never_crashes(tmp_path_factory, name, data, options, pair_options):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(data.draw(damaged(SEEDS[name])).encode())
    survives(path, options, pair_options)


def test_a_parquet_file_with_damaged_text(tmp_path):
    path = tmp_path / "n.parquet"
    pd.DataFrame({"source": ["Ann Lee"], "target": ["b"]}).to_parquet(path, compression=None)
    path.write_bytes(path.read_bytes().replace(b"Ann", b"An\x8b"))
    with pytest.raises(InputError, match="cannot be read"):
        load.edges(path)


def test_a_column_of_periods_is_text():
    frame = pd.DataFrame({"user": "a", "group": pd.period_range("2016-02", periods=1, freq="M")})
    assert ties(load.groups(frame)) == {("a", "2016-02"): 1}


@pytest.mark.parametrize("data", [pd.DataFrame(), None, "absent.csv", "x" * 5000], ids=lambda data: type(data).__name__)
def test_what_is_no_table(data):
    for function in (load.edges, load.entities, load.stackexchange):
        with pytest.raises(InputError):
            function(data)


ID = st.text("ab0 ,;\t\"'#%=\\\r\né🙂", min_size=1, max_size=5).filter(lambda id: id == id.strip())


@given(
    rows=st.lists(st.tuples(ID, ID, st.integers(0, 99).map(lambda n: n / 4)), min_size=1, max_size=30),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.sampled_from([24, 60, text.BLOCK]),
)
def test_awkward_ids_read_back_across_blocks(tmp_path_factory, rows, separator, quoting, block):
    stream, expected = io.StringIO(), Counter()
    csv.writer(stream, delimiter=separator, quoting=quoting).writerows([("source", "target", "weight"), *rows])
    for source, target, weight in rows:
        expected[source, target] += weight
    path = tmp_path_factory.getbasetemp() / "awkward.csv"
    path.write_bytes(stream.getvalue().encode())
    with mock.patch.object(text, "BLOCK", block), mock.patch.object(codes, "_PENDING", 3):
        assert ties(load.edges(path)) == dict(expected)
