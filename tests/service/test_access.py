import re

import pytest
from fastapi.routing import iter_route_contexts

from app.settings import settings
from tests.helpers import answer, phonoscope

PASSWORD = "a long password"


def test_every_route_but_the_listeners_and_sign_in_needs_an_account(application, stranger):
    private = [
        (method, re.sub(r"\{[^}]*\}", "1", route.path))
        for route in iter_route_contexts(application.routes)
        if not route.path.startswith(("/listen/", "/sign-in", "/static/"))
        for method in route.methods
    ]
    assert len(private) > 70
    assert {stranger.request(*route).status_code for route in private} == {401}


def test_a_token_opens_rest_and_pages_and_is_not_stored(stranger, home):
    token = phonoscope("token", "someone").strip()
    for path in ("/", "/api/v1/corpora", "/openapi.json"):
        assert stranger.get(path, headers={"Authorization": f"Bearer {token}"}).status_code == 200
        assert stranger.get(path, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert all(token.encode() not in file.read_bytes() for file in home.glob("phonoscope.db*"))


def test_there_is_no_default_password(stranger):
    phonoscope("token", "admin")
    for password in ("", "admin"):
        assert (
            stranger.post("/sign-in", data={"name": "admin", "password": password}).status_code
            == 401
        )


@pytest.mark.parametrize(("wanted", "reached"), [("/runs", "/runs"), ("//example.org", "/")])
def test_signing_in_leads_only_to_our_own_pages_and_signing_out_ends_it(stranger, wanted, reached):
    phonoscope("password", "Someone", stdin=PASSWORD + "\n")
    form = {"name": "someone", "password": PASSWORD, "next": wanted}
    assert (
        stranger.post("/sign-in", data=form, follow_redirects=False).headers["location"] == reached
    )
    cookies = dict(stranger.cookies)
    assert stranger.get("/runs").status_code == 200
    stranger.post("/sign-out")
    stranger.cookies.update(cookies)
    assert stranger.get("/runs").status_code == 401


def test_another_sites_page_cannot_post(api):
    assert api.post("jobs/1/cancel", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert api.post("jobs/1/cancel", headers={"Origin": "http://example.org"}).status_code == 403
    assert api.post("jobs/1/cancel", headers={"Origin": "http://testserver"}).status_code == 404


def test_an_upload_cannot_leave_its_folder_or_pass_the_limit(api, home):
    climbing = api.post("corpora", data={"name": "x"}, files={"files": ("../../x.wav", b"x")})
    assert "cannot be the name" in climbing.json()["detail"]
    settings().max_upload_mb = 1
    large = api.post("corpora", data={"name": "x"}, files={"files": ("x.wav", bytes(2**21))})
    assert (large.status_code, large.json()["detail"]) == (
        413,
        "the request is over the limit of 1 MB",
    )
    assert not list(home.rglob("*.wav"))
    assert answer(api.get("jobs"))["total"] == 0
