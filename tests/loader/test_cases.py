"""Inputs that other tools get wrong."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from supernet import InputError
from supernet.loader import load
from tests.loader.support import ids, layers, noted, ties

VERTICES = '*Vertices 3 / 1 "a" / 2 "b" / 3 "c" / '


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ann #python / bob C# / bob C", {("ann", "#python"): 1, ("bob", "C#"): 1, ("bob", "C"): 1}),
        ("#python,ann / #go,bob", {("#python", "ann"): 1, ("#go", "bob"): 1}),
        ("1700000000000000001,1700000000000000002,0.5", {("1700000000000000001", "1700000000000000002"): 0.5}),
        ("007,7 / 1e5,100000 / 1.0,1", {("007", "7"): 1, ("1e5", "100000"): 1, ("1.0", "1"): 1}),
        ("NA,ZA / null,ZA", {("NA", "ZA"): 1, ("null", "ZA"): 1}),
        ("\ufeffSource, Target\r\na, b\r\n", {("a", "b"): 1}),
        ("a,b,1 / a,b,2 / b,a,4", {("a", "b"): 3, ("b", "a"): 4}),
        (",c,a,b / a,0,0,2 / b,3,0,0 / c,0,0,0", {("a", "b"): 2, ("b", "c"): 3}),
        (";a;b / a;0;0,25 / b;2,5;0", {("a", "b"): 0.25, ("b", "a"): 2.5}),
        ("</script><b>,=1+1 / a`b,it's", {("</script><b>", "=1+1"): 1, ("a`b", "it's"): 1}),
    ],
)
def test_ids_and_weights_are_those_in_the_file(write, text, expected):
    assert ties(load.edges(write(text))) == expected


def test_an_id_is_missing_only_if_declared(write):
    path = write("NA,ZA / null,ZA")
    assert noted(load.edges(path), "--missing")
    assert ties(load.edges(path, missing=["NA"], skip_bad_rows=True)) == {("null", "ZA"): 1}


def test_an_empty_target_names_its_line_and_column(write):
    with pytest.raises(InputError, match=r'ties\.csv line 3: "target" is empty'):
        load.edges(write("source,target,note / a,b, / c,,x"))


def test_undirected_ties_add_up(write):
    assert ties(load.edges(write("a,b,1 / a,b,2 / b,a,4"), undirected=True)) == {("a", "b"): 7}


def test_a_listed_entity_needs_no_tie(write):
    listed = load.entities(write("a / b / c / d / e / f / z", "nodes.csv"))
    (layer,) = load.edges(write("a,b / b,c / a,c / c,d / d,e / e,f / d,f"), undirected=True).to_layers(listed)
    assert (len(ids(listed)), layer.n_nodes) == (7, 6)


@pytest.mark.parametrize("header", ["from,to,layer / ", "actor1,actor2,what / ", ""])
def test_a_multiplex_table_keeps_direction_and_has_no_header_layer(write, header):
    assert layers(load.multiplex(write(header + "a,b,likes / b,a,helps"))) == {
        "likes": (True, {("a", "b"): 1}),
        "helps": (True, {("b", "a"): 1}),
    }


def test_pajek_relations_are_layers(write):
    found = load.multiplex(write(VERTICES + '*Arcs :1 "likes" / 1 2 / *Arcs :2 "helps" / 2 3', "n.net"))
    assert ids(found) == ["a", "b", "c"]
    assert layers(found) == {"likes": (True, {("a", "b"): 1}), "helps": (True, {("b", "c"): 1})}


def test_pajek_arcs_and_edges_are_one_directed_layer(write):
    found = load.edges(write(VERTICES + "*Arcs / 1 2 5 / *Edges / 2 3 2", "n.net"))
    assert layers(found) == {"n": (True, {("a", "b"): 5, ("b", "c"): 2, ("c", "b"): 2})}
    assert (found.accounts[0].read, found.accounts[0].loaded, found.accounts[0].merged) == (2, 2, 0)


def test_ucinet_reports_its_diagonal(write):
    text = "DL / N=3 / FORMAT=FULLMATRIX DIAGONAL PRESENT / LABELS: / a,b,c / DATA: / 7 2 0 / 0 0 3 / 0 0 0"
    found = load.edges(write(text, "n.dl"))
    (layer,) = found.to_layers()
    assert (layer.n_nodes, layer.n_edges, layer.weight, layer.self_ties) == (3, 2, 5, 1)
    assert noted(found, "Self-ties: 1")


def test_formulas_give_their_saved_values(tmp_path):
    book = openpyxl.Workbook()
    for row in (["source", "target", "weight"], ["a", "b", "=1+2"], ["b", "c", "=1+2"]):
        book.active.append(row)
    book.save(tmp_path / "unsaved.xlsx")
    with pytest.raises(InputError, match="formulas in C2, C3 have no saved values"):
        load.edges(tmp_path / "unsaved.xlsx")
    with zipfile.ZipFile(tmp_path / "unsaved.xlsx") as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", b"<v>3</v>").replace(b"<v></v>", b"<v>3</v>"))
    assert ties(load.edges(tmp_path / "saved.xlsx")) == {("a", "b"): 3, ("b", "c"): 3}


def test_a_nan_cell_of_an_incidence_is_refused(write):
    frame = pd.DataFrame({"x": [1, 0], "y": [np.nan, 1]}, index=["u", "v"])
    for data in (frame, write(",x,y / u,1,NaN / v,0,1")):
        with pytest.raises(InputError, match=r"NaN.*u, y"):
            load.interests(data)


def test_a_negative_weight_is_refused_by_its_tie_and_zero_is_reported(write):
    with pytest.raises(InputError, match=r"negative.*c, d, -1"):
        load.edges(write("a,b,1 / c,d,-1"))
    assert noted(load.edges(write("a,b,1 / c,d,0")), "weight 0: 1")


@pytest.mark.parametrize("rows", ["user1,user2 / user2,user3 / user3,user1", "node3,node4 / node1,node2 / node2,node3"])
def test_numbered_ids_are_no_header(write, rows):
    assert len(ties(load.edges(write(rows)))) == 3
    assert ties(load.edges(write("user1,user2 / ann,bob"))) == {("ann", "bob"): 1}


def test_a_table_of_citations_is_data(write):
    write("id,title / a,On things", "papers.csv")
    with pytest.raises(InputError, match=r"citations\.csv, papers\.csv"):
        load.edges(write("a,b", "citations.csv").parent)
