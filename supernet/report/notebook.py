"""A result as a notebook shows it."""

from html import escape

from supernet.model.result import Result
from supernet.report import display

_ROWS = 10
_NO_MATH = "tex2jax_ignore mathjax_ignore"  # Jupyter would read what stands between dollar signs as TeX


def as_html(result: Result) -> str:
    """The title, the findings, the top of each table and the notes."""
    findings, notes = (
        "".join(f"<p>{escape(line)}</p>" for line in lines) for lines in (result.findings(), result.notes)
    )
    tables = "".join(_table(display.table(*item, most=_ROWS)) for item in result.preview().items())
    content = f"<h4>{escape(result.title)}</h4>{findings}{tables}<small>{notes}</small>"
    return f'<div class="{_NO_MATH}">{content}</div>'


def _table(table: display.Table) -> str:
    sides = ["right" if column.kind == "number" else "left" for column in table.columns]

    def row(tag: str, texts: list[str]) -> str:
        cells = (
            f'<{tag} style="text-align: {side}">{escape(text)}</{tag}>' for side, text in zip(sides, texts, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    cut = f" (first {_ROWS} rows)" if table.cut else ""
    head = row("th", [column.heading for column in table.columns])
    body = "".join(row("td", [cell.text for cell in cells]) for cells in table.rows)
    return f"<p><b>{escape(table.caption)}</b>{cut}</p><table><thead>{head}</thead><tbody>{body}</tbody></table>"
