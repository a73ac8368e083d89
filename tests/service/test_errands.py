import math
import shutil
import threading
from datetime import timedelta

import pytest
from pydantic import BaseModel
from sqlalchemy import func, select, update

from app.corpora.service import aligned_utterances
from app.database import now, reading, writing
from app.errors import Unavailable
from app.jobs import errands, lease, service, shards, short
from app.jobs.tables import Errand, Job
from app.models import catalogue
from app.models.posteriorgrams import posteriorgrams
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import unreported
from tests.helpers import answer


class Root(BaseModel):
    value: float


def root_of(number, progress):
    if number == 0:
        raise PhonoscopeError("zero is too small")
    return Root(value=math.sqrt(number) if number > 0 else math.nan)


def errands_left():
    with reading() as db:
        return db.scalar(select(func.count(Errand.id)))


def test_a_short_request_is_answered_and_leaves_nothing(api, short_worker, monkeypatch):
    monkeypatch.setitem(errands.known, "root", errands.Task("root", int, Root, root_of))
    assert short.ask("root", 9, Root).value == 3
    assert math.isnan(short.ask("root", -1, Root).value)
    with pytest.raises(PhonoscopeError, match=r"^zero is too small$"):
        short.ask("root", 0, Root)
    assert (errands_left(), answer(api.get("jobs"))["total"]) == (0, 0)


def test_a_short_request_with_no_worker_says_so(monkeypatch):
    monkeypatch.setattr(short, "_START_SECONDS", 0)
    with pytest.raises(Unavailable, match="no worker is running"):
        short.ask("root", 9, Root)
    assert errands_left() == 0


class Killed(BaseException):
    """Nothing catches it, so it leaves the tables as SIGKILL would."""


class Squares:
    """A job of five shards, which notes the thread that ran each."""

    def __init__(self, monkeypatch):
        monkeypatch.setattr(shards, "UTTERANCES", 2)
        self.task = errands.Task("squares", list[int], list[int], self.work)
        monkeypatch.setitem(errands.known, "squares", self.task)
        self.ran, self.before, self.result = [], lambda first: None, None
        self.id = service.submit("import", "Squares", Root(value=0)).id

    def work(self, numbers, progress):
        self.before(numbers[0])
        self.ran.append((numbers[0], threading.current_thread().name))
        return [number**2 for number in numbers]

    def job(self, request, progress):
        self.result = [n for part in shards.spread(self.task, range(9), "", progress) for n in part]
        return lambda db: 1

    def perform(self):
        lease.perform(self.id, self.job)
        with reading() as db:
            return db.get(Job, self.id)


@pytest.fixture
def squares(monkeypatch):
    return Squares(monkeypatch)


def expire_leases():
    with writing() as db:
        for table in (Job, Errand):
            db.execute(update(table).values(lease_until=now() - timedelta(seconds=1)))


def help_in_a_thread():
    helper = threading.Thread(target=shards.help_once, name="helper")
    helper.start()
    helper.join()


def test_one_worker_runs_every_shard_itself(squares):
    assert squares.perform().state == "done"
    assert (squares.result, errands_left()) == ([n**2 for n in range(9)], 0)


def test_an_idle_worker_takes_shards_and_the_result_is_the_same(squares):
    squares.before = lambda first: first in (0, 4) and help_in_a_thread()
    squares.perform()
    assert squares.result == [n**2 for n in range(9)]
    assert [first for first, thread in squares.ran if thread == "helper"] == [2, 6]
    assert len(squares.ran) == 5


def test_a_waiting_job_comes_before_helping(squares):
    def before(first):
        if first == 0:
            service.submit("import", "Small", Root(value=0))
            assert not shards.help_once()

    squares.before = before
    assert squares.perform().state == "done"


def test_the_shard_of_a_killed_helper_is_run_again(squares):
    def before(first):
        if first == 0:
            with pytest.raises(Killed):
                shards.help_once()
        elif first == 2 and not squares.ran:
            raise Killed
        elif first == 8:
            expire_leases()

    squares.before = before
    squares.perform()
    assert [first for first, _ in squares.ran] == [0, 4, 6, 8, 2]
    assert squares.result == [n**2 for n in range(9)]


def test_finished_shards_outlive_the_jobs_worker(squares):
    def before(first):
        if first == 4:
            raise Killed

    squares.before = before
    with pytest.raises(Killed):
        squares.perform()
    expire_leases()
    lease.recover()
    squares.before = lambda first: None
    assert squares.perform().state == "done"
    assert [first for first, _ in squares.ran] == [0, 2, 4, 6, 8]
    assert squares.result == [n**2 for n in range(9)]


def test_a_helpers_failure_is_the_jobs(squares):
    def before(first):
        if first == 0:
            help_in_a_thread()
        if first == 2:
            raise PhonoscopeError("the audio is damaged")

    squares.before = before
    assert (squares.perform().error, errands_left()) == ("the audio is damaged", 0)


def test_cancelling_a_job_takes_its_shards_away(squares):
    squares.before = lambda first: service.cancel(squares.id)
    assert (squares.perform().state, len(squares.ran), errands_left()) == ("cancelled", 1, 0)


@pytest.mark.either_database
def test_posteriorgrams_are_the_same_in_shards(run, home, monkeypatch):
    with reading() as db:
        utterances = aligned_utterances(db, 2)[:3]

    def compute(request, progress):
        spoken = posteriorgrams(utterances, catalogue.shipped("acoustic"), progress)
        results.append([each.posteriorgram.tobytes() for each in spoken])
        return lambda db: 1

    results = []
    compute({}, unreported)
    shutil.rmtree(home / "posteriorgrams")
    monkeypatch.setattr(shards, "UTTERANCES", 2)
    lease.perform(service.submit("discover", "", Root(value=0)).id, compute)
    assert results[1] == results[0]
    assert len(set(results[0])) == 3
