import math

import pytest
from pydantic import BaseModel
from sqlalchemy import func, select

from app.database import reading
from app.errors import Unavailable
from app.jobs import errands, short
from app.jobs.tables import Errand
from phonoscope.errors import PhonoscopeError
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
