import re

import numpy as np
import pytest
from playwright.sync_api import expect

from app import scripting
from tests.browser.conftest import PHONE
from tests.browser.listener import enter, vote
from tests.browser.researcher import follow, signed_in
from tests.helpers import (
    answer,
    busiest_leftover,
    eventually,
    tone_clips,
    tone_study,
    write_files,
    zipped,
)
from tests.service.listeners import votes_of

LONG_MS = 180_000


@pytest.mark.worker
def test_from_upload_to_table_3(speech, link, new_page, api):
    page = signed_in(new_page, link)
    follow(page, "Import recordings")
    page.get_by_label("Name").fill("class")
    page.get_by_label("A folder").set_input_files(speech / "learners")
    page.get_by_text("Pronunciations and labels").click()
    page.get_by_label("The speech is synthesised").check()
    follow(page, "Upload and preview")
    page.get_by_role("button", name="Import", exact=True).click(timeout=LONG_MS)
    # The preview has the same counts, but no role.
    expect(page.get_by_text("Learners · 6 speakers · 36 utterances")).to_be_visible(timeout=LONG_MS)

    follow(page, "Start a run")
    page.get_by_text("Clustering and grouping").click()
    page.locator("[name=k]").fill("1")
    follow(page, "Start the run")
    expect(page.get_by_role("alert")).to_contain_text("k: Input should be greater")
    page.locator("[name=k]").fill("50")
    page.locator("[name=consensus]").uncheck()
    follow(page, "Start the run")
    expect(page.get_by_role("heading", name="Run 1")).to_be_visible(timeout=LONG_MS)
    report = answer(api.get("runs/1"))
    assert report["parameters"]["consensus"] is False

    usable = [c for c in report["clusters"] if c["group"] == 3 and c["status"] != "silence"]
    chosen = max(usable, key=lambda cluster: cluster["size"])
    page.goto(f"{page.url}/clusters/{chosen['id']}")
    with page.expect_response(re.compile(r"/tokens/\d+/word.wav")) as sound:
        page.get_by_role("button", name="Play word").first.click()
    assert sound.value.ok
    page.go_back()
    page.locator(f"[name=cluster][value='{chosen['id']}']").evaluate("box => box.checked = true")
    follow(page, "Make a study of the ticked clusters")
    page.get_by_text("Listeners", exact=True).click()
    page.locator("[name=headphone_check]").uncheck()
    page.locator("[name=practice]").uncheck()
    follow(page, "Make and open it")

    listener = enter(new_page(PHONE), page.locator("#link").input_value())
    trials = int(re.search(r"clip 1 of (\d+)", listener.locator("#trial-count").inner_text())[1])
    assert trials > 20
    for number in range(1, trials + 1):
        vote(listener, number, "equal" if number % 3 else "neither")
    expect(listener.get_by_role("heading", name="Thank you")).to_be_visible()

    votes = votes_of(api, {"id": 1})
    share = np.mean([v["choice"] == "equal" for v in votes if v["role"] == "candidate"])
    assert len(votes) == trials
    follow(page, "Results")
    expect(page.locator("#table3 tr", has_text="Equally similar")).to_contain_text(f"{share:.1%}")
    expect(page.get_by_role("img", name="as pies")).to_be_visible()


@pytest.mark.worker
def test_training_and_table_1_run_as_jobs_from_the_browser(run, link, new_page):
    page = signed_in(new_page, link)
    follow(page, "Models")
    page.get_by_text("Train one of the papers' models").click()
    page.locator("[name=name]").fill("small")
    for corpus in ("learners", "natives"):
        page.locator(f"[name=corpora][value={corpus}]").check()
    for name, value in {"layers": "1", "units": "16", "max_epochs": "2"}.items():
        page.locator(f"[name={name}]").fill(value)
    follow(page, "Train")
    expect(page.get_by_role("img", name="Loss in each epoch")).to_be_visible(timeout=LONG_MS)

    follow(page, "Models")
    page.get_by_text("make Table 1", exact=False).first.click()
    page.get_by_label("Values of k").fill("5, 8")
    follow(page, "Make Table 1")
    expect(page.get_by_role("row", name="small, state-based")).to_be_visible(timeout=LONG_MS)


def test_a_study_of_own_clips_is_audited_previewed_and_opened(link, new_page, api, tmp_path):
    page = signed_in(new_page, link)
    follow(page, "Studies")
    follow(page, "upload clips of your own")
    page.locator("[name=name]").fill("Tones")
    page.locator("[name=clips]").set_input_files(
        write_files(tmp_path, {"c.zip": zipped(tone_clips())}) / "c.zip"
    )
    page.get_by_text("Clips and batches").click()
    with page.expect_request("**/estimate?*") as estimate:
        page.locator("[name=clips_per_role]").fill("5")
    assert "multipart" not in estimate.value.headers["content-type"]
    expect(page.locator("#estimate")).to_contain_text("at least 24 listeners")
    follow(page, "Save as a draft")
    page.wait_for_url("**/studies/1")
    follow(page, "Clips")
    follow(page, "Drop")
    expect(page.locator("#clip-1")).to_contain_text("dropped")
    follow(page, "Design")
    page.locator("[name=consent]").fill("<i>Our</i> terms")
    follow(page, "Save the design")
    follow(page, "Preview as a listener")
    expect(page.get_by_text("<i>Our</i> terms")).to_be_visible()
    follow(page, "Back to the study")
    follow(page, "Open the study")
    expect(page.locator("#link")).to_be_visible()
    assert answer(api.get("studies/1"))["design"]["clips_per_role"] == 5


def test_a_frozen_study_still_takes_a_completion_code(link, new_page, api):
    study = tone_study(api)
    vote(enter(new_page(), study["link"]), 1)
    eventually(lambda: votes_of(api, study))
    page = signed_in(new_page, link)
    page.goto(page.url + "studies/1/design")
    page.get_by_label("Completion code").fill("LATE")
    follow(page, "Save these two")
    page.wait_for_url("**/studies/1")
    assert answer(api.get("studies/1"))["design"] == study["design"] | {"completion_code": "LATE"}


def test_the_sign_in_link_works_once_and_a_password_takes_over(link, new_page):
    page, other = signed_in(new_page, link), signed_in(new_page, link)
    follow(page, "Set a password")
    page.get_by_label("New password").fill("a long password")
    follow(page, "Save password")
    expect(page.get_by_role("heading", name="Sounds between phonemes")).to_be_visible()
    other.get_by_label("Name").fill("admin")
    other.get_by_label("Password").fill("a long password")
    follow(other, "Sign in")
    expect(other.get_by_role("heading", name="Sounds between phonemes")).to_be_visible()


def test_every_page_fits_a_phone_and_passes_axe(run, link, new_page, api, audit):
    scripting.sweep("learners", ks=[5], restarts=1)
    answer(api.post("runs", json={"corpus": "learners"}))
    cluster = busiest_leftover(run).id
    scripting.decide(1, cluster, "accepted", "tester")
    scripting.publish(1, "set", "tester")
    answer(api.post("runs/1/queues", json={"name": "queue"}))
    listener = enter(new_page(), tone_study(api)["link"])
    for number in (1, 2, 3):
        vote(listener, number)
    page = signed_in(new_page, link, PHONE)
    address = page.url
    paths = (
        "account corpora corpora/1 runs runs/new runs/1 jobs/1 models sweeps/1"
        " models/shipped/default studies studies/new studies/new?run=1&cluster=0 studies/1"
        " studies/1/results studies/1/clips studies/1/design sign-in queues/1/0"
        f" runs/1/clusters/{cluster} runs/1/map runs/1/charts runs/1/groups runs/1/tokens"
        " runs/1/tokens/5 runs/1/speakers runs/1/speaker?name=synthetic-01 runs/1/labels"
        " runs/1/compare?other=1 runs/1/review phoneme-sets phoneme-sets/1"
    )
    for path in ["", *paths.split()]:
        assert page.goto(address + path).ok, path
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        audit(page)
