"""The report: one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import jinja2
import pandas as pd

from supernet.model.layer import Layer, as_layers
from supernet.model.result import Result
from supernet.model.supernetwork import Supernetwork
from supernet.report import display, figures
from supernet.report.explorer.view import network_view
from supernet.report.files import Place, replacing, stems
from supernet.report.images import Image, images
from supernet.report.overview import overview

_HERE = Path(__file__).parent
_CHAPTERS = {
    "structure": "Structure",
    "networks": "Comparisons",
    "communities": "Communities",
    "similarity": "Similarities",
    "concepts": "Clusters",
    "recommendation": "Recommendations",
    "other": "Other results",
}
_VIEW_SCRIPTS = (
    "vendor/cytoscape.min.js",
    "assets/network-data.js",
    "assets/network-canvas.js",
    "assets/network-panel.js",
    "assets/network-view.js",
)
_STRUCTURE = {"describe", "path_lengths", "centrality", "significance"}
_HEADLINES = {"correlate", "communities"}
_FEW = 8


@dataclass(frozen=True)
class _Part:
    """One result, as the page shows it. Its `leading` first findings open the page."""

    name: str
    anchor: str
    heading: str
    result: Result
    findings: list[str]
    leading: int
    tables: list[display.Table]
    images: list[Image]


def write_report(
    path: Place,
    results: Mapping[str, Result],
    *,
    title: str,
    about: str = "",
    layers: Sequence[Layer] = (),
    network: Supernetwork | None = None,
    attributes: pd.DataFrame | None = None,
) -> Path:
    """Write the report of some results, by name.

    Args:
        title, about: The heading, and a paragraph under it, as plain text.
        layers, network, attributes: The data, for its overview and the network view.
    """
    layers = as_layers(layers)
    network = network or Supernetwork()
    attributes = pd.DataFrame() if attributes is None else attributes
    view = network_view(results, layers, network, attributes) if any(layer.n_edges for layer in layers) else None
    chapters = _chapters(results)
    parts = (part for chapter in chapters.values() for part in chapter)
    telling_first = sorted(parts, key=lambda part: part.result.analysis in _STRUCTURE)
    style = "".join(_read(f"assets/{name}.css") for name in ("results", "network", "report"))
    scripts = [_read(name) for name in ("assets/page.js", *(_VIEW_SCRIPTS if view else ()))]
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(base64=_base64, text=display.text)
    page = templates.get_template("report.html.jinja").render(
        title=title,
        about=about,
        summary=[part for part in telling_first if part.findings],
        chapters=chapters,
        overview=[display.table(*item) for item in overview(layers, network, attributes).items()],
        view=view,
        licence=_read("vendor/cytoscape.LICENSE"),
        style=style,
        scripts=scripts,
        policy=_policy([style], scripts),
        version=version("supernet"),
    )
    with replacing(path) as stream:
        stream.write(page.encode(errors="replace"))
    return Path(path)


def _chapters(results: Mapping[str, Result]) -> dict[str, list[_Part]]:
    titles = [result.title for result in results.values()]
    chapters: dict[str, list[_Part]] = {heading: [] for heading in _CHAPTERS.values()}
    for anchor, (name, result) in zip(stems(results), results.items(), strict=True):
        area = "structure" if result.analysis in _STRUCTURE else figures.area(result)
        part = _Part(
            name=name,
            anchor=anchor,
            heading=result.title if titles.count(result.title) == 1 else f"{result.title} ({name})",
            result=result,
            findings=result.findings(),
            leading=2 if len(results) <= _FEW or result.analysis in _HEADLINES else 1,
            tables=[display.table(*item) for item in result.preview().items()],
            images=images(result),
        )
        chapters[_CHAPTERS.get(area, _CHAPTERS["other"])].append(part)
    return {heading: parts for heading, parts in chapters.items() if parts}


def _policy(styles: list[str], scripts: list[str]) -> str:
    """A Content-Security-Policy that allows exactly these styles and scripts, and no request at all."""
    style_hashes, script_hashes = (
        " ".join(f"'sha256-{_base64(hashlib.sha256(source.encode()).digest())}'" for source in sources)
        for sources in (styles, scripts)
    )
    return (
        f"default-src 'none'; img-src data:; style-src {style_hashes}; script-src {script_hashes}; "
        "base-uri 'none'; form-action 'none'"
    )


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
