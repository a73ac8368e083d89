"""In Chromium on loopback: the time from a vote until the next clip is ready to play.

The listener is simulated, in a study that only this benchmark's data folder holds.
"""

import numpy as np

from benchmarks.serving import signed_in_browser
from benchmarks.workspace import Workspace, phonoscope

CANDIDATES = 4
# Votes at once when the options unlock, and notes how long the next clip of the batch takes.
LISTENER = """() => new Promise((resolve) => {
    const find = (selector) => document.querySelector(selector);
    const waits = [];
    let voted = null;
    new MutationObserver(() => {
        if (!find("#done").hidden) return resolve(waits);
        if (!find("#batch").hidden) return (voted = null), setTimeout(() => find("#begin").click());
        if (!find("#trial").dataset.ready) return;
        if (voted) waits.push(performance.now() - voted);
        voted = null;
        if (find("[data-option=equal]").ariaDisabled === "false") {
            voted = performance.now();
            find("[data-option=equal]").click();
        }
    }).observe(document.body, {
        subtree: true, attributeFilter: ["data-ready", "aria-disabled", "hidden"],
    });
    find("#begin").click();
})"""


def main() -> None:
    report = phonoscope("discover", Workspace(__doc__).learners()[0], "--json").json
    clusters = [each["id"] for each in report["clusters"] if each["candidate"]][:CANDIDATES]
    design = {"headphone_check": False, "practice": False}
    request = {"name": "simulated", "run": report["run"], "clusters": clusters, "design": design}
    with signed_in_browser() as (page, address):
        page.goto(page.request.post(f"{address}/api/v1/studies", data=request).json()["link"])
        page.click("#agree")
        page.fill("[name=first_language]", "simulated")
        for button in ("#about button", "#play-volume", "#volume-set"):
            page.click(button)
        page.wait_for_selector("#begin")
        waits = page.evaluate(LISTENER)
    median, high = np.percentile(waits, [50, 95])
    print(f"{len(waits)} votes: median {median:.0f} ms, 95th percentile {high:.0f} ms")


if __name__ == "__main__":
    main()
