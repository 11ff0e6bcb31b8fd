"""A kind of result that shows whatever it is given, and text that must stay text."""

from dataclasses import dataclass

from supernet import Result
from supernet.report.figures import figure
from supernet.report.figures.style import panels

AWKWARD = [
    "</script><b>",
    "=1+1",
    "\"double\" and 'single'",
    "`${alert(1)}`",
    "$\\frac{$",
    "<img src=x onerror=alert(1)>",
    "{{ 7 * 7 }}",
    "__proto__",
    "1700000000000000001",
    "007",
    "7",
    "東京 &amp; é",
]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sample(Result):
    title = "A sample"
    method = "Counting."

    sentences: tuple[str, ...] = ()

    def tables(self, top=100):
        return {"all": self.table, "best": self.table.head(top)}

    def preview(self):
        return {"Every row": self.table}

    def findings(self):
        return list(self.sentences)


@figure(Sample, "bars", when=lambda result: "label" in result.table)
def bars(result):
    """A bar for each label."""
    drawing, (axes,) = panels()
    axes.barh(result.table["label"], range(len(result.table)))
    return drawing
