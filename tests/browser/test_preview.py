import numpy as np
import soundfile
from playwright.sync_api import expect

from tests.annotation_files import textgrid
from tests.browser.conftest import PHONE
from tests.browser.researcher import follow, signed_in
from tests.helpers import answer, write_files
from tests.service.test_importing import finished


def test_tiers_are_chosen_in_the_preview(speech, tmp_path, link, new_page, api, audit):
    samples, rate = soundfile.read(speech / "natives" / "synthetic-01" / "synthetic-01-01.flac")
    tiers = {"<b>Wort</b>": [(0.2, 0.9, "as")], "Laut": [(0.2, 0.5, "AE1"), (0.5, 0.9, "Z")]}
    folder = write_files(tmp_path / "ann", {"a.TextGrid": textgrid(tiers), "lost.txt": "hello"})
    soundfile.write(folder / "a.wav", np.clip(5 * samples, -1, 1), rate)
    page = signed_in(new_page, link)

    def submit(button):
        """This process does the job, which spares starting a worker."""
        follow(page, button)
        page.wait_for_url("**/jobs/*")
        job = answer(api.get(f"jobs/{page.url.rpartition('/')[2]}"))
        assert finished(api, job)["state"] == "done"

    follow(page, "Import recordings")
    page.get_by_label("Name").fill("class")
    page.get_by_label("A folder").set_input_files(folder)
    submit("Upload and preview")
    expect(page.get_by_text("2 speakers · 3 utterances")).to_be_visible()
    expect(page.get_by_role("row", name="lost.txt")).to_contain_text("its audio is missing")

    page.get_by_label("Role of <b>Wort</b>").select_option("words")
    page.get_by_label("Role of Laut").select_option("phones")
    submit("Preview with these tiers")
    expect(page.get_by_text("1 speaker · 1 utterance")).to_be_visible()
    expect(page.get_by_role("cell", name="ae z", exact=True)).to_be_visible()
    expect(page.get_by_text("the audio is clipped")).to_be_visible()
    page.set_viewport_size(PHONE["viewport"])
    audit(page)

    submit("Import")
    expect(page.get_by_text("2 phone tokens")).to_be_visible()
    assert [each["name"] for each in answer(api.get("corpora/1/speakers"))["items"]] == ["ann"]
