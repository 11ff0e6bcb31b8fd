import bz2
import gzip
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest

from supernet import InputError
from supernet.loader import load
from supernet.loader.spellings import lookalikes
from supernet.model.dataset import Account
from tests.loader.support import ids, layers, noted, ties

CLEAN = "source,target,weight / ann,bob,1.5 / bob,cy,2 / cy,ann,1250.25"
TIES = {("ann", "bob"): 1.5, ("bob", "cy"): 2, ("cy", "ann"): 1250.25}
FRAME = pd.DataFrame([(*pair, weight) for pair, weight in TIES.items()], columns=["source", "target", "weight"])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(",", mark) for mark in ("\t", ";", "|", " ", "   ", ", ")),
        CLEAN.replace(" / ", "\r"),
        CLEAN.replace(" / ", ",\n") + ",",
        CLEAN.replace(" / ", ",,\r\n,,,\r\n\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=; / ann;bob;1,5 / bob;cy;2 / cy;ann;1.250,25",
        'FROM,To,Weight / ann,bob,"1,5" / bob,cy,2 / cy,ann,"1 250,25"',
        'source,target,weight / ann,bob,1.5 / bob,cy,2 / cy,ann,"1,250.25"',
        "Our survey,, / Exported on Monday, by Ann /  / " + CLEAN,
        "People,,Values / " + CLEAN,
        "# exported / # " + CLEAN.replace(" / cy", " / # a remark / cy"),
        "#" + CLEAN,
        "ann bob 1,5 / bob cy 2 / cy ann 1250,25",
        CLEAN.replace(" / cy", " / source,target,weight / cy"),
        "weight,to,id,from / 1.5,bob,1,ann / 2,cy,2,bob / 1250.25,ann,3,cy",
        '"","from","to","count" / "1","ann","bob",1.5 / "2","bob","cy",2 / "3","cy","ann",1250.25',
        '"from" "to" "weight" / "1" "ann" "bob" 1.5 / "2" "bob" "cy" 2 / "3" "cy" "ann" 1250.25',
        "ann bob cy / ann NA 1.5 0 / bob 0 NA 2 / cy 1250.25 0.0E+00 NA",
        "name,ann,bob,cy / ann,,1.5, / bob,,,2 / cy,1250.25,,",
    ],
)
def test_files_as_people_save_them(write, text):
    assert ties(load.edges(write(text))) == TIES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no rows"),
        ("source,target, / a,b, / a,c,x", "line 3: it has 3 cells"),
        ("source,target", "has no rows"),
        ("source,target,weight / a,b,0,5", "line 2: it has 4 cells"),
        ("source;target;weight / a;b;1.234", r'"1\.234", which is ambiguous.*--decimal'),
        ('source,target,weight / a,b,"1,234"', "ambiguous"),
        ("source;target;weight / a;b;0,5 / a;c;2,5 / a;d;1.5", "line 4.*decimal comma"),
        ("source,target,weight / a,b,inf", "not a finite number"),
        ('source,target / "a,b / c,d', "line 2: it opens a quote"),
        ("source,target,Source / a,b,c", "columns 1 and 3"),
        ("id,user,other / 1,a,b", "which columns"),
        (",a,b / a,0,1 / B,1,0", 'only one side has "B", "b"'),
        (",a,b,a / a,0,1,1 / b,1,0,1", 'column "a" more than once'),
        ("a,b;c / d,e;f", "--separator"),
        ("a,b,1e308 / a,b,1e308", "more than a float holds"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(write, text, cause):
    with pytest.raises(InputError, match=cause):
        load.edges(write(text))


def test_every_bad_row_is_reported_or_set_aside(write):
    path = write('source,target,weight / a,b,1 /  / "c\nd",e,x / ,b,1 / a,b,2 / a,c,1,1')
    with pytest.raises(InputError, match=r'(?s)line 4: "weight" is "x".*line 6: "source".*line 8.*--skip-bad'):
        load.edges(path)
    found = load.edges(path, skip_bad_rows=True)
    assert found.accounts == (Account("ties", read=5, loaded=1, merged=1, rejected=3),)
    assert found.rejected[["line", "column", "value"]].to_numpy().tolist() == [
        [4, "weight", "x"],
        [6, "source", ""],
        [8, "", ""],
    ]


def test_an_encoding_is_stated_and_never_guessed(write):
    for encoding, where in (("cp1252", "line 2 is"), ("utf-16", "csv is")):
        path = write("a,b\nJosé,b\n".encode(encoding))
        with pytest.raises(InputError, match=f"{where} not UTF-8.*--encoding"):
            load.edges(path)
        assert ("José", "b") in ties(load.edges(path, encoding=encoding))
    with pytest.raises(InputError, match="no encoding"):
        load.edges(path, encoding="klingon")


def test_columns_by_name_or_position(write):
    path = write("n,who,whom,how much / 1,a,b,3")
    for columns in (("WHO", "whom", "how_much"), (2, "3", 4)):
        options = dict(zip(("source", "target", "weight"), columns, strict=True))
        assert ties(load.edges(path, **options)) == {("a", "b"): 3}
    with pytest.raises(InputError, match='Did you mean "whom"'):
        load.edges(path, source="who", target="whomm")


@pytest.mark.parametrize(
    ("function", "text", "expected"),
    [
        (load.edges, "replier,author / a,b", {("a", "b"): 1}),
        (load.edges, "1 2 1455385362 / 1 2 1455385363", {("1", "2"): 2}),
        (load.edges, "a b / a c 2", {("a", "b"): 1, ("a", "c"): 2}),
        (load.edges, "0 1 0 / 0 0 1 / 0 0 0", {("1", "2"): 1, ("2", "3"): 1}),
        (load.groups, "user,group,start,end / a,x,2001,2002", {("a", "x"): 1}),
        (load.interests, "tag,user,source / x,a,web", {("a", "x"): 1}),
        (load.interests, "user,value / a,x", {("a", "x"): 1}),
        (load.interests, "user,x,y / a,1,0 / b,,X", {("a", "x"): 1, ("b", "y"): 1}),
        (load.hobbies, "hobby,interest / music,jazz", {("jazz", "music"): 1}),
    ],
)
def test_the_roles_of_columns(write, function, text, expected):
    assert ties(function(write(text))) == expected


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("who,whom / ann,bob", "--header"),
        ("source,target,strong / a,b,3", 'Not used: "strong"'),
        ("source,target,type / a,b,like", "--layer-column"),
        ("source,target,weight / a,b, / a,c,2", "1 rows have no weight"),
        ("a,b / b,a", "--undirected"),
        ("1.7E+18,1 / 1.7E+18,2", "rounded"),
        ("1.0,2.0", 'end in ".0"'),
        (",a,Total / a,0,1 / Total,1,1", "row of totals"),
    ],
)
def test_what_may_be_a_misreading_is_said(write, text, note):
    assert noted(load.edges(write(text)), note)


def test_layers_and_their_directions_from_columns(write):
    path = write("Source,Target,Type,Kind / b,a,Undirected,kin / b,a,Directed,help")
    assert layers(load.multiplex(path)) == {"kin": (False, {("a", "b"): 1}), "help": (True, {("b", "a"): 1})}
    assert set(layers(load.edges(path, layer="x", layer_column="kind"))) == {"x kin", "x help"}


def test_signed_ties_make_two_layers(write):
    assert layers(load.edges(write("a,b,+2 / a,b,-1 / b,c,-3"), layer="trust", signed=True)) == {
        "trust positive": (True, {("a", "b"): 2}),
        "trust negative": (True, {("a", "b"): 1, ("b", "c"): 3}),
    }


def test_a_list_in_a_cell(write):
    path = write("user,genres / a,rock; jazz; / b, / c,rock")
    found = load.interests(path, split=";")
    assert ties(found) == {("a", "rock"): 1, ("a", "jazz"): 1, ("c", "rock"): 1}
    assert list(found.to_incidence("interests").rows) == ["a", "b", "c"]
    assert len(ties(load.interests(write("a rock;jazz", "t.txt"), split=";"))) == 2
    assert noted(load.interests(path, skip_bad_rows=True), "--split")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.xlsx", lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1)),
        ("t.parquet", lambda path: FRAME.astype({"source": "category"}).set_axis([5, 1, 9]).to_parquet(path)),
        ("t.jsonl", lambda path: FRAME.to_json(path, orient="records", lines=True)),
        ("t.json", lambda path: FRAME.to_json(path, orient="records")),
        ("t.json", lambda path: path.write_text('{"ann":{"bob":1.5},"bob":{"cy":2},"cy":{"ann":1250.25}}')),
        ("t.csv.zip", lambda path: FRAME.to_csv(path)),
        *(
            (f"t.csv.{suffix}", lambda path, pack=pack: path.write_bytes(pack.compress(FRAME.to_csv().encode())))
            for suffix, pack in (("gz", gzip), ("bz2", bz2), ("xz", lzma))
        ),
    ],
)
def test_table_formats(tmp_path, name, save):
    save(tmp_path / name)
    assert layers(load.edges(tmp_path / name)) == {"t": (True, TIES)}


def test_one_of_several_members_or_sheets_must_be_chosen(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("data/one.csv", "a,b")
        archive.writestr("data/two.csv", "c,d")
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        FRAME[:1].to_excel(book, sheet_name="one")
        FRAME.to_excel(book, sheet_name="two")
        FRAME["source"].to_excel(book, sheet_name="remarks", index=False)
    for name, option in (("t.zip", "--member"), ("t.xlsx", "--sheet")):
        with pytest.raises(InputError, match=rf"one.*two(\.csv)?\. Choose.*{option}"):
            load.edges(tmp_path / name)
    assert ties(load.edges(tmp_path / "t.zip", member="two.csv")) == {("c", "d"): 1}
    assert ties(load.edges(tmp_path / "t.xlsx", sheet="two")) == TIES


def test_dataframes():
    assert ties(load.edges(FRAME.set_index("source"))) == TIES
    assert ties(load.edges(FRAME[FRAME["weight"] < 2].set_axis([7]))) == {("ann", "bob"): 1.5}
    assert ties(load.edges(pd.DataFrame([[7.0, "x"], [8.0, 9]]))) == {("7", "x"): 1, ("8", "9"): 1}
    assert ties(load.groups(pd.DataFrame({"user": [1], "groups": [["x", "y"]]}))) == {("1", "x"): 1, ("1", "y"): 1}
    square = pd.DataFrame([[0, 2], [0, 0]], index=["a", "b"], columns=["a", "b"])
    assert ties(load.edges(square)) == {("a", "b"): 2}
    with pytest.raises(InputError, match=r"row 1.*digits"):
        load.edges(pd.DataFrame({"source": [1.7e18], "target": [1]}))
    with pytest.raises(InputError, match=r'row 2: "weight" is NaN'):
        load.edges(FRAME.assign(weight=[1, np.nan, 1]))


def test_attributes_keep_their_types(write):
    text = 'Id,Label,age,score,ok,zip,_x,tags / b,Bo,NA,2,false,02134,u,"[""x""]" / a,,31,1.5,TRUE,90210,v,[]'
    frame = load.entities(write(text)).attributes()
    assert frame.dtypes.astype(str).to_dict() == {
        "name": "str",
        "age": "Int64",
        "score": "float64",
        "ok": "boolean",
        "zip": "str",
        "x": "str",
        "tags": "object",
    }
    assert frame.loc["b"].drop("age").tolist() == ["Bo", 2.0, False, "02134", "u", ["x"]]
    assert frame["age"].isna().tolist() == [False, True]
    given = pd.DataFrame({"code": ["1", "2"], "n": [1, 2], "id": [5, 6]}, index=pd.Index(["a", "b"], name="who"))
    frame = load.entities(given, id="who").attributes()
    assert frame.to_dict("list") == {"code": ["1", "2"], "n": [1, 2], "id_2": [5, 6]}


def test_a_quoted_cell_keeps_lines_that_look_like_comments(write):
    found = load.entities(write('id,about / a,"one / # two / three"'))
    assert found.attributes()["about"].tolist() == ["one\n# two\nthree"]
    assert noted(found, "several lines, from line 2")


def test_entities_in_one_column_keep_their_spaces(write):
    assert ids(load.entities(write("Ann Lee / Bo Wu", "people.txt"))) == ["Ann Lee", "Bo Wu"]


def test_a_repeated_entity_is_merged_unless_it_differs(write):
    assert load.entities(write("id,age / a,1 / a,1 / b,")).accounts == (Account("entities", 3, 2, 1),)
    with pytest.raises(InputError, match=r"line 3.*earlier row"):
        load.entities(write("id,age / a,1 / a,2"))


def test_names_from_a_second_file(write):
    names = load.entities(write("tagID,tagValue / 1,metal", "tags.csv"), of="interests")
    found = load.interests(write("userID,tagID / 7,1 / 7,2")).to_incidence("interests", names)
    assert list(found.column_names) == ["metal", "2"]


@pytest.mark.parametrize(
    "text",
    [
        "entity,k2,k3 / a,1,x / b,2,",
        "k2,k3,entity / 1,x,a / 2,,b",
        "allocation,entity,community / k2,a,1 / k2,b,2 / k3,a,x / k3,a,x",
    ],
)
def test_allocations_wide_or_long(write, text):
    found = load.allocations(write(text))
    assert found.allocations.to_numpy().tolist() == [["a", "k2", "1"], ["b", "k2", "2"], ["a", "k3", "x"]]
    assert (found.accounts[0].read, found.accounts[0].loaded) == (4, 3)


@pytest.mark.parametrize(
    "pair", [("Ann", "ann"), ("007", "7"), ("7", "7.0"), ("@bo", "bo"), ("Jose\u0301", "José"), ("A B", "A\xa0B")]
)
def test_two_spellings_are_pointed_out(pair):
    assert f'"{pair[0]}" and "{pair[1]}"' in lookalikes(pd.Index([*pair, "other"]))[0]
    assert lookalikes(pd.Index(pair[:1]), pd.Index(pair[1:]))
    assert not lookalikes(pd.Index(["other", pair[0]]), pd.Index(pair))
