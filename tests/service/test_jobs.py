import threading
from datetime import timedelta

import pytest
from sqlalchemy import update

from app.database import now, writing
from app.jobs import lease
from app.jobs.tables import Job
from phonoscope.errors import PhonoscopeError
from tests.helpers import COMMAND, answer, eventually, running

RUN = {"corpus": "learners", "k": 40}


def job(api, state=None):
    record = answer(api.get("jobs/1"))
    return record if state in (None, record["state"]) else None


def expire_the_lease():
    with writing() as db:
        db.execute(update(Job).values(lease_until=now() - timedelta(seconds=1)))
    lease.recover()


@pytest.fixture
def queued(api):
    answer(api.post("corpora", data={"name": "x"}, files={"files": ("a.wav", b"")}))


@pytest.mark.either_database
def test_a_killed_workers_job_is_finished_by_the_next(run, api, monkeypatch):
    monkeypatch.setenv("PHONOSCOPE_LEASE_SECONDS", "3")
    answer(api.post("runs", json=RUN | {"unit": "frame", "restarts": 100, "resamples": 100}))
    with running(COMMAND, "worker"):
        eventually(lambda: job(api, "running"))
    assert job(api)["state"] == "running"
    with running(COMMAND, "worker"):
        assert eventually(lambda: job(api, "done"))["result_id"] == 2
    assert answer(api.get("runs"))["total"] == 2


def test_a_job_rung_twice_runs_once(api, queued):
    attempts = []

    def work(request, progress):
        attempts.append(request["name"])
        lease.perform(1, work)
        return lambda db: 7

    lease.perform(1, work)
    lease.perform(1, work)
    assert (attempts, job(api)["result_id"]) == (["x"], 7)


def test_a_worker_that_lost_its_lease_publishes_nothing(api, queued):
    def stalls(request, progress):
        expire_the_lease()
        lease.perform(1, lambda *_: lambda db: 2)
        return lambda db: db.add(Job(kind="stale", title="", request={})) or 1

    lease.perform(1, stalls)
    assert [each["result_id"] for each in answer(api.get("jobs"))["items"]] == [2]


def test_a_running_job_shows_its_progress_and_can_be_cancelled_and_retried(api, queued):
    def endless(request, progress):
        eventually(lambda: progress("Waiting", 1, 4))

    worker = threading.Thread(target=lease.perform, args=[1, endless])
    worker.start()
    assert eventually(lambda: job(api)["seconds_left"]) > 0
    page = api.get("http://testserver/jobs/1").text
    assert "Waiting: 1 of 4" in page
    assert "left in this stage" in page
    answer(api.post("jobs/1/cancel"))
    worker.join(20)
    assert not worker.is_alive()
    assert job(api)["state"] == "cancelled"
    answer(api.post("jobs/1/retry"))
    lease.perform(1, lambda *_: lambda db: 1)
    assert job(api)["state"] == "done"
    assert api.post("jobs/1/retry").status_code == 409


def test_a_failed_job_says_why_and_keeps_its_upload_until_discarded(api, queued, home):
    def fails(request, progress):
        raise PhonoscopeError("the audio is damaged")

    lease.perform(1, fails)
    assert job(api, "failed")["error"] == "the audio is damaged"
    assert "The audio is damaged." in api.get("http://testserver/jobs/1").text
    assert list(home.rglob("a.wav"))
    answer(api.delete("jobs/1"))
    assert not list(home.rglob("a.wav"))


def test_a_job_that_keeps_killing_its_worker_fails_in_the_end(api, queued):
    for _ in range(lease.MAX_INTERRUPTIONS):
        assert job(api, "queued")
        with writing() as db:
            db.execute(update(Job).values(state="running"))
        expire_the_lease()
    assert "its worker died" in job(api, "failed")["error"]
