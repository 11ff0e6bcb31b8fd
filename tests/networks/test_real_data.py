import pytest

import supernet as sn
from supernet.loader import load


def test_beer(shared):
    dump = load.stackexchange(shared / "data/se-beer/beer.stackexchange.com.7z")
    layers = {layer.name: layer for layer in dump.to_layers()}
    table = sn.correlate([layers[name] for name in ("answer", "comment", "accept")]).table
    comment, accept = table.iloc[0], table.iloc[1]
    assert comment["nodes"] == 713 and comment["correlation"] == pytest.approx(0.3169652, abs=1e-7)
    assert accept[["correlation", "transposed_correlation"]].tolist() == pytest.approx([0.06, 0.78], abs=0.005)
    assert accept["agreement"] == "agree reversed"


def test_copenhagen_has_no_trend_between_calls_and_texts(shared):
    layers = []
    for name, source, target in ("calls", "caller", "callee"), ("sms", "sender", "recipient"):
        path = shared / f"data/copenhagen-networks/{name}.csv"
        layers += load.edges(path, layer=name, source=source, target=target, time="timestamp", window="7d").to_layers()
    result = sn.correlate(layers)
    weeks = result.drift.query("against == 'sms'")
    assert weeks["nodes"].tolist() == [496] * 4 and weeks["correlation"].is_monotonic_increasing
    assert weeks["binary_correlation"].between(0.5, 0.54).all()
    assert "calls shows no firm trend in its agreement with sms" in result.findings()[1]


def test_copenhagen_women_befriend_each_other(shared):
    folder = shared / "data/copenhagen-networks"
    (friends,) = load.edges(folder / "fb_friends.csv", undirected=True).to_layers()
    result = sn.regress(friends, [], load.entities(folder / "genders.csv").attributes(), same=["female"])
    women = result.categories.iloc[1]
    assert result.table.loc[1, "p_value"] > 0.2 and women["p_value"] < 0.01
    assert women["density"] / women["mixed_density"] == pytest.approx(2, abs=0.1)
    assert "shows nothing" in result.findings()[1] and "both female = 1" in result.findings()[1]
