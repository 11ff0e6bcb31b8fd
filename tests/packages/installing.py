"""The demo, installed in an empty environment outside the checkout. `make test-packages` runs this."""

import subprocess
from pathlib import Path

import pytest
from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
OLDEST_PYTHON, NEWEST_PYTHON = "3.11", "3.14"


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)


def wheel(scratch):
    uv("build", "--wheel", "--out-dir", scratch / "dist", ROOT)
    return next((scratch / "dist").glob("*.whl"))


def oldest_from_the_wheel(scratch):
    """The lowest release of each dependency that pyproject.toml allows."""
    return OLDEST_PYTHON, ["--resolution", "lowest-direct", "--requirements", ROOT / "pyproject.toml", wheel(scratch)]


def newest_from_git(scratch):
    return NEWEST_PYTHON, [f"supernet @ git+{ROOT.as_uri()}"]


@pytest.mark.parametrize("route", [oldest_from_the_wheel, newest_from_git])
def test_the_installed_demo_runs(route, tmp_path, folder):
    python, requirements = route(tmp_path)
    uv("venv", "--python", python, tmp_path / "env")
    uv("pip", "install", "--python", tmp_path / "env", *requirements)
    command = [tmp_path / "env" / "bin" / "supernet", "demo", "--db", folder()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "agrees with no other layer" in " ".join(done.stdout.split())
    assert (tmp_path / "supernet-demo" / "report.html").stat().st_size > 100_000
