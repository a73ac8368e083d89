import re

import pytest
from fastapi.testclient import TestClient

from app.accounts import service
from app.errors import Conflict
from tests.helpers import answer, phonoscope
from tests.released.folders import client_of, open_first_release
from tests.service.crawling import crawl

PASSWORD = "a long password"


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(service, "_hasher", service.PasswordHasher(1, 8, 1))
    monkeypatch.setattr(service, "_decoy_hash", lambda: service.hashed("nobody's password"))


def sign_in(client, name, password=PASSWORD, **fields):
    form = {"name": name, "password": password, **fields}
    return client.post("sign-in", data=form, follow_redirects=False)


def test_an_invitation_sets_a_password_once(application, api, stranger):
    made = api.post(
        "http://testserver/people/invitations", data={"name": "Ana", "role": "annotator"}
    )
    link = re.search(r'id="invitation" value="([^"]+)"', made.text)[1]
    assert [stranger.get(link).status_code for _ in range(2)] == [200, 200]
    assert stranger.post(link, data={"password": "short"}).status_code == 422
    assert stranger.post(link, data={"password": PASSWORD}).url.path == "/queues"
    assert stranger.post(link, data={"password": "someone else's"}).status_code == 404
    assert sign_in(TestClient(application), "ANA").status_code == 303
    assert "ana\tannotator\ttrue\t0" in phonoscope("accounts")


def test_an_invitation_is_no_token_and_a_later_one_or_a_week_ends_it(stranger, monkeypatch):
    first, second = (phonoscope("invite", "ana", "--address", "").strip() for _ in range(2))
    assert [stranger.get(link).status_code for link in (first, second)] == [404, 200]
    secret = second.rpartition("/")[2]
    assert stranger.get("/", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    later = service.now() + service.LIFETIMES["invitation"]
    monkeypatch.setattr(service, "now", lambda: later)
    assert stranger.get(second).status_code == 404


def test_only_its_holder_revokes_a_token_and_the_others_stay(application, api):
    kept, lost = (
        client_of(application, phonoscope("token", "ana", "--label", label).strip())
        for label in ("desk", "<b>laptop")
    )
    page = kept.get("http://testserver/account").text
    revoke = "http://testserver" + re.search(r'&lt;b&gt;laptop.*?action="([^"]+)"', page, re.S)[1]
    assert api.post(revoke).status_code == 404
    kept.post(revoke)
    assert [each.get("corpora").status_code for each in (kept, lost)] == [200, 401]
    phonoscope("revoke", "ana")
    assert kept.get("corpora").status_code == 401


def test_a_disabled_account_is_shut_out_at_once_and_an_admin_remains(application, api, stranger):
    phonoscope("password", "ana", stdin=PASSWORD)
    script = client_of(application, phonoscope("token", "ana").strip())
    sign_in(stranger, "ana")
    phonoscope("role", "ana", "disabled")
    assert [each.get("runs").status_code for each in (script, stranger)] == [401, 401]
    assert sign_in(stranger, "ana").status_code == 401
    with pytest.raises(Conflict, match="disabled"):
        phonoscope("token", "ana")
    with pytest.raises(Conflict, match="only admin"):
        phonoscope("role", "tester", "researcher")
    phonoscope("role", "ana", "researcher")
    assert sign_in(stranger, "ana").status_code == 303
    assert script.get("runs").status_code == 401


def test_a_new_password_signs_every_browser_out(stranger):
    phonoscope("password", "ana", stdin=PASSWORD)
    sign_in(stranger, "ana")
    phonoscope("password", "ana", stdin="another long password")
    assert stranger.get("/runs").status_code == 401
    assert sign_in(stranger, "ana").status_code == 401


def test_guessing_is_throttled_but_does_not_lock_the_owner_or_the_room_out(application, stranger):
    for name in ("ana", "ben"):
        phonoscope("password", name, stdin=PASSWORD)
    guesses = [sign_in(stranger, " Ana"[at % 2 :], "a guess").status_code for at in range(11)]
    assert guesses == [401] * 10 + [429]
    refused = sign_in(stranger, "ana")
    assert refused.status_code == 429
    assert 0 < int(refused.headers["Retry-After"]) <= 900
    assert {sign_in(stranger, "ben").status_code for _ in range(12)} == {303}
    assert sign_in(TestClient(application, client=("192.0.2.7", 1)), "ana").status_code == 303


def test_under_a_prefix_the_cookie_and_every_redirect_stay_inside_it(application):
    phonoscope("password", "ana", stdin=PASSWORD)
    browser = TestClient(application, "https://testserver/lab/", root_path="/lab")
    sent = browser.get("runs", headers={"Accept": "text/html"})
    assert (sent.url.path, sent.url.params["next"]) == ("/lab/sign-in", "/lab/runs")
    assert sign_in(browser, "ana", next="/other").headers["location"] == "/lab/"
    entered = sign_in(browser, "ana", next="/lab/runs")
    assert entered.headers["location"] == "/lab/runs"
    cookie = set(entered.headers["set-cookie"].split("; "))
    assert {"HttpOnly", "Secure", "Path=/lab/", "SameSite=lax"} <= cookie
    assert browser.get("runs").status_code == 200


def test_an_annotator_labels_queues_and_is_offered_nothing_else(application, tmp_path):
    api, _ = open_first_release(application, tmp_path)
    annotator = client_of(application, phonoscope("token", "ana", "--role", "annotator").strip())
    annotator.headers["Accept"] = "text/html"
    assert "http://testserver/queues/1/0/utterance.wav" in crawl(annotator)
    queued = answer(api.get("runs/1/queues"))["items"][0]["tokens"]
    other = next(token for token in range(1, 99) if token not in queued)
    for token, fields, status in [
        (queued[0], {"queue": 1}, 201),
        (queued[0], {"queue": 1, "kind": "settlement"}, 403),
        (other, {}, 403),
        (other, {"queue": 1}, 422),
    ]:
        sent = annotator.post(f"tokens/{token}/annotations", json={"label": "noise", **fields})
        assert sent.status_code == status
