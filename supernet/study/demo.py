"""The demo: a generated site and its study."""

import shutil
from pathlib import Path

from supernet.generation.site import generate_site
from supernet.model.errors import InputError

STUDY = Path(__file__).with_name("demo.toml")


def write_demo(folder: Path) -> Path:
    """Generate the site's files in `folder`/data, and return the study file beside them."""
    data = folder / "data"
    if data.is_dir() and any(data.iterdir()) and not (data / STUDY.name).exists():
        raise InputError(f"{data} holds other files than the demo's. Name another folder with --out.")
    data.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(STUDY, data / STUDY.name)
    generate_site(data)
    return data / STUDY.name
