import gzip
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import supernet as sn
from supernet.report.explorer import view
from supernet.report.page import write_report
from tests.browser import check_report, click_node, drawn, opened, search
from tests.report.samples import AWKWARD, Sample
from tests.support import BARBELL, incidence, layer


def partition(communities):
    table = pd.DataFrame({"entity": list(communities), "community": list(communities.values())})
    return Sample(table=table, analysis="communities")


def rows(page, heading):
    section = page.locator("#network-panel details", has=page.locator("summary", has_text=heading))
    return [row.locator("> *").all_text_contents() for row in section.locator("li").all()]


def unpacked(found):
    data = json.loads(gzip.decompress(found.packed))
    ids = np.array(data["ids"])
    ties = {
        own["name"]: dict(
            zip(
                zip(ids[np.cumsum(own["sources"], dtype=int)], ids[own["targets"]], strict=True),
                own["weights"],
                strict=True,
            )
        )
        for own in data["layers"]
    }
    return data, ties


@pytest.fixture(scope="module")
def planted():
    """25 rings of 400, 385, ... members, and in a second layer a tie from each ring's first to the next's."""
    members = [[f"{ring}-{n}" for n in range(400 - 15 * ring)] for ring in range(25)]
    rings = pd.DataFrame(
        [(ids[n - 1], ids[n]) for ids in members for n in range(len(ids))], columns=["source", "target"]
    )
    bridges = pd.DataFrame({"source": [ids[0] for ids in members[:-1]], "target": [ids[0] for ids in members[1:]]})
    layers = [sn.Layer.from_pandas(rings, name="ring", directed=False), sn.Layer.from_pandas(bridges, name="bridge")]
    return layers, {"c": partition({id: ring for ring, ids in enumerate(members) for id in ids})}


def test_search_switch_and_click_show_ties_and_reasons(page, tmp_path):
    friend, reply = layer(BARBELL, "friend"), layer("ab:2 ba:5 af", "reply", directed=True)
    tags = incidence({"a": {"x": 3, "y": 4}, "b": {"x": 4, "y": 3}, "f": {"y": 5}, "z": "w"})
    tags = replace(tags, column_names=pd.Index(["Waltz", "Xylophone", "Yodel"]))
    results = {
        "communities": partition(dict(zip("abcdef", [1, 1, 1, 2, 2, 2], strict=True))),
        "similar": sn.similar(tags, friend),
    }
    attributes = pd.DataFrame({"name": ["Zoë", None], "city": ["Oslo", "Quito"]}, index=["a", "f"])
    path = write_report(
        tmp_path / "r.html",
        results,
        title="t",
        layers=[friend, reply],
        network=sn.Supernetwork(interests=tags),
        attributes=attributes,
    )
    with opened(page, path):
        colours = {node["label"]: node["colour"] for node in drawn(page)}
        assert colours["Zoë"] == colours["b"] == colours["c"] != colours["d"] == colours["e"] == colours["f"]
        assert len(drawn(page, "edges")) == 8
        page.select_option("#network-layer", label="reply")
        assert sorted(edge["strength"] for edge in drawn(page, "edges")) == [1, 7]

        search(page, "zoe")
        assert rows(page, "reply") == [["b", "2 out, 5 in"], ["f", "1 out"]]
        assert sorted(rows(page, "friend: 2")) == [["b", "1"], ["c", "1"]]
        assert rows(page, "Most similar")[:2] == [
            ["b", "0.97", "friends; profiles 0.96 alike"],
            ["f", "0.56", "profiles 0.80 alike"],
        ]
        assert page.locator(".tag").all_text_contents() == ["Yodel", "Xylophone"]

        click_node(page, next(node for node in drawn(page) if node["label"] == "f"))
        expect(page.locator("#network-panel")).to_contain_text("city: Quito")
        assert rows(page, "reply") == [["Zoë", "1 in"]]
        page.select_option("#network-colour", label="city")
        assert page.locator("#network-legend li").all_text_contents() == ["Oslo", "Quito", "other or none"]

        search(page, "z")
        expect(page.locator("#network-status")).to_contain_text("Around z. 0 neighbours.")
        search(page, "nobody")
        expect(page.locator("#network-matches")).to_contain_text("No entity")


def test_awkward_ids_are_found_and_shown_as_text(page, tmp_path):
    ties = pd.DataFrame({"source": AWKWARD, "target": np.roll(AWKWARD, 1)})
    tags = sn.Incidence.from_pandas(ties)
    path = write_report(
        tmp_path / "r.html",
        {"c": partition({text: text for text in AWKWARD})},
        title="t",
        layers=[sn.Layer.from_pandas(ties)],
        network=sn.Supernetwork(interests=tags),
        attributes=pd.DataFrame({AWKWARD[0]: AWKWARD}, index=AWKWARD),
    )
    with opened(page, path):
        for text, target in ties.itertuples(index=False):
            search(page, text)
            assert page.text_content("#network-panel h3") == text
            assert page.text_content(".tag") == target
            assert [target, "1 out"] in rows(page, "layer")
            assert page.locator("b, img").count() == 0


def test_a_large_network_opens_by_community_and_says_what_it_leaves_out(page, tmp_path, planted):
    layers, results = planted
    check_report(page, write_report(tmp_path / "r.html", results, title="t", layers=layers))
    status = page.locator("#network-status")
    page.click("#network-home")
    expect(status).to_contain_text("The 20 largest of 25 communities.")
    assert [edge["strength"] for edge in drawn(page, "edges")] == [1] * 19
    page.select_option("#network-layer", label="ring")
    assert drawn(page, "edges") == []
    click_node(page, drawn(page)[2])
    expect(status).to_contain_text("Community 2. The 120 best-connected of 370 members.")
    assert {node["label"].split("-")[0] for node in drawn(page)} == {"2"}
    page.click("#network-home")
    page.click("text=Draw the 300 best-connected entities")
    assert {f"{ring}-0" for ring in range(25)} <= {node["label"] for node in drawn(page)}
    search(page, "24-7")
    assert {node["label"] for node in drawn(page)} == {"24-6", "24-7", "24-8"}


def test_a_large_network_without_communities_shows_its_best_connected(page, tmp_path, planted):
    check_report(page, write_report(tmp_path / "r.html", {}, title="t", layers=planted[0]))
    expect(page.locator("#network-status")).to_contain_text("The 700 best-connected of 5,500 entities")


def test_past_the_limit_on_ties_each_entity_keeps_its_heaviest(monkeypatch):
    monkeypatch.setattr(view, "MAX_TIES", 4)
    layers = [layer("ab:1 ac:3 ad:2 bc:1 bd:5 ca:1", directed=True)]
    found = view.network_view({}, layers, sn.Supernetwork(), pd.DataFrame())
    assert unpacked(found)[1] == {"layer": {("a", "c"): 3, ("b", "d"): 5, ("c", "a"): 1}}
    assert found.notes == ["This file holds 3 of the 6 ties: each entity's heaviest to others in it."]


def test_past_the_limit_on_bytes_the_least_connected_entities_go(monkeypatch, planted):
    layers, _ = planted
    monkeypatch.setattr(view, "MAX_BYTES", 12_000)
    found = view.network_view({}, layers, sn.Supernetwork(), pd.DataFrame())
    data, ties = unpacked(found)
    assert len(found.packed) <= 12_000 and len(ties["bridge"]) == 24
    assert f"holds the {len(data['ids']):,} best-connected of 5,500 entities" in found.notes[0]


def test_a_pair_over_a_threshold_is_listed_for_both_of_its_entities():
    results = {"similar": sn.similar(incidence({"a": "xy", "b": "xy", "c": "z"}), threshold=0.5)}
    data, _ = unpacked(view.network_view(results, [layer("ac bc")], sn.Supernetwork(), pd.DataFrame()))
    (similar,) = data["lists"]
    pairs = zip(np.cumsum(similar["owners"]), similar["items"], strict=True)
    assert [data["ids"][owner] + data["ids"][item] for owner, item in pairs] == ["ab", "ba"]
