from playwright.sync_api import expect

from tests.browser.conftest import PHONE
from tests.browser.researcher import follow
from tests.helpers import COMMAND, running
from tests.released.folders import open_first_release


def test_an_invited_researcher_erases_a_speaker_after_reading_what_goes(
    application, tmp_path, new_page, audit
):
    api, record = open_first_release(application, tmp_path)
    with running(COMMAND, "serve", "--port", 0, "--no-worker") as server:
        address = server.stdout.readline().split()[-1]
        admin = new_page()
        admin.set_extra_http_headers({"Authorization": f"Bearer {record['tokens']['first']}"})
        admin.goto(f"{address}/people")
        admin.get_by_role("textbox", name="Name").fill("Ben")
        admin.locator("form.narrow select").select_option("researcher")
        follow(admin, "Make an invitation")

        page = new_page(PHONE)
        page.goto(admin.locator("#invitation").input_value())
        audit(page)
        page.locator("[type=password]").fill("a long password")
        page.keyboard.press("Enter")
        follow(page, "synthetic-learners")
        page.locator("summary", has_text="4 speakers").click()
        follow(page, "Erase synthetic-03")
        expect(page.get_by_text("so its Table 3 changes")).to_be_visible()
        audit(page)
        follow(page, "Erase")
        assert api.get("corpora/1/speakers").json()["total"] == 4
        page.get_by_role("checkbox").check()
        follow(page, "Erase")
        expect(page.get_by_role("heading", name="What went")).to_be_visible()
        assert api.get("corpora/1/speakers").json()["total"] == 3
