import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser.researcher import follow, signed_in
from tests.helpers import answer, busiest_leftover, phonoscope, search

PASSWORD = "a long password"


def press(page, key):
    """A key that leads to a new page, which is then waited for."""
    page.locator("#viewer[data-ready]").wait_for()
    with page.expect_navigation():
        page.keyboard.press(key)


def test_from_a_run_to_table_4_with_two_annotators(run, link, new_page):
    """The labels are simulated."""
    finding, first = busiest_leftover(run), signed_in(new_page, link)
    address = first.url
    first.goto(f"{address}runs/1/clusters/{finding.id}")
    first.get_by_text("Make a queue").click()
    first.locator("[name=size]").fill("3")
    first.locator("[name=blind]").check()
    follow(first, "Make the queue")
    follow(first, "Start")

    phonoscope("password", "second", stdin=PASSWORD + "\n")
    second = new_page()
    second.goto(f"{address}queues/1")
    second.get_by_label("Name").fill("second")
    second.get_by_label("Password").fill(PASSWORD)
    follow(second, "Sign in")

    for page, key in [
        (first, "3"),
        (second, "n"),
        (second, "z"),
        (second, "3"),
        (first, "3"),
        (second, "3"),
        (first, "1"),
    ]:
        press(page, key)
    second.locator("#viewer[data-ready]").wait_for()
    second.keyboard.press("4")
    second.keyboard.type("ʋ")
    press(second, "Enter")
    expect(second.get_by_text("admin and second agree on 67% of 3 tokens")).to_be_visible()

    first.reload()
    follow(first, "Settle")
    expect(first.locator("#history")).to_contain_text("[ʋ]")
    press(first, "3")
    expect(first.locator("#alpha")).to_be_visible()
    expect(first.locator("#disputes")).to_have_count(0)

    first.goto(f"{address}runs/1/clusters/{finding.id}")
    follow(first, "Review")
    section = first.locator(f"#cluster-{finding.id}")
    expect(section).to_contain_text(re.compile(r"between /\w+/ and /\w+/ 3"))
    section.get_by_label("Name", exact=True).fill("odd")
    section.get_by_role("button", name="Accept").click()
    follow(first, "Publish 1 accepted candidate")
    with first.expect_download() as table:
        follow(first, "Table 4 (CSV)")
    member, *phones = csv.DictReader(table.value.path().open(encoding="utf-8"))
    assert (member["member"], member["kind"], int(member["tokens"]), len(phones)) == (
        "odd",
        "non-categorical",
        finding.size,
        39,
    )

    with first.expect_download() as report:
        follow(first, "Report")
    first.goto(report.value.path().rename(report.value.path().with_suffix(".html")).as_uri())
    first.get_by_role("heading", name="odd").click()
    assert (
        first.locator("audio").first.evaluate("audio => audio.play().then(() => audio.duration)")
        > 0.1
    )


def test_the_map_plays_a_dot_and_lists_a_lasso(run, link, new_page, api):
    page = signed_in(new_page, link)
    page.goto(page.url + "runs/1/map")
    box = page.locator("#map[data-drawn]").bounding_box()
    x, y = answer(api.get("runs/1/map"))["phone_points"][run.phones.index("s")]

    def at(across, down):
        return box["x"] + across * box["width"] / 1000, box["y"] + down * box["height"] / 1000

    page.set_viewport_size({"width": 1280, "height": 1100})
    with page.expect_response(re.compile(r"/tokens/\d+/word.wav")):
        page.mouse.click(*at(x, y))
    expect(page.locator("#pointed")).to_contain_text(re.compile("in cluster s"))
    page.mouse.move(*at(x - 30, y - 30))
    page.mouse.down()
    for corner in ((x + 30, y - 30), (x + 30, y + 30), (x - 30, y + 30)):
        page.mouse.move(*at(*corner))
    page.mouse.up()
    found = search(api, area=page.locator("[name=area]").input_value())
    assert {token["peaks"][0]["phone"] for token in found} == {"s"}
    expect(page.locator("#selection h2")).to_have_text(f"{len(found)} tokens in the lasso")

    looks = set()
    for change in (
        lambda: None,
        page.get_by_label("Native speech").check,
        lambda: page.get_by_label("Colour by").select_option("speaker"),
        lambda: follow(page, "Zoom in"),
    ):
        change()
        looks.add(page.evaluate("new Promise(requestAnimationFrame).then(() => map.toDataURL())"))
    assert len(looks) == 4
    page.reload()
    expect(page.locator("#selection h2")).to_have_text(f"{len(found)} tokens in the lasso")
    expect(page.get_by_label("Colour by")).to_have_value("speaker")


def test_the_slider_regroups_and_the_address_follows(run, link, new_page):
    page = signed_in(new_page, link)
    page.goto(page.url + "runs/1/groups")
    page.get_by_label("Threshold").fill("0.5")
    expect(page.locator("#groups h2")).to_contain_text("At 50%")
    assert page.url.endswith("?threshold=0.5")


def test_a_token_loops_slowly_at_its_pitch_and_its_edges_move_by_key_and_mouse(
    run, link, new_page, api
):
    page = signed_in(new_page, link)
    token = max(search(api, phone="aw"), key=lambda each: each["end"] - each["start"])
    page.goto(f"{page.url}runs/1/tokens/{token['id']}")
    page.locator("#viewer[data-ready]").wait_for()
    for key in "lhp":
        page.keyboard.press(key)
    expect(page.locator("audio")).to_have_js_property("readyState", 4)
    state = page.locator("audio").evaluate(
        "a => [a.loop, a.playbackRate, a.preservesPitch, a.duration]"
    )
    assert state == [
        True,
        0.5,
        True,
        pytest.approx(token["end"] - token["start"] + 0.15, abs=0.002),
    ]

    for key in "ssc":
        page.keyboard.press(key)
    page.keyboard.press("Escape")
    page.locator("#viewer").scroll_into_view_if_needed()
    handle = page.locator("[data-edge=end]").bounding_box()
    page.mouse.move(handle["x"] + 5, handle["y"] + 50)
    page.mouse.down()
    page.mouse.move(handle["x"] - 20, handle["y"] + 50)
    page.mouse.up()
    with page.expect_event("dialog") as question:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.keyboard.press("1")
    assert "not saved" in question.value.message
    press(page, "b")
    (move,) = answer(api.get("corpora/1/annotations"))["items"]
    assert move["start"] == pytest.approx(token["start"] + 0.01)
    assert token["end"] - 0.05 < move["end"] < token["end"] - 0.005
    press(page, "z")
    expect(page.locator("[name=start]")).to_have_value(f"{token['start']:.3f}")
