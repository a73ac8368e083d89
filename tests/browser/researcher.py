"""Steps of a researcher in the browser."""

from tests.browser.conftest import DESKTOP


def signed_in(new_page, link, device=DESKTOP):
    page = new_page(device)
    page.goto(link)
    return page


def follow(page, name):
    link, button = (page.get_by_role(role, name=name, exact=True) for role in ("link", "button"))
    link.or_(button).first.click()
