"""How pages send forms and swap in answers, when the answers are slow, bad or missing."""

from itertools import chain, repeat

import pytest
from playwright.sync_api import expect

from tests.browser.researcher import follow, signed_in
from tests.helpers import answer

MEGABYTE = {"name": "a.zip", "mimeType": "application/zip", "buffer": bytes(2**20)}


@pytest.fixture
def page(link, new_page):
    return signed_in(new_page, link)


def test_an_upload_shows_its_progress_and_outlasts_a_lost_connection(page):
    follow(page, "Corpora")
    page.get_by_label("Name").fill("class")
    page.get_by_label("Or a zip").set_input_files(MEGABYTE)
    page.context.set_offline(True)
    follow(page, "Upload and preview")
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")

    page.context.set_offline(False)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 2**20}
    network.send("Network.emulateNetworkConditions", slow)
    follow(page, "Upload and preview")
    page.locator("progress[value^='0.']").wait_for()
    page.wait_for_url("**/jobs/1")


def test_a_job_is_followed_past_a_failure_and_a_script_to_a_slow_page(page, api):
    answer(api.post("corpora", data={"name": "class"}, files={"files": ("a.zip", b"0")}))
    script = '<script src="/added.js"></script>'
    polling = 'hx-get="/jobs/1" hx-trigger="every 50ms" hx-select="#job" hx-swap="outerHTML"'
    answers = chain(
        [{"status": 502, "body": "Bad gateway"}],
        [{"body": f'<div id="job" {polling}>Nearly{script}</div>'}],
        repeat({"headers": {"HX-Redirect": "/runs"}}),
    )
    asked, held = [], []
    page.goto(page.url + "jobs/1")
    page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
    page.route("**/runs", lambda route: held.append(route))
    with page.expect_request("**/runs"):
        page.route("**/jobs/1", lambda route: route.fulfill(**next(answers)))
    page.wait_for_timeout(500)
    assert [name for name in asked if name != "1"] == ["runs"]
    held[0].continue_()
    page.wait_for_url("**/runs")


def test_a_wrong_password_is_refused_in_place(page):
    follow(page, "Account")
    page.get_by_label("New password").fill("a long password")
    follow(page, "Save password")
    page.get_by_role("heading", name="Sounds between phonemes").wait_for()
    follow(page, "Account")
    page.get_by_label("Current password").fill("a wrong password")
    page.get_by_label("New password").fill("another long password")
    follow(page, "Save password")
    expect(page.get_by_role("alert")).to_contain_text("the current password is wrong")
    expect(page.get_by_label("New password")).to_have_value("another long password")
