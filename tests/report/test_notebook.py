from xml.etree import ElementTree

import pandas as pd

from supernet.report.notebook import as_html
from tests.report.samples import AWKWARD, Sample


def test_a_notebook_shows_findings_the_first_rows_and_notes_as_text():
    table = pd.DataFrame({AWKWARD[0]: AWKWARD, "share": [n / 12 for n in range(12)]})
    shown = ElementTree.fromstring(as_html(Sample(table=table, sentences=(AWKWARD[0],), notes=(AWKWARD[5],))))
    rows = [[cell.text for cell in row] for row in shown.iter("tr")]
    assert rows == [[AWKWARD[0], "share"], *([text, f"{n / 12:.3f}"] for n, text in enumerate(AWKWARD[:10]))]
    lines = ["".join(line.itertext()) for line in shown.iter("p")]
    assert lines == [AWKWARD[0], "Every row (first 10 rows)", AWKWARD[5]]
