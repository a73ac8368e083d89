"""The Assess pages. Chromium's fake microphone plays a synthetic learner."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from app import scripting
from phonoscope import audio
from tests.browser.conftest import PHONE
from tests.browser.researcher import follow, signed_in
from tests.service.test_assessing import OTHER_TEXT, reading_in


@pytest.fixture
def browser(browser, speech, tmp_path):
    heard = tmp_path / "microphone.wav"
    heard.write_bytes(
        audio.wav_bytes(audio.read(reading_in(speech, "learners")[0], 48_000), 48_000)
    )
    fake = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    launched = browser.browser_type.launch(
        executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
        args=[*fake, f"--use-file-for-fake-audio-capture={heard}%noloop"],
    )
    yield launched
    launched.close()


def test_a_learner_records_and_hears_a_word_and_then_the_teacher(
    speech, link, short_worker, new_page, audit
):
    path, text = reading_in(speech, "learners")
    scripting.assess(path)  # The model is loaded before a request waits for it.
    page = signed_in(new_page, link, PHONE)
    follow(page, "Assess")
    page.get_by_label("The text").fill(OTHER_TEXT)
    follow(page, "Record")
    expect(page.get_by_role("status")).to_contain_text("Recording")
    page.wait_for_timeout(1000 * audio.measure(path)[0] + 500)
    follow(page, "Stop")
    expect(page.get_by_role("status")).to_contain_text("Recorded")
    assert page.evaluate("document.querySelector('[name=recording]').files[0].name").endswith(
        "webm"
    )
    send = page.get_by_role("button", name="Assess")
    send.click()
    expect(page.get_by_role("alert")).to_contain_text("does not sound like")
    audit(page)

    page.get_by_label("The text").fill(text)
    send.click()
    expect(page.locator("#lesson .tag")).to_have_text("synthetic speech")
    expect(page.locator(".word b")).to_have_text(text.lower()[:-1].split())
    expect(page.get_by_role("img", name="Distance matrix").locator("polyline")).to_be_visible()
    audit(page)
    for button in (page.locator(".word").nth(1), page.locator(".phone").nth(3)):
        with (
            page.expect_response(re.compile(r"teacher\.wav\?start")) as teacher,
            page.expect_response(re.compile(r"student\.wav\?start")) as student,
        ):
            button.click()
        assert (student.value.ok, teacher.value.ok) == (True, True)
        expect(button).not_to_have_class(re.compile("playing|failed"))
