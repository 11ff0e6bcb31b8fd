from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from supernet.report import display
from supernet.report.images import write_figures
from supernet.report.page import write_report
from tests.browser import check_report, opened
from tests.report.samples import AWKWARD, Sample
from tests.support import PATH, layer


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_users_text_stays_text(page, tmp_path):
    nasty = " ".join(AWKWARD)
    table = pd.DataFrame({"label": AWKWARD, AWKWARD[0]: [[text] for text in AWKWARD]})
    result = Sample(table=table, sentences=(nasty,), notes=(nasty,), parameters={nasty: nasty})
    layers = [layer(PATH, name) for name in AWKWARD]
    path = write_report(tmp_path / "r.html", {nasty: result}, title=nasty, about=nasty, layers=layers)
    check_report(page, path)
    assert page.title() == nasty
    assert texts(page, "h1, .about, .summary dd, .findings li, .notes li") == [nasty] * 5
    assert texts(page, "article td:nth-child(1)") == texts(page, "article td:nth-child(2)") == AWKWARD
    assert texts(page, "#data td:first-child") == texts(page, "#network-layer option")[1:] == AWKWARD
    assert page.locator("b, img[onerror]").count() == 0


def test_the_policy_stops_a_script_that_is_not_the_reports_own(page, tmp_path):
    path = write_report(tmp_path / "r.html", {}, title="Mine")
    path.write_text(path.read_text().replace("</main>", "</main><script>document.title = 'Theirs'</script>"))
    with pytest.raises(AssertionError, match=r"Content.Security.Policy"), opened(page, path):
        pass
    assert page.title() == "Mine"


def test_tables_sort_by_value_with_gaps_last_and_unfold(page, tmp_path):
    values = [-1.5, np.nan, 1200.25, 9.0, *range(20, 170)]
    path = write_report(tmp_path / "r.html", {"a": Sample(table=pd.DataFrame({"n": values}))}, title="t")
    with opened(page, path):
        assert page.locator("td:visible").count() == 10
        assert "only the first 100 rows" in page.inner_text(".under")
        page.click("th button")
        assert texts(page, "td")[:2] == ["1,200.2", "115.0"]
        page.click("th button")
        page.click(".under button")
        shown = texts(page, "td:visible")
        assert (shown[:3], shown[-1], len(shown)) == (["-1.5", "9.0", "20.0"], "\N{EN DASH}", 100)


def test_the_page_offers_the_figures_that_the_folder_holds(page, tmp_path):
    results = {"a": Sample(table=pd.DataFrame({"label": [*AWKWARD, "bell\a"]}))}
    with opened(page, write_report(tmp_path / "r.html", results, title="t")):
        assert "A bar for each label." in page.inner_text("figcaption")
        svg, pdf = write_figures(tmp_path / "figures", results)
        for path in svg, pdf:
            with page.expect_download() as download:
                page.click(f"figcaption a:text('{path.suffix[1:]}')")
            assert download.value.suggested_filename == path.name
            assert download.value.path().read_bytes() == path.read_bytes()
    assert set(AWKWARD) <= set(ElementTree.parse(svg).getroot().itertext())
    assert pdf.read_bytes().startswith(b"%PDF")


def test_empty_results_and_layers_make_a_report(page, tmp_path):
    results = {"a": Sample(table=pd.DataFrame(columns=["n"])), "A": Sample(table=pd.DataFrame())}
    check_report(page, write_report(tmp_path / "r.html", results, title="t", layers=[layer("aa")]))
    assert texts(page, "h3") == ["A sample (a)", "A sample (A)"]


def test_the_same_study_gives_the_same_file(tmp_path):
    def report(name):
        results = {"a": Sample(table=pd.DataFrame({"label": ["x", "y"]}))}
        return write_report(tmp_path / name, results, title="t", layers=[layer(PATH)]).read_bytes()

    assert report("first.html") == report("second.html")


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("density", [0.00412, 0.0000031], ["0.00412", "3.1e-06"]),
        ("correlation", [1.0, -0.45021], ["1.000", "-0.450"]),
        ("p_value", [0.0001, 1.0], ["0.0001", "1.000"]),
        ("alpha", [0.05, 0.1 + 0.2], ["0.05", "0.30"]),
        ("ties", [12717.0, 3.0], ["12,717", "3"]),
        ("id", ["1700000000000000001", "007"], ["1700000000000000001", "007"]),
        ("exact", [True, False], ["yes", "no"]),
        ("members", [list("abcdefghij"), ["x"]], ["a, b, c, d, e, f, g, h and 2 more", "x"]),
    ],
)
def test_cells_are_written_for_reading(name, values, expected):
    assert [cell.text for (cell,) in display.table("", pd.DataFrame({name: values})).rows] == expected
