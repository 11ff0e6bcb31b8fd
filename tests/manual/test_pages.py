"""The manual's `sh` and `python` blocks and the examples, run as a reader would run them."""

import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import supernet as sn
from supernet.store.server import LocalServer
from supernet.study.demo import write_demo
from supernet.study.file import read_study
from supernet.study.running import read_sources
from tests.servers import aim_at, connect, wipe

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
WITH_OWN_SERVERS = {"walkthrough": ["supernet-db", "forum-db"], "database": ["second-db"]}


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```$", PAGES[page].read_text(), re.MULTILINE | re.DOTALL)


def shell(commands):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["bash", "-ec", commands], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, commands + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def loaded(server, tmp_path_factory):
    """The demo's site, which the pages take as given."""
    wipe(server)
    study = replace(read_study(write_demo(tmp_path_factory.mktemp("site"))), analyses=())
    with connect(server) as db:
        db.load.sources(read_sources(study))
        yield db


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page) and page not in WITH_OWN_SERVERS])
def test_a_page_works_on_the_demos_site(page, loaded, server, monkeypatch, tmp_path):
    aim_at(server, monkeypatch)
    monkeypatch.chdir(tmp_path)
    names = {"sn": sn, "db": loaded}
    for language, code in blocks(page):
        shell(code) if language == "sh" else exec(compile(code, page, "exec"), names)


@pytest.mark.parametrize("page", WITH_OWN_SERVERS)
def test_a_page_works_in_an_empty_folder(page, folder, monkeypatch, tmp_path):
    servers = [LocalServer(folder(name)) for name in WITH_OWN_SERVERS[page]]
    monkeypatch.chdir(tmp_path)
    for _, code in blocks(page):
        shell(code)
    assert all(server.exists and server.process() is None for server in servers)


def test_links_lead_to_pages_and_headings_that_exist():
    for path in PAGES.values():
        for file, heading in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", path.read_text()):
            target = path.parent / file if file else path
            assert target.exists(), f"{path.name}: {file}"
            if heading:
                found = re.findall(r"^#+ (.*)$", target.read_text(), re.MULTILINE)
                assert heading in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in found], path.name


def test_the_notebook_runs_and_shows_its_results(db, server, monkeypatch, tmp_path):
    aim_at(server, monkeypatch)
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [kind for cell in notebook.cells for output in cell.get("outputs", ()) for kind in output.get("data", ())]
    assert shown.count("text/html") >= 6 and shown.count("image/png") == 1


@pytest.mark.parametrize("client", ["driver", "py2neo"])
def test_other_clients_read_written_back_scores(client, db, server):
    db.load.interests(sn.Incidence.from_scipy([[3, 4], [4, 3]], rows=["u", "v"], columns=["x", "y"]).to_pandas())
    db.write(sn.similar(db.interests()))
    script = ROOT / "examples" / f"read_with_{client}.py"
    assert shell(f"env $(supernet db env --db '{server.folder}') python '{script}'") == "u v 0.960\nv u 0.960\n"
