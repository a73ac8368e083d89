"""Steps of a simulated listener in the browser."""

from playwright.sync_api import expect


def enter(page, link):
    page.goto(link)
    page.get_by_role("button", name="I agree").click()
    page.get_by_label("Your first language").fill("Welsh")
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Play the noise").click()
    page.locator("#volume-set").click()
    page.locator("#begin").click()
    return page


def heard(page, number):
    """Wait until clip `number` has played to its end."""
    expect(page.locator("#trial-count")).to_contain_text(f"clip {number} of")
    expect(page.locator("[data-option=equal]")).to_have_attribute("aria-disabled", "false")


def vote(page, number, option="equal"):
    heard(page, number)
    page.locator(f"[data-option={option}]").click()
