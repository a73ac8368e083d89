"""Lee et al.'s experiments, from their form to their tables."""

from playwright.sync_api import expect

from app.experiments.requests import ExperimentRequest
from app.experiments.running import run_experiment
from app.jobs.lease import perform
from tests.browser.conftest import PHONE
from tests.browser.researcher import follow, signed_in
from tests.students import TINY, import_students


def test_the_experiments_run_from_their_page(link, new_page, audit, tmp_path):
    labels = import_students(tmp_path)
    page = signed_in(new_page, link, PHONE)
    follow(page, "Models")
    follow(page, "Lee et al.'s experiments")
    page.get_by_label("Learners to train on").select_option("test")
    page.get_by_label("Other learners to test on").select_option("test")
    page.locator("[name=files]").set_input_files(labels)
    for name, value in (TINY | {"max_batches": 2}).items():
        page.locator(f"[name={name}]").fill(str(value))
    follow(page, "Run the experiments")
    expect(page.get_by_role("alert")).to_contain_text("is in both")
    audit(page)

    page.get_by_label("Learners to train on").select_option("training")
    follow(page, "Run the experiments")
    page.wait_for_url("**/jobs/1")
    perform(1, lambda stored, said: run_experiment(ExperimentRequest(**stored), said))
    expect(page.get_by_role("heading", level=1)).to_contain_text("Experiment 1: test")
    expect(page.locator("h1 .tag")).to_have_text("synthetic speech")
    expect(page.get_by_role("row", name="GOP 70.0")).to_be_visible()
    expect(page.get_by_text("stopped after 2 batches")).to_be_visible()
    audit(page)
