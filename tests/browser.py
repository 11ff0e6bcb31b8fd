"""Headless Chromium, and what every report must do in it.

A conftest.py imports the fixtures `browser` and `page`, and a test calls `check_report(page, path)`.
"""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 375, "height": 740}
CYTOSCAPE = "document.getElementById('network-canvas')._cyreg.cy"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No chromium on PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=found) as launched:
        yield launched


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=DESKTOP, offline=True) as context:
        yield context.new_page()


def check_report(page, path):
    """Open a report and use it as a reader would, at desktop and at phone width."""
    with opened(page, path):
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        targets = page.eval_on_selector_all("a[href^='#']", "links => links.map((a) => a.getAttribute('href'))")
        ids = page.eval_on_selector_all("[id]", "found => found.map(({id}) => '#' + id)")
        assert set(targets) <= set(ids) and len(ids) == len(set(ids))
        if page.locator("#network").count():
            _explore(page)
        for size in PHONE, DESKTOP:
            page.set_viewport_size(size)
            page.evaluate("new Promise(requestAnimationFrame)")
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]


@contextmanager
def opened(page, path):
    """The report in the page. Any console message, error, dialog or request meanwhile fails the test."""
    address, problems = Path(path).resolve().as_uri(), []
    listeners = {
        "console": lambda message: problems.append(message.text),
        "pageerror": lambda error: problems.append(error.stack),
        "dialog": lambda dialog: problems.append(dialog.message) or dialog.dismiss(),
        "request": lambda sent: sent.url.startswith((address, "data:")) or problems.append(sent.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    try:
        page.goto(address)
        expect(page.locator("[aria-busy]")).to_have_count(0)
        yield page
    finally:
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        assert not problems, problems


def search(page, text):
    page.fill("#network-search", text)
    page.press("#network-search", "Enter")


def drawn(page, elements="nodes"):
    """The data of the drawing's nodes or edges."""
    return page.evaluate(f"{CYTOSCAPE}.{elements}().map((element) => element.data())")


def click_node(page, node):
    position = page.evaluate(f"id => {CYTOSCAPE}.getElementById(id).renderedPosition()", node["id"])
    page.locator("#network-canvas").scroll_into_view_if_needed()
    page.evaluate("new Promise(requestAnimationFrame)")  # Cytoscape.js learns of the scrolling a frame later
    page.click("#network-canvas", position=position)


def _explore(page):
    heading, status = page.locator("#network-panel h3"), page.locator("#network-status")
    if heading.text_content() == "Communities":
        community = drawn(page)[0]
        click_node(page, community)
        expect(status).to_contain_text(f"Community {community['label'].partition(':')[0]}")
    click_node(page, max(drawn(page), key=lambda node: node["size"]))
    expect(page.locator("#network-panel summary").first).to_contain_text("neighbour")
    name, everything = heading.text_content(), len(drawn(page, "edges"))
    assert everything > 0
    page.select_option("#network-layer", index=page.locator("#network-layer option").count() - 1)
    assert len(drawn(page, "edges")) <= everything
    page.locator("#network-panel li button").first.click()
    search(page, name)
    expect(heading).to_have_text(name)
