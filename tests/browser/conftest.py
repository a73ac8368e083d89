"""A real server, and Chromium. A script error or a blocked resource fails the test."""

import shutil
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import COMMAND, new_token, running, sign_in_link

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--autoplay-policy=document-user-activation-required"]
        )


@pytest.fixture
def link(request):
    """Starts the server, and gives the sign-in link that it prints."""
    if "run" in request.fixturenames:
        request.getfixturevalue("run")
    worker = "--worker" if request.node.get_closest_marker("worker") else "--no-worker"
    with running(COMMAND, "serve", "--port", 0, worker) as server:
        yield sign_in_link(server)


@pytest.fixture
def api(link):
    address = link.partition("/sign-in")[0] + "/api/v1"
    headers = {"Authorization": f"Bearer {new_token()}"}
    with httpx2.Client(base_url=address, headers=headers, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def new_page(browser):
    contexts, errors = [], []

    def open_page(device=DESKTOP):
        contexts.append(browser.new_context(**device))
        contexts[-1].on("weberror", lambda event: errors.append(str(event.error)))
        contexts[-1].on("console", lambda m: "Security Policy" in m.text and errors.append(m.text))
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def audit():
    """Checks a page for serious axe-core findings, and for spilling sideways."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed; run npm install")

    def check(page):
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run()")["violations"]
        serious = [v for v in found if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"]) for v in serious] == [], page.url
        assert (
            page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        ), page.url

    return check
