import json
import shutil
import signal
import subprocess
import sys
from collections import namedtuple

import httpx2
import pytest
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families
from pydantic import ValidationError

from app import store
from app.database import writing
from app.jobs import heartbeat, lease
from app.operations import doctor
from app.operations.logs import without_secrets
from app.operations.proxy import AtPublicAddress
from app.settings import Settings
from benchmarks.servers import free_port
from phonoscope.errors import PhonoscopeError
from tests.folders import data_folder
from tests.helpers import COMMAND, answer, new_token, post_tone_study, tone_study
from tests.service.listeners import Listener, votes_of


def findings():
    return {each.subject: each for each in doctor.examine()}


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr(doctor, "model", lambda: "not tried")


def test_health_says_what_is_missing(stranger):
    health = answer(stranger.get("/health"))
    assert health["status"] == "degraded"
    assert [name for name, passes in health["checks"].items() if not passes] == ["workers"]
    with writing() as db:
        heartbeat.show_life(db, "long")
    assert answer(stranger.get("/health"))["status"] == "ok"


@pytest.mark.only_on("sqlite")
def test_servers_that_are_down_are_named_and_the_password_is_not(stranger, home, no_model):
    closed = f"lab:hunter2@127.0.0.1:{free_port()}"
    with data_folder(home, f"postgresql://{closed}/x", f"redis://{closed}"):
        response, found = stranger.get("/health"), findings()
    assert (response.status_code, response.json()["checks"]["broker"]) == (503, False)
    for subject in ("database", "broker"):
        assert found[subject].verdict == "failed"
        assert "refused" in found[subject].detail
    assert "hunter2" not in str(found)


@pytest.mark.either_database
def test_the_doctor_runs_the_model_and_misses_lost_audio(api, home):
    tone_study(api)
    assert "whole" in doctor.audio(read=True)
    next(home.glob("clips/*/*")).write_bytes(b"rot")
    with pytest.raises(PhonoscopeError, match="1 of 6 files are damaged"):
        doctor.audio(read=True)
    shutil.rmtree(home / "clips")
    found = findings()
    assert "6 of 6 files are missing" in found["audio"].detail
    assert found["workers"].verdict == "warning"
    assert {found[name].verdict for name in ("model", "clock", "broker", "privacy")} == {"ok"}


def test_a_full_disk_stops_files_and_jobs_but_not_votes(api, monkeypatch):
    listener = Listener(api, study := tone_study(api))
    answer(api.post("corpora", data={"name": "x"}, files={"files": ("a.wav", b"")}))
    disk = namedtuple("Disk", "total free")(10**11, 10**8)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: disk)
    lease.perform(1, lambda request, progress: store.put_bytes("runs", b"new"))
    assert "the disk is full" in answer(api.get("jobs/1"))["error"]
    assert answer(api.get("http://testserver/health"))["checks"]["data folder"] is False
    refusal = api.post("corpora", data={"name": "y"}, files={"files": ("a.wav", b"")})
    assert (refusal.status_code, "the disk is full" in refusal.text) == (503, True)
    listener.vote()
    assert len(votes_of(api, study)) == 1


@pytest.mark.only_on("sqlite")
def test_an_unreachable_hub_is_named(monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", closed := f"http://127.0.0.1:{free_port()}")
    code = "import time; time.sleep = bool;"  # The hub's client waits 23 s between its tries.
    code += "from phonoscope import hub; hub.fetch('nobody/nothing', 'config.json')"
    failure = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert f"could not be downloaded from {closed}" in failure.splitlines()[-1]


@pytest.mark.either_database
def test_logs_and_metrics_count_requests_and_hold_no_key_or_address(monkeypatch):
    port, token = free_port(), new_token()
    monkeypatch.setenv("PHONOSCOPE_LOG_LEVEL", "INFO")
    monkeypatch.setenv("PHONOSCOPE_PUBLIC_URL", f"http://127.0.0.1:{port}/lab/")
    command = [COMMAND, "serve", "--port", str(port), "--no-worker"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    headers = {"Authorization": f"Bearer {token}", "X-Forwarded-For": "203.0.113.9"}
    address = f"http://127.0.0.1:{port}/lab"
    with subprocess.Popen(command, **pipes) as server:
        try:
            server.stdout.readline()
            with httpx2.Client(
                base_url=f"{address}/api/v1", headers=headers, timeout=60, trust_env=False
            ) as api:
                link = tone_study(api)["link"]
                key = answer(api.post(f"{link}/join"))["key"]
                api.get(f"{address}/listen/{key}/nothing")
                metrics = api.get(f"{address}/metrics").text
        finally:
            server.send_signal(signal.SIGINT)
        printed, log = server.communicate()
    lines = list(map(json.loads, log.splitlines()))
    assert {"route": "join", "status": 200, "process": "web"}.items() <= lines[1].items()
    assert {"time", "level", "ms"} <= set(lines[1])
    for secret in (token, key, link.rpartition("/")[2], "203.0.113.9", "/sign-in/"):
        assert secret not in printed + log + metrics
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(metrics)
        for sample in family.samples
    }
    assert samples["phonoscope_requests_total", "join", "200"] == 1
    assert samples["phonoscope_jobs", "queued"] == samples["phonoscope_votes",] == 0


@pytest.mark.only_on("sqlite")
def test_a_librarys_message_is_cleaned_for_the_log():
    message = f"at 12:30:01 redis://:pw@10.0.0.1 [2001:db8::7] ::1 /listen/{'a1' * 12} x::text"
    assert without_secrets(message).replace("[removed]", "*") == (
        "at 12:30:01 redis://*@* [*] * /listen/* x::text"
    )


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize("passed_on", ["", "/lab"], ids=["prefix taken off", "prefix kept"])
def test_links_and_cookies_are_those_of_the_public_address(application, passed_on):
    proxied = AtPublicAddress(application, "https://example.org/lab")
    headers = {"Authorization": f"Bearer {new_token()}"}
    api = TestClient(proxied, base_url=f"http://inner{passed_on}/api/v1", headers=headers)
    link = answer(post_tone_study(api))["link"]
    assert link.startswith("https://example.org/lab/listen/")
    inner = link.replace("https://example.org/lab", f"http://inner{passed_on}")
    cookie = api.post(f"{inner}/join", headers={"Origin": "https://example.org"}).headers[
        "Set-Cookie"
    ]
    assert "Secure" in cookie
    assert "Path=/lab/listen/" in cookie
    assert api.get(f"http://inner{passed_on}/static/js/listen.js").is_success


@pytest.mark.only_on("sqlite")
def test_the_public_address_is_read_as_people_type_it():
    assert (
        Settings(public_url="HTTPS://Example.org:443/lab/").public_url == "https://example.org/lab"
    )
    with pytest.raises(ValidationError, match="write it like"):
        Settings(public_url="example.org/lab")
