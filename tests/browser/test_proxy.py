"""The manual's nginx configuration, with HTTPS and a path prefix."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
import trustme
from playwright.sync_api import expect

from benchmarks.servers import free_port
from tests.browser.conftest import DESKTOP
from tests.browser.listener import enter, heard, vote
from tests.helpers import COMMAND, eventually, phonoscope, running, tone_clips, zipped

MANUAL = Path(__file__).parents[2] / "docs" / "deployment.md"
PASSWORD = "a long enough password"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def public_url(tmp_path, monkeypatch):
    if not (nginx := shutil.which("nginx", path=f"{os.defpath}:/usr/sbin")):
        pytest.skip("nginx is not installed")
    outer, inner = free_port(), free_port()
    monkeypatch.setenv("PHONOSCOPE_PUBLIC_URL", url := f"https://127.0.0.1:{outer}/phonoscope")
    certificate = trustme.CA().issue_cert("127.0.0.1")
    for name in ("fullchain.pem", "key.pem"):
        certificate.private_key_and_cert_chain_pem.write_to_path(tmp_path / name)
    server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    server = server.replace(":8000", f":{inner}").replace("n 443", f"n 127.0.0.1:{outer}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {} http {"
        + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        + server.replace("/etc/ssl/lab", str(tmp_path))
        + "}"
    )
    proxy = [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    subprocess.run([*proxy, "-t"], check=True)
    with running(*proxy), running(COMMAND, "serve", "--port", inner, "--no-worker"):
        eventually(lambda: is_listening(inner) and is_listening(outer))
        yield url


def test_a_researcher_and_a_listener_work_through_the_proxy(public_url, new_page):
    phonoscope("password", "researcher", stdin=PASSWORD)
    page, strays = new_page(DESKTOP | {"ignore_https_errors": True}), []

    def note(response):
        is_ours = response.url.startswith((public_url, "blob:")) and response.status < 400
        if not (is_ours or response.url.endswith("favicon.ico")):
            strays.append((response.url, response.status))

    page.on("response", note)
    page.goto(f"{public_url}/studies")
    page.get_by_label("Name").fill("researcher")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page).to_have_url(f"{public_url}/studies")
    assert [(c["secure"], c["path"].rstrip("/")) for c in page.context.cookies()] == [
        (True, "/phonoscope")
    ]
    for link in page.locator("nav a").evaluate_all("links => links.map(link => link.href)"):
        page.goto(link)

    clips = {"name": "clips.zip", "mimeType": "application/zip", "buffer": zipped(tone_clips())}
    fields = {"name": "Tones", "synthetic": "true", "practice": "false", "headphone_check": "false"}
    study = page.request.post(
        f"{public_url}/api/v1/studies/from-clips", multipart=fields | {"clips": clips}
    ).json()
    vote(enter(page, study["link"]), 1)
    heard(page, 2)
    assert page.request.get(f"{public_url}/api/v1/studies/1/votes").json()["total"] == 1
    assert strays == []
    assert phonoscope("invite", "colleague").startswith(f"{public_url}/invitations/")
