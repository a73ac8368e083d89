"""What must be alike on SQLite and PostgreSQL."""

import math
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, update

from app.database import reading, writing
from app.jobs.tables import Job
from phonoscope.errors import PhonoscopeError
from tests.folders import data_folder
from tests.helpers import answer, tone_study
from tests.service.listeners import Listener, votes_of


def add_job(db, **values):
    db.add(Job(**{"kind": "import", "title": "", "request": {}} | values))


def count_jobs(db):
    return db.scalar(select(func.count(Job.id)))


def test_writers_that_check_and_then_write_take_turns():
    def add_if_none(lane):
        with writing(lane) as db:
            if not count_jobs(db):
                time.sleep(0.2)
                add_job(db)

    # Threads of different lanes meet only in the database, as processes do.
    with ThreadPoolExecutor() as pool:
        list(pool.map(add_if_none, ["all", "results"]))
    with reading() as db:
        assert count_jobs(db) == 1


def test_a_reader_sees_one_moment():
    with reading() as db:
        assert count_jobs(db) == 0
        with writing() as other:
            add_job(other)
        assert count_jobs(db) == 0


@pytest.mark.only_on("postgresql")
def test_a_listener_does_not_wait_for_a_job_that_publishes(api):
    study = tone_study(api)
    with writing("results"):
        listener = threading.Thread(target=lambda: Listener(api, study).vote())
        listener.start()
        listener.join(60)
        assert len(votes_of(api, study)) == 1


def test_one_participant_who_joins_from_many_tabs_is_one_listener(api, stranger):
    link = tone_study(api)["link"]
    with ThreadPoolExecutor(6) as pool:
        joined = pool.map(stranger.post, [f"{link}/join?PROLIFIC_PID=p"] * 6)
    assert len({answer(each)["key"] for each in joined}) == 1


def test_json_keeps_numbers_that_are_not_finite():
    with writing() as db:
        add_job(db, request={"numbers": [math.nan, -math.inf, 0.5], "text": 'NaN "0.0E-999\0'})
    with reading() as db:
        stored = db.get(Job, 1).request
    assert math.isnan(stored["numbers"][0])
    assert (stored["numbers"][1:], stored["text"]) == ([-math.inf, 0.5], 'NaN "0.0E-999\0')


def test_a_value_that_the_database_cannot_hold_is_the_requests_fault(database):
    def add_and_set(value):
        with writing() as db:
            add_job(db)
            db.execute(update(Job).values(value))

    values = [{"done": 2**64}, {"title": "\ud800"}]
    for value in values + ([{"done": 2**31}, {"title": "\0"}] if database == "postgresql" else []):
        with pytest.raises(PhonoscopeError, match="cannot be stored"):
            add_and_set(value)
    with reading() as db:
        assert count_jobs(db) == 0


@pytest.mark.only_on("postgresql")
def test_machines_that_start_together_migrate_once(new_postgresql, home):
    url = new_postgresql().replace("postgresql://", "postgres://")
    code = "import sys, alembic.command, app.tables, app.database as d;"
    code += "print(); input(); d.migrate(sys.argv[1])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    machines = [subprocess.Popen([sys.executable, "-uc", code, url], **pipes) for _ in range(2)]
    for machine in machines:
        machine.stdout.readline()
    for machine in machines:
        machine.stdin.write(b"\n")
        machine.stdin.flush()
    assert [machine.wait() for machine in machines] == [0, 0]
    with data_folder(home, url), reading() as db:
        assert count_jobs(db) == 0
