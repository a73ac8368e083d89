import pytest
from playwright.sync_api import expect

from tests.browser.conftest import DESKTOP, PHONE
from tests.browser.listener import enter, heard, vote
from tests.helpers import answer, eventually, tone_clips, tone_study
from tests.service.listeners import votes_of


@pytest.fixture
def study(api):
    return tone_study(api)


def tab_to(page, selector):
    for _ in range(20):
        if page.locator(selector).evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard cannot reach {selector}")


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_whole_path_works_by_keyboard_alone_and_passes_axe(api, new_page, audit, device):
    def activate(selector):
        expect(page.locator(selector)).to_be_visible()
        audit(page)
        tab_to(page, selector)
        page.keyboard.press("Enter")

    design = {"clips_per_role": 1, "practice": True, "headphone_check": True, "break_seconds": 1}
    study = tone_study(api, tone_clips(["th_s", "f_v"]), completion_code="C0DE", **design)
    page = new_page(device)
    page.goto(study["link"] + "?PROLIFIC_PID=p1")
    activate("#agree")
    expect(page.locator("#about")).to_be_visible()
    tab_to(page, "[name=first_language]")
    page.keyboard.type("Welsh")
    activate("#about button")
    activate("#play-volume")
    activate("#volume-set")
    activate("#play-noises")
    expect(page.locator("[data-interval='0']")).to_have_attribute("aria-disabled", "false")
    page.keyboard.press("2")
    expect(page.locator("#headphone-count")).to_have_text("2 of 6")
    activate("#skip-headphones")
    for part in (1, 2):
        expect(page.locator("#batch h1")).to_have_text(f"Part {part} of 2")
        expect(page.locator("#batch .sounds")).to_contain_text("as in “")
        expect(page.locator("#begin")).to_be_enabled()
        activate("#begin")
        for number in (1, 2):
            heard(page, number)
            expect(page.locator("#trial-count")).to_contain_text("Practice, with a synthetic voice")
            audit(page)  # axe passes over options while they are locked.
            page.keyboard.press("1")
            activate("#feedback button")
        for number, key in ((3, "3"), (4, "4"), (5, "u")):
            heard(page, number)
            expect(page.locator("#completion")).to_be_hidden()
            page.keyboard.press(key)
    expect(page.locator("#completion code")).to_have_text("C0DE")
    audit(page)
    assert [each["choice"] for each in votes_of(api, study)] == ["equal", "neither", None] * 2


def test_options_unlock_only_when_the_clip_has_ended_and_replays_are_counted(api, new_page):
    study = tone_study(api, tone_clips(seconds=2), replays=1)
    page = enter(new_page(), study["link"])
    page.keyboard.press("4")
    heard(page, 1)
    assert votes_of(api, study) == []
    page.keyboard.press("r")
    expect(page.locator("#replay")).to_contain_text("0 left")
    page.keyboard.press("r")
    page.keyboard.press("3")
    (cast,) = eventually(lambda: votes_of(api, study))
    assert (cast["choice"], cast["replays"]) == ("equal", 1)
    assert cast["response_ms"] > 2000


def test_a_double_click_a_reload_and_the_back_button_make_no_second_vote(api, new_page, study):
    page = enter(new_page(), study["link"])
    heard(page, 1)
    page.locator("[data-option=equal]").dblclick()
    heard(page, 2)
    page.reload()
    page.locator("#begin").click()
    vote(page, 2)
    heard(page, 3)
    page.goto("about:blank")
    page.go_back()
    page.locator("#begin").click()
    heard(page, 3)
    assert [each["position"] for each in votes_of(api, study)] == [0, 1]


def test_two_tabs_make_one_vote(api, new_page, study):
    page = enter(new_page(), study["link"])
    other = page.context.new_page()
    other.goto(study["link"])
    other.get_by_role("button", name="Play the noise").click()
    other.locator("#volume-set").click()
    other.locator("#begin").click()
    vote(other, 1, "neither")
    heard(other, 2)
    vote(page, 1, "equal")
    heard(page, 2)
    assert [each["choice"] for each in votes_of(api, study)] == ["neither"]


def lose_the_reply(route):
    route.fetch()
    route.abort()


@pytest.mark.parametrize(
    "fault",
    [lambda route: route.abort(), lambda route: route.fulfill(status=500), lose_the_reply],
    ids=["no connection", "server failure", "reply lost"],
)
def test_a_vote_that_is_not_acknowledged_is_held_shown_and_resent(api, new_page, study, fault):
    page = enter(new_page(), study["link"])
    heard(page, 1)
    page.route("**/answers", fault)
    vote(page, 1)
    expect(page.locator("#trouble")).to_contain_text("Your answer is held")
    expect(page.locator("#trial-count")).to_contain_text("clip 1 of")
    page.unroute_all(behavior="wait")
    heard(page, 2)
    expect(page.locator("#trouble")).to_be_hidden()
    assert len(votes_of(api, study)) == 1


def test_a_held_vote_outlives_its_page(api, new_page, study):
    page = enter(new_page(), study["link"])
    heard(page, 1)
    page.route("**/answers", lambda route: route.abort())
    vote(page, 1, "neither")
    expect(page.locator("#trouble")).to_be_visible()
    later = page.context.new_page()
    page.close()
    assert votes_of(api, study) == []
    later.goto(study["link"])
    later.locator("#begin").click()
    heard(later, 2)
    assert [each["choice"] for each in votes_of(api, study)] == ["neither"]


def test_blocked_audio_neither_hangs_the_test_nor_lets_it_go_on(api, new_page, study):
    page = new_page()
    page.add_init_script("""
        const resume = AudioContext.prototype.resume;
        AudioContext.prototype.resume = function () {
            window.audio = this;
            return window.blocked ? new Promise(() => {}) : resume.call(this);
        };""")
    heard(enter(page, study["link"]), 1)
    page.evaluate("window.blocked = true; audio.suspend()")
    vote(page, 1)
    expect(page.locator("#trouble")).to_contain_text("did not play")
    page.keyboard.press("3")
    page.evaluate("window.blocked = false")
    page.locator("#replay").click()
    heard(page, 2)
    assert len(votes_of(api, study)) == 1


@pytest.mark.parametrize(("rate", "seconds"), [(8000, 0.5), (96_000, 0.01)])
def test_any_sample_rate_and_very_short_clips_play_at_their_length(api, new_page, rate, seconds):
    page = new_page()
    page.add_init_script("""
        navigator.audioSession = {type: "auto"};
        const start = AudioBufferSourceNode.prototype.start;
        AudioBufferSourceNode.prototype.start = function () {
            window.played = [this.buffer.duration, navigator.audioSession.type];
            start.call(this);
        };""")
    heard(enter(page, tone_study(api, tone_clips(seconds=seconds, rate=rate))["link"]), 1)
    # "playback" is what lets an iPhone sound in silent mode; no iPhone is tested here.
    assert page.evaluate("played") == [pytest.approx(seconds + 0.55, abs=0.001), "playback"]


def test_a_listener_can_withdraw(api, new_page, study):
    page = enter(new_page(PHONE), study["link"])
    vote(page, 1)
    heard(page, 2)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_text("Pause or withdraw").tap()
    page.get_by_role("button", name="Withdraw and erase").tap()
    expect(page.get_by_role("heading", name="You have withdrawn")).to_be_visible()
    assert votes_of(api, study) == answer(api.get("studies/1/listeners"))["items"] == []
