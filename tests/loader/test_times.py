import pandas as pd
import pytest

from supernet import InputError
from supernet.loader import load
from tests.loader.support import layers

MOMENTS = pd.to_datetime(["2016-02-01 10:00", "2016-02-29 23:59", "2016-03-01 00:00", "2016-03-14 08:00"])
SECONDS = [int(moment.timestamp()) for moment in MOMENTS]
MONTHS = {"calls 2016-02": (True, {("a", "b"): 2}), "calls 2016-03": (True, {("a", "b"): 2})}


def log(write, times):
    return write("from,to,time / " + " / ".join(f'a,b,"{time}"' for time in times), "calls.csv")


@pytest.mark.parametrize(
    "times",
    [
        SECONDS,
        [second * 1000 for second in SECONDS],
        [second * 10**9 for second in SECONDS],
        (MOMENTS + pd.Timedelta(hours=2)).strftime("%Y-%m-%dT%H:%M:%S+02:00"),
        *(
            MOMENTS.strftime(pattern)
            for pattern in (
                *("%Y-%m-%d", "%Y-%m-%d %H:%M", "%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%Y", "%Y/%m/%d"),
                *("%d %b %Y", "%B %d, %Y", "%a %b %d %H:%M:%S +0000 %Y"),
            )
        ),
    ],
)
def test_spellings_of_time(write, times):
    assert layers(load.edges(log(write, times), window="month")) == MONTHS


def test_typed_times():
    frame = pd.DataFrame({"source": "a", "target": "b", "when": MOMENTS})
    assert layers(load.edges(frame, layer="calls", window="month")) == MONTHS


@pytest.mark.parametrize(
    ("times", "time_format", "layer"),
    [
        (["01/02/2016"], "%d/%m/%Y", "calls 2016-02"),
        (["01/02/2016"], "%m/%d/%Y", "calls 2016-01"),
        (["13/02/16"], "%d/%m/%y", "calls 2016-02"),
        ([20160201], "%Y%m%d", "calls 2016-02"),
        ([42401.5], "excel", "calls 2016-02"),
    ],
)
def test_an_ambiguous_time_is_asked_about(write, times, time_format, layer):
    with pytest.raises(InputError, match="--time-format"):
        load.edges(log(write, times), window="month")
    assert list(layers(load.edges(log(write, times), window="month", time_format=time_format))) == [layer]


def test_a_period_leaves_rows_out_and_marks_cut_windows(write):
    found = load.edges(log(write, MOMENTS), window="month", until="2016-03-14 08:00")
    assert [layer.properties for layer in found.to_layers()] == [
        {"series": "calls", "start": "2016-02-01T00:00:00", "end": "2016-03-01T00:00:00", "partial": False},
        {"series": "calls", "start": "2016-03-01T00:00:00", "end": "2016-04-01T00:00:00", "partial": True},
    ]
    assert [(account.read, account.left_out) for account in found.accounts] == [(2, 0), (1, 0), (1, 1)]
    assert load.edges(log(write, MOMENTS), since="2016-03").to_layers()[0].weight == 2


def test_windows_of_a_log_in_seconds(write):
    path = log(write, [18, 604_799, 604_800, 700_000])
    first, second = load.edges(path, window="7d").to_layers()
    assert (first.name, first.weight, first.properties["partial"]) == ("calls w1", 2, False)
    assert second.properties == {"series": "calls", "start": 604_800, "end": 1_209_600, "partial": True}
    assert load.edges(path, since=19, until="700000").to_layers()[0].weight == 2


@pytest.mark.parametrize(
    ("times", "options", "cause"),
    [
        (["2016-02-01", "2016-02-30"], {"window": "month"}, 'line 3: "time" is "2016-02-30"'),
        (["2016-02-01", ""], {"window": "month"}, 'line 3: "time" is empty'),
        ([1, 2], {"window": "month"}, "log of seconds"),
        ([1, 2], {"since": "2016-02-01"}, "should be seconds"),
        (MOMENTS, {"since": "1/2/2016"}, "a date such as"),
        (MOMENTS, {"since": "2017"}, "outside the period"),
        (MOMENTS, {"since": "2017", "until": "2016"}, "before until"),
        (MOMENTS, {"window": "1min"}, "limit is 1,000"),
        (MOMENTS, {"window": "month", "time_format": "%Q"}, "time_format"),
    ],
)
def test_mistakes_in_time(write, times, options, cause):
    with pytest.raises(InputError, match=cause):
        load.edges(log(write, times), **options)


def test_windows_with_dates_are_named_by_their_start(write):
    path = log(write, ["2024-01-03", "2024-01-09 13:00"])
    names = {window: list(layers(load.edges(path, window=window))) for window in ("week", "7d", "12h")}
    assert names == {
        "week": ["calls 2024-01-01", "calls 2024-01-08"],
        "7d": ["calls 2024-01-03"],
        "12h": ["calls 2024-01-03T00:00:00", "calls 2024-01-09T12:00:00"],
    }


@pytest.mark.parametrize(("second_day", "weights"), [(["ab"], [2, 1]), (["ab", "ba"], [1, 1])])
def test_a_log_is_mirrored_as_a_whole_or_not_at_all(second_day, weights):
    rows = [(*tie, day) for day, ties in {"2024-01-01": ["ab", "ba"], "2024-01-02": second_day}.items() for tie in ties]
    found = load.edges(pd.DataFrame(rows, columns=["source", "target", "time"]), window="day", undirected=True)
    assert [layer.weight for layer in found.to_layers()] == weights
