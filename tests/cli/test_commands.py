"""The command line, as a user types it."""

import io
import subprocess
import sys

import click
import pandas as pd
import pytest

from supernet.cli.main import cli as group
from supernet.study.commands import ANALYSES
from tests.servers import run_cli, snapshot
from tests.support import BARBELL, table


def every_command(command=group, path=()):
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from every_command(command.get_command(None, name), (*path, name))
    else:
        yield " ".join(path), command


def test_every_command_and_option_has_help_and_no_two_options_clash():
    for path, command in every_command():
        options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
        assert command.help and all(option.help.split("[default")[0].strip() for option in options), path
        flags = [flag for option in options for flag in option.opts]
        assert len(flags) == len(set(flags)), path


def test_help_imports_no_numeric_library():
    paths = [[], *(path.split() for path, _ in every_command())]
    script = (
        f"import sys; from supernet.cli.main import main; [main([*path, '--help']) for path in {paths}]; "
        "sys.exit(sorted({'numpy', 'pandas', 'neo4j', 'pydantic'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("corelate", 'Did you mean "correlate"'),
        ("correlate --n-resamples many", "--n-resamples is 'many'"),
        ("similar --alpha 2", "less than or equal to 1"),
        ("correlate --alternativ less", "--alternative"),
        ("recommend --hidden 0.3", "does not go with"),
        ("describe --write --name a/b", "cannot name a result"),
        ("describe --plot out.doc", ".png"),
        ("layers --db a --uri bolt://127.0.0.1:1", "not both"),
        ("load edges absent.csv", "absent.csv"),
        ("run absent.toml", "absent.toml"),
        ("query nothing", "no query"),
        ("export --db .", "no database in ."),
        ("describe", "no database in supernet-db"),
        ("layers --db bolt://127.0.0.1:1", "use --uri"),
    ],
)
def test_a_mistake_is_named_before_any_server_starts(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = run_cli(*arguments.split())
    assert (ran.status, ran.out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in ran.err


@pytest.fixture
def site(cli, tmp_path):
    files = {
        "friend": BARBELL + " aa",
        "reply": "ab:2 ba ca de ed fd",
        "interests": "ax ay bx by cx cy dz dw ez ew fz",
        "groups": "aG bG cG dK eK",
    }
    for name, ties in files.items():
        table(ties).to_csv(tmp_path / f"{name}.csv", index=False)
    for arguments in (
        "edges friend.csv --undirected",
        "edges reply.csv",
        "interests interests.csv",
        "groups groups.csv",
    ):
        assert cli("load", *arguments.split()).status == 0
    return cli


def test_tables_print_as_text_csv_and_json(site):
    rows = site("layers", "--format", "json").rows
    assert [[row[key] for key in ("layer", "directed", "nodes", "edges", "weight", "self_ties")] for row in rows] == [
        ["friend", False, 6, 7, 7, 1],
        ["reply", True, 6, 6, 7, 0],
    ]
    assert pd.read_csv(io.StringIO(site("layers", "--format", "csv").out)).edges.tolist() == [7, 6]
    assert "FRIEND" in site("layers").out
    assert 'Did you mean "reply"? Known: friend, reply' in site("describe", "--layers", "repyl").err


COLUMNS = {
    "describe": "layer nodes edges density scc_count largest_scc largest_wcc bowtie_in bowtie_out bowtie_other "
    "diameter mean_path_length transitivity reciprocity hierarchy assortativity exact",
    "path-lengths --layers friend": "distance pairs",
    "correlate": "layer_a layer_b nodes correlation p_value p_holm binary_correlation note",
    "regress --layer reply": "term coefficient t_value p_value",
    "communities": "entity community",
    "rate": "allocation layer coverage modularity segregation intra_conductance inter_conductance",
    "similar --k 2": "source target score friend interest",
    "biclusters --of interests": "rows columns density excess",
    "triclusters": "users interests groups similarity density_estimate density",
    "recommend --of interests": "entity item score reason",
    "recommend --of friends": "entity item score reason",
    "explain a b": "",
    "significance --n-resamples 9": "",
    "recommend --evaluate --of friends": "",
}


def test_every_analysis_prints_writes_back_and_touches_nothing_of_others(site, db, server, tmp_path):
    db.query("CREATE (:Person {id: 'a', degree: 1})-[:FRIEND {weight: 9}]->(:Person {id: 'b'})", write=True)
    db.load.hobbies(table("xH yH zS"))
    before = snapshot(server)
    commands = COLUMNS | {name: "" for name in ANALYSES if not any(line.split()[0] == name for line in COLUMNS)}
    for line, columns in commands.items():
        assert site(*line.split(), "--format", "json").rows[0].keys() >= set(columns.split()), line
        ran = site(*line.split(), "--write")
        assert ran.status == 0 and ran.out.strip() and "Written to the graph" in ran.err, line
    results = site("results", "--format", "json").rows
    assert [row["state"] for row in results] == ["current"] * len(commands)
    assert site("drop", *(f"result:{row['result']}" for row in results)).status == 0
    assert snapshot(server) == before
    assert site("describe", "--plot", "paths.png").status == 0 and (tmp_path / "paths.png").stat().st_size


def test_derived_layers_are_stored_and_marked_implicit(site):
    for arguments in (
        "shared --of groups --called together",
        "reverse --layer reply --called back",
        "symmetrise --layer reply --called both",
        "threshold --layer reply --min-weight 2 --called strong",
        "friends --threshold 1 --without friends --layers reply --called close",
        "fusion --layers friend,reply",
        "hobbies",
    ):
        ran = site("derive", *arguments.split())
        assert ran.status == 0, ran.err
    rows = {row["layer"]: row for row in site("layers", "--format", "json").rows}
    assert [rows[name]["edges"] for name in ("together", "back", "both", "strong", "close")] == [4, 6, 4, 1, 2]
    assert rows["together"]["explicit"] is False and len(rows) == 8
    assert site(
        "query", "MATCH (:Interest)-[:PART_OF]->(h:Hobby) RETURN count(DISTINCT h) AS n", "--format", "json"
    ).rows == [{"n": 2}]


def test_own_cypher_is_a_layer_or_an_incidence_on_a_graph_that_supernet_never_loaded(cli, db, server):
    db.query(
        "UNWIND ['ab', 'bc', 'cd'] AS tie MERGE (a:Entity {key: left(tie, 1)}) MERGE (b:Entity {key: right(tie, 1)}) "
        "CREATE (a)-[:KNOWS]->(b)",
        write=True,
    )
    before, knows = snapshot(server), "MATCH (a)-[:KNOWS]->(b) RETURN a.key AS source, b.key AS target"
    layers = "--cypher", f"one={knows}", "--cypher", f"two={knows}, 2 AS weight", "--undirected", "one,two"
    (row,) = cli("correlate", *layers, "--format", "json").rows
    assert (row["correlation"], row["p_value"]) == pytest.approx((1, 1 / 12))
    tags = "--cypher", f"interests={knows.replace('->', '-')}"
    assert {row["source"] + row["target"] for row in cli("similar", *tags, "--format", "json").rows} == {
        "ac",
        "ca",
        "bd",
        "db",
    }
    assert "only reads it" in cli("correlate", *layers, "--write").err
    assert cli("query", "MATCH (n) DETACH DELETE n").status == 2
    assert snapshot(server) == before


def test_users_text_stays_text_and_exports_load_back(cli, tmp_path):
    ids = ["=1+1", "</script><b>", "a`b'c\"d", "1700000000000000001", "007", "[bold]\x1b[31m"]
    pd.DataFrame({"source": ids[:-1], "target": ids[1:]}).to_csv(tmp_path / "odd.csv", index=False)
    assert cli("load", "edges", "odd.csv").status == cli("centrality", "--write").status == 0
    for id in ids:
        assert len(cli("query", "ties", "--param", f"id={id}", "--format", "json").rows) in (1, 2)
    assert cli(
        "query", "RETURN $a AS a, $b + 1 AS b", "--param", "a=007", "--param", "b=7", "--format", "json"
    ).rows == [{"a": "007", "b": 8}]
    shown = cli("query", "MATCH (e:Entity) RETURN e.id").out
    assert "[bold]\\x1b[31m" in shown and "\x1b" not in shown
    assert cli("export", "--out", "all").status == 0
    assert "degree" in pd.read_csv(tmp_path / "all" / "nodes" / "Entity.csv")
    assert "unchanged" in cli("load", "multiplex", "all/edges.csv").out


def test_an_export_replaces_an_earlier_export_and_nothing_else(site, tmp_path):
    assert site("export", "--out", "all").status == 0 and (tmp_path / "all/nodes/Group.csv").exists()
    assert site("drop", "groups").status == site("export", "--out", "all").status == 0
    assert not (tmp_path / "all/nodes/Group.csv").exists()
    (tmp_path / "edges.csv").write_text("mine")
    assert "no export wrote it" in site("export", "--out", ".").err
    assert (tmp_path / "edges.csv").read_text() == "mine" and not (tmp_path / "nodes").exists()


def test_the_interest_network_is_printed(site, db):
    db.load.hobbies(table("xH yH zS"))
    assert site("network", "interests", "--format", "json").rows == [{"source": "x", "target": "y", "weight": 1}]


def test_a_derivation_is_no_input_of_its_own(site):
    assert "loaded" in site("derive", "fusion").out and "unchanged" in site("derive", "fusion").out


def test_rejected_rows_are_saved(cli, tmp_path):
    (tmp_path / "ties.csv").write_text("source,target\na,b\nc,\na,b\n")
    assert cli("load", "edges", "ties.csv").status == 2
    (row,) = cli("load", "edges", "ties.csv", "--skip-bad-rows", "--format", "json").rows
    assert [row[key] for key in ("read", "loaded", "merged", "rejected")] == [3, 1, 1, 1]
    assert pd.read_csv(tmp_path / "ties.rejected.csv").line.tolist() == [3]


def test_report_and_bloom_write_their_files(site, tmp_path):
    assert site("report").status == site("bloom").status == 0
    assert "Do the layers agree" in (tmp_path / "report.html").read_text()
    assert '"FRIEND"' in (tmp_path / "supernet-perspective.json").read_text()
    assert site("results", "--format", "json").rows == []
