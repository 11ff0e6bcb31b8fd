"""Whole studies, from files to report."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score

from tests.browser import check_report
from tests.servers import driver_of, snapshot
from tests.store.test_library import FROM_AN_ID, scans
from tests.support import BARBELL, table, text

EXAMPLES = Path(__file__).parents[2] / "examples"


def counts(server):
    """How many nodes each label has and how many relationships each type, as the plain driver finds them."""
    cypher = """
        MATCH (n) RETURN labels(n)[0] AS kind, count(*) AS n
        UNION MATCH ()-[r]->() RETURN type(r) AS kind, count(*) AS n"""
    with driver_of(server) as driver:
        return dict(row.values() for row in driver.execute_query(cypher).records)


def run(cli, study, data):
    ran = cli("run", EXAMPLES / study, "--data", data, "--out", "out")
    assert ran.status == 0, ran.err
    return ran


def test_a_run_makes_the_database_match_the_study_and_touches_nothing_else(cli, db, server, tmp_path):
    for name, ties in {"one": BARBELL, "more": "ab az", "two": "ab bc", "mine": "aq"}.items():
        table(ties).to_csv(tmp_path / f"{name}.csv", index=False)
    db.load.edges(tmp_path / "mine.csv")

    def study(*lines):
        (tmp_path / "s.toml").write_text("\n".join(lines))
        return cli("run", "s.toml")

    one, two = "[[load.edges]]\nfile = 'one.csv'", "[[load.edges]]\nfile = 'two.csv'"
    first = (
        one,
        "[[load.edges]]\nfile = 'more.csv'\nlayer = 'one'",
        two,
        "[derive.reverse]\nlayer = 'two'",
        "[describe]",
        "[correlate]",
    )
    assert study(*first).status == 0
    assert text(db.layer("one")).startswith("ab:2 ac az") and len(db.layers()) == 4
    assert "mine" not in set(pd.read_csv(tmp_path / "supernet-out/tables/describe.csv").layer)
    graph = snapshot(server)
    assert study(*first).status == 0 and snapshot(server) == graph

    assert study(one, "[describe]").status == 0
    assert set(db.catalog()) == {"layer:one", "layer:mine", "result:describe"}
    assert (text(db.layer("mine")), counts(server)["Entity"]) == ("aq", 7)
    assert not (tmp_path / "supernet-out/tables/correlate.csv").exists()

    graph = snapshot(server)
    ran = study(one, two + "\nlayer = 'mine'", "[describe]")
    assert (ran.status, "This study did not load it" in ran.err, snapshot(server)) == (2, True, graph)

    ran = study(one, "[triclusters]", "[describe]")
    assert ran.status == 2 and "[triclusters] could not be done" in ran.err and "Report:" in ran.out


def test_a_study_takes_neither_anothers_data_nor_its_own_leftovers(cli, db, tmp_path):
    def study(folder, *lines):
        (tmp_path / folder).mkdir(exist_ok=True)
        table(BARBELL if folder == "a" else "xy").to_csv(tmp_path / folder / "r.csv", index=False)
        (tmp_path / folder / "study.toml").write_text(
            "\n".join(["[describe]", "[[load.edges]]\nfile = 'r.csv'", *lines])
        )
        return cli("run", f"{folder}/study.toml")

    reverse = "[derive.reverse]\nlayer = 'r'"
    assert study("a", reverse).status == 0
    assert "This study did not load it" in study("b").err and db.layer("r").n_edges == 7
    assert 'no layer "r"' in study("a", "layer = 'renamed'", reverse).err
    db.load.edges(table("az"), layer="r", append=True)
    assert "not all of it" in study("a").err


def test_the_demo_recovers_the_planted_communities_and_singles_out_the_noise(cli, db, tmp_path, page):
    ran = cli("demo")
    assert ran.status == 0, ran.err
    found = db.query("MATCH (e:Entity) RETURN e.community AS found, e.planted AS planted")
    assert normalized_mutual_info_score(found.planted, found.found) > 0.9
    pairs = pd.read_csv(tmp_path / "supernet-demo/tables/correlate.csv")
    assert ((pairs.p_holm > 0.05) == ((pairs.layer_a == "noise") | (pairs.layer_b == "noise"))).all()
    assert "agrees with no other layer" in " ".join(ran.out.split())
    assert len(db.query(ran.out.rpartition('\n    "')[2].strip().removesuffix('"'))) >= 6
    check_report(page, tmp_path / "supernet-demo/report.html")


def test_aucs(cli, shared, tmp_path):
    run(cli, "aucs.toml", shared / "data/multinet-mpx")
    pair = pd.read_csv(tmp_path / "out/tables/correlate.csv").set_index(["layer_a", "layer_b"]).loc["lunch", "work"]
    assert (pair.nodes, pair.correlation) == (59, pytest.approx(0.450218, abs=5e-7))


def test_lastfm(cli, server, shared, tmp_path, page):
    run(cli, "lastfm.toml", shared / "data/hetrec2011-lastfm-2k")
    found = counts(server)
    assert [found[kind] for kind in ("Entity", "FRIEND", "Tricluster")] == [1892, 12717, 100]
    assert found["SIMILAR_TO"] == len(pd.read_csv(tmp_path / "out/tables/similar.csv")) > 18_900
    assert found["IN_COMMUNITY"] == 1892
    check_report(page, tmp_path / "out/report.html")


def test_beer(cli, shared, tmp_path, page):
    run(cli, "stackexchange.toml", shared / "data/se-beer")
    sizes = {
        row["layer"]: (row["nodes"], row["edges"], row["weight"]) for row in cli("layers", "--format", "json").rows
    }
    assert sizes == {
        "answer": (1110, 1944, 2189),
        "accept": (432, 515, 592),
        "comment": (944, 1989, 2657),
        "favorite": (323, 351, 362),
        "edit": (501, 626, 937),
    }
    pair = pd.read_csv(tmp_path / "out/tables/correlate.csv").set_index(["layer_a", "layer_b"]).loc["answer", "comment"]
    assert (pair.nodes, pair.correlation) == (713, pytest.approx(0.3169652, abs=5e-8))
    assert cli("query", "MATCH (a:Allocation) RETURN count(a) >= 1000 AS many", "--format", "json").rows == [
        {"many": True}
    ]
    check_report(page, tmp_path / "out/report.html")


def test_sanremo_has_a_small_report_and_queries_that_scan_nothing(cli, db, server, shared, tmp_path, page):
    db.load.multiplex(shared / "data/twitter-sanremo2016/Sanremo2016_final_Multiplex_Social.zip")
    (tmp_path / "s.toml").write_text("[describe]\n[correlate]\n[centrality]")
    assert cli("run", "s.toml").status == 0
    assert (tmp_path / "supernet-out/report.html").stat().st_size < 10_000_000
    check_report(page, tmp_path / "supernet-out/report.html")
    assert [scans(server, name) for name in FROM_AN_ID] == [[]] * len(FROM_AN_ID)


def test_init_drafts_a_study_that_runs(cli, shared, tmp_path):
    shutil.copytree(shared / "data/gephi-csv/quakers", tmp_path / "quakers", copy_function=shutil.copyfile)
    assert cli("init", "quakers", "--out", "draft.toml").status == 0
    assert cli("init", "quakers", "--out", "draft.toml").status == 2
    ran = cli("run", "draft.toml")
    assert ran.status == 0, ran.err
    assert {(row["nodes"], row["edges"]) for row in cli("layers", "--format", "json").rows} == {(96, 162)}
