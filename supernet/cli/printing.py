"""Tables on stdout, and notes on stderr."""

import re
import shutil
import sys
import textwrap
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MEMBERS = 6


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def sentence(text: str) -> None:
    click.echo(textwrap.fill(printable(text), min(_width(), 110)))


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _CONTROLS.sub(lambda found: repr(found[0])[1:-1], text)


def print_table(frame: "pd.DataFrame", format: str, *, title: str | None = None, most: int | None = None) -> None:
    """All rows as CSV or JSON, or the first `most` for reading."""
    if format != "table":
        from supernet.report.tables import write_csv, write_json

        (write_csv if format == "csv" else write_json)(frame, sys.stdout)
        return
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = frame.head(most) if most else frame
    header = [printable(str(name)) for name in shown.columns]
    rows = [[_cell(value, most is None) for value in row] for row in shown.astype(object).to_numpy()]
    numeric = [kind.kind in "iuf" for kind in shown.dtypes]
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    if sum(min(width, 24) + 2 for width in widths) > _width() and len(rows) < min(len(header), 9):
        header, *rows = map(list, zip(header, *rows, strict=True))  # few rows of many columns read better turned
        numeric = [False] + [True] * (len(header) - 1)
        widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, right, width in zip(header, numeric, widths, strict=True):
        table.add_column(Text(name), justify="right" if right else "left", overflow="fold", no_wrap=width <= 24)
    for row in rows:
        table.add_row(*map(Text, row))
    if title:
        click.secho(f"\n{printable(title)}", bold=True)
    Console(width=max(_width(), sum(min(width, 24) + 2 for width in widths))).print(table)
    if len(shown) < len(frame):
        click.echo(f"... and {len(frame) - len(shown):,} more rows. See them with --top or --format csv.")


def _width() -> int:
    return shutil.get_terminal_size((160, 0)).columns


def _cell(value: Any, whole: bool) -> str:
    import pandas as pd

    if pd.api.types.is_list_like(value) and not isinstance(value, dict):
        items = [_cell(item, whole) for item in (value if whole else list(value)[:_MEMBERS])]
        return ", ".join(items) + (f" and {len(value) - len(items):,} more" if len(value) > len(items) else "")
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.6g}" if abs(value) < 1e5 else f"{value:.1f}"
    return printable(str(value))
