"""The local server, and reaching any server."""

import functools
import hashlib
import http.server
import socket
import stat
import subprocess
import sys
import threading
import time

import pandas as pd
import psutil
import pytest

import supernet as sn
from supernet.store import importer
from supernet.store.distribution import Distribution
from supernet.store.server import LocalServer
from tests.servers import run_cli, snapshot
from tests.support import BARBELL, table, text


def test_a_folder_with_spaces_and_accents_runs_beside_another_and_can_be_moved(folder, db, server):
    place = folder("mes données é")
    assert run_cli("db", "status", "--db", place).out.startswith("stopped") and not place.exists()
    first = subprocess.Popen([sys.executable, "-m", "supernet", "db", "start", "--db", place])
    while not (place / "logs" / "console.log").exists():
        assert first.poll() is None
        time.sleep(0.05)
    first.kill()  # in the middle of the first start
    first.wait()
    with sn.connect(place) as own:
        own.load.edges(table("ab"), layer="x")
    assert db.layers() == []

    local = LocalServer(place)
    settings = dict(line.split("=") for line in run_cli("db", "env", "--db", place).out.splitlines())
    assert (settings["NEO4J_URI"], settings["NEO4J_PASSWORD"]) == (local.uri, local.password)
    assert local.password != server.password
    assert stat.S_IMODE((place / "password").stat().st_mode) == 0o600
    sockets = local.process().net_connections("inet")
    assert {found.laddr.ip.removeprefix("::ffff:") for found in sockets} == {"127.0.0.1"}
    assert {found.laddr.port for found in sockets} == {local.port}
    assert local.password not in " ".join(local.process().cmdline())
    assert [log for log in (place / "logs").rglob("*.*") if local.password in log.read_text(errors="ignore")] == []

    assert "Stopped" in run_cli("db", "stop", "--db", place).err and local.process() is None
    moved = place.rename(folder("moved"))
    with socket.create_server(("127.0.0.1", LocalServer(moved).port)), sn.connect(moved) as own:  # its port is taken
        assert text(own.layer("x")) == "ab"


def test_stop_ends_no_process_but_the_folders_own(server, tmp_path):
    copy = tmp_path / "copy"
    (copy / "conf").mkdir(parents=True)
    for name in ("supernet.txt", "password", "conf/neo4j.conf"):
        (copy / name).write_bytes((server.folder / name).read_bytes())
    with subprocess.Popen([sys.executable, "-c", "input()"], cwd=copy, stdin=subprocess.PIPE) as bystander:
        assert not LocalServer(copy).stop()
        assert bystander.poll() is None and psutil.pid_exists(server.process().pid)
        bystander.communicate(b"\n")


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("...")
    with pytest.raises(sn.InputError, match="is no supernet database"):
        sn.connect(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_a_server_that_cannot_be_used_is_explained_without_its_password(server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
        for uri, options, message in [
            (nowhere, {}, "does not answer"),
            (server.uri, {"password": "hunter2222"}, "refused the user name or password"),
            (server.uri, {"password": None}, "refused the user name or password"),
            (server.uri, {"database": "nowhere"}, 'no database "nowhere"'),
            (server.uri.replace("//", "//neo4j:hunter2222@"), {}, "out of the URI"),
            (server.uri.replace("bolt", "http"), {}, "no address of a Neo4j server"),
        ]:
            with pytest.raises(sn.SupernetError, match=message) as error:
                sn.connect(uri, **{"password": server.password} | options)
            assert "hunter2222" not in str(error.value) and server.password not in str(error.value)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A Maven repository of two small files, and the distribution that lists them."""
    (tmp_path / "mirror" / "org").mkdir(parents=True)
    lines = []
    for name in ("a.jar", "b.jar"):
        (tmp_path / "mirror" / "org" / name).write_bytes(name.encode())
        lines.append(f"org/{name} {hashlib.sha256(name.encode()).hexdigest()}")
    (tmp_path / "tiny.txt").write_text("\n".join(lines))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever).start()
        monkeypatch.setenv("SUPERNET_MAVEN_MIRROR", f"http://127.0.0.1:{web.server_port}/")
        monkeypatch.setenv("SUPERNET_CACHE", str(tmp_path / "cache"))
        yield tmp_path / "mirror" / "org", Distribution(tmp_path / "tiny.txt")
        web.shutdown()


def test_a_download_keeps_only_verified_jars_and_goes_on_after_an_interruption(mirror):
    served, distribution = mirror
    (served / "b.jar").write_bytes(b"b.j")
    with pytest.raises(sn.SupernetError, match=r"b\.jar.*SHA256"):
        distribution.fetch()
    assert [jar.name for jar in distribution.folder.glob("*.jar")] == ["a.jar"]
    (distribution.folder / "tmpk2x9").write_bytes(b"b.")  # as a killed download leaves it
    (served / "b.jar").write_bytes(b"b.jar")
    (served / "a.jar").unlink()
    distribution.fetch()
    assert {path.name for path in distribution.folder.iterdir()} - {"download.lock"} == {"a.jar", "b.jar"}


def test_the_importer_gives_the_graph_of_the_bolt_route_and_a_dump_restores_it(
    db, server, folder, tmp_path, monkeypatch
):
    ids = ["007", "7", 'q"uo,te', "back\\", "line\nbreak", "é😀", "NA", "a;b\x1fc"]
    frame = pd.DataFrame({"source": ids, "target": ids[1:] + ids[:1], "weight": [0.1, 1e-300, 1e21, 0, 1, 2, 3, 1 / 3]})
    people = pd.DataFrame({"id": ["7", "z"], "name": ["Seven", "Z"], "age": [7, 26]})

    def load(database):
        from supernet.loader import load
        from supernet.store.loads import Source

        sources = [
            Source.read(load.edges, frame, layer='odd "one"'),
            Source.read(load.edges, table(BARBELL), layer="x"),
        ]
        database.load.sources([*sources, Source.read(load.interests, frame), Source.read(load.entities, people)])

    load(db)
    imports, import_ties = [], importer.import_ties
    monkeypatch.setattr(importer, "MIN_TIES", 1)
    monkeypatch.setattr(importer, "import_ties", lambda *arguments: imports.append(import_ties(*arguments)))
    first, second = folder("importé"), folder("restored")
    with sn.connect(first) as own:
        load(own)
        assert imports and snapshot(LocalServer(first)) == snapshot(server)
        own.write(sn.describe(own.layers()))
    graph = snapshot(LocalServer(first), without=())

    assert run_cli("db", "dump", tmp_path / "all.dump", "--db", first).status == 0
    assert "not empty" in run_cli("db", "restore", tmp_path / "all.dump", "--db", first).err
    LocalServer(first).stop()
    assert run_cli("db", "restore", tmp_path / "all.dump", "--db", second).status == 0
    assert snapshot(LocalServer(second), without=()) == graph
