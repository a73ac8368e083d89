import re

import pytest
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from fastapi.testclient import TestClient

from app.accounts import access
from app.settings import settings
from tests.helpers import answer, phonoscope
from tests.released.folders import client_of

PASSWORD = "a long password"
RULES = (access.anyone, access.annotator, access.researcher, access.admin)
# Widening either of these is a decision, so it is made here too.
OPEN = r"/listen/|/sign-in|/invitations/|/health"
FOR_ANNOTATORS = r"/account|/sign-out|/queues|(/api/v1)?/(tokens/1/annotations|annotations/1/undo)$"


def rules_of(application):
    """Each route's method and path, and the place in RULES of its strictest rule, if any."""
    for route in iter_route_contexts(application.routes):
        if not route.path.startswith("/static/"):
            asked = [each.dependency for each in getattr(route, "dependencies", None) or ()]
            rule = max((RULES.index(each) for each in asked if each in RULES), default=None)
            for method in route.methods or ["GET"]:
                yield method, re.sub(r"\{[^}]*\}", "1", route.path), rule


def test_every_route_has_an_access_rule_and_refuses_all_below_it(application, stranger):
    phonoscope("token", "admin")
    clients = [stranger] + [
        client_of(application, phonoscope("token", role, "--role", role).strip())
        for role in ("annotator", "researcher")
    ]
    routes = list(rules_of(application))
    assert len(routes) > 120
    for method, path, rule in routes:
        assert rule is not None, f"{path} has no access rule"
        assert (rule == 0) == bool(re.match(OPEN, path)), path
        assert (rule == 1) == bool(re.match(FOR_ANNOTATORS, path)), path
        statuses = [
            c.request(method, f"http://testserver{path}").status_code for c in clients[:rule]
        ]
        assert statuses == [401, 403, 403][:rule], (method, path)


def test_the_walk_notices_a_route_without_a_rule():
    application = FastAPI(openapi_url=None)
    application.get("/forgotten")(lambda: None)
    assert list(rules_of(application)) == [("GET", "/forgotten", None)]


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
    assert api.post("jobs/1/cancel", headers={"Origin": "null"}).status_code == 403
    proxied = {"Origin": "https://lab.example.org", "X-Forwarded-Host": "lab.example.org"}
    assert api.post("jobs/1/cancel", headers=proxied).status_code == 404


def test_a_flood_is_refused_and_other_addresses_are_not(application, stranger):
    settings().requests_a_minute = 3
    answers = [stranger.get("/sign-in") for _ in range(4)]
    assert [each.status_code for each in answers] == [200, 200, 200, 429]
    assert "3 per minute" in answers[-1].json()["detail"]
    assert "'unsafe" not in answers[-1].headers["Content-Security-Policy"]
    assert TestClient(application, client=("192.0.2.7", 1)).get("/sign-in").status_code == 200


def test_only_a_signed_in_upload_may_be_large_however_it_is_sent(api, stranger):
    large = b"name=" + b"x" * 2**21
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert stranger.post("/sign-in", content=large, headers=form).status_code == 413
    assert stranger.post("/sign-in", content=iter([large]), headers=form).status_code == 413
    assert api.post("runs", json={"corpus": "x" * 2**21}).status_code == 413
    sent = api.post("studies/from-clips", data={"name": "x"}, files={"clips": ("c.zip", large)})
    assert sent.status_code == 422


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
