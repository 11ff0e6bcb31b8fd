"""Figures as SVG and PDF."""

import io
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib as mpl

from supernet.model.result import Result
from supernet.report import figures
from supernet.report.figures.style import STYLE
from supernet.report.files import Place, replacing, stems

_SAVING: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text: small, editable, and in any script that the reader has
    "svg.hashsalt": "supernet",  # the same figure gives the same file
}
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(frozen=True)
class Image:
    name: str
    caption: str
    svg: bytes
    pdf: bytes
    inches: tuple[float, float]


_drawn: WeakKeyDictionary[Result, list[Image]] = WeakKeyDictionary()


def write_figures(folder: Place, results: Mapping[str, Result]) -> list[Path]:
    """Write every figure as RESULT-FIGURE.svg and RESULT-FIGURE.pdf."""
    found = [(f"{name}-{image.name}", image) for name, result in results.items() for image in images(result)]
    paths = []
    for stem, (_, image) in zip(stems(name for name, _ in found), found, strict=True):
        for suffix, content in ("svg", image.svg), ("pdf", image.pdf):
            paths.append(Path(folder, f"{stem}.{suffix}"))
            with replacing(paths[-1]) as stream:
                stream.write(content)
    return paths


def images(result: Result) -> list[Image]:
    """The result's figures, drawn once for both the page and the files."""
    if result not in _drawn:
        _drawn[result] = [_image(result, name) for name in figures.names(result)]
    return _drawn[result]


def _image(result: Result, name: str) -> Image:
    svg, pdf = io.BytesIO(), io.BytesIO()
    with mpl.rc_context(STYLE | _SAVING), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = figures.draw(result, name)
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.set_layout_engine(None)  # laying out costs more than drawing, and once is enough
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Image(
        name=name,
        caption=figures.caption(result, name),
        svg=_NOT_XML.sub(b" ", svg.getvalue()),
        pdf=pdf.getvalue(),
        inches=(figure.get_figwidth(), figure.get_figheight()),
    )
