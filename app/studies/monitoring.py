"""How each listener is doing, and excluding those who should not count."""

from collections import defaultdict
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.database import get, now, writing
from app.errors import Conflict, NotFound
from app.listening.tables import Exclusion, Listener, Trial, Vote
from app.studies.results import vote_query
from app.studies.tables import Clip
from phonoscope.errors import PhonoscopeError

# Counted from the end of the clip. It is about a simple reaction time, with no decision in it.
TOO_FAST_MS = 200


class ListenerRecord(BaseModel):
    id: int
    code: str
    key: str
    label: str
    prolific_pid: str | None
    prolific: dict[str, str]
    state: str  # invited, started or finished
    active_at: datetime | None
    first_language: str | None
    training: str | None
    headphones: str | None
    votes: int
    anchor_accuracy: float | None
    consistency: float | None  # the share of repeats answered as before
    too_fast: float | None
    exclusion: str | None  # its reason


class _Answer(NamedTuple):
    listener: int
    clip: int
    role: str
    choice: str | None
    repeat: bool
    response_ms: int


def listeners_of(db: Session, study_id: int) -> list[ListenerRecord]:
    query = vote_query(study_id).with_only_columns(
        Trial.listener_id, Trial.clip_id, Clip.role, Vote.choice, Trial.repeat, Vote.response_ms
    )
    votes: dict[int, list[_Answer]] = defaultdict(list)
    for vote in map(_Answer._make, db.connection().execute(query)):
        votes[vote.listener].append(vote)
    in_study = (Listener.study_id == study_id, ~Listener.preview)
    in_force = select(Exclusion).join(Listener).where(*in_study, Exclusion.reversed_at.is_(None))
    reasons = {each.listener_id: each.reason for each in db.scalars(in_force)}
    listeners = db.scalars(select(Listener).where(*in_study).order_by(Listener.id))
    return [
        _describe(listener, votes[listener.id], reasons.get(listener.id)) for listener in listeners
    ]


def _describe(listener: Listener, votes: list[_Answer], exclusion: str | None) -> ListenerRecord:
    first = {vote.clip: vote for vote in votes if vote.choice and not vote.repeat}
    again = [vote for vote in votes if vote.choice and vote.repeat and vote.clip in first]
    copied = (
        "id",
        "code",
        "key",
        "label",
        "prolific_pid",
        "prolific",
        "active_at",
        "first_language",
        "training",
        "headphones",
    )
    return ListenerRecord(
        **{name: getattr(listener, name) for name in copied},
        state="finished"
        if listener.finished_at
        else "started"
        if listener.consented_at
        else "invited",
        votes=len(votes),
        anchor_accuracy=_share(
            [vote.choice == vote.role for vote in first.values() if vote.role != "candidate"]
        ),
        consistency=_share([vote.choice == first[vote.clip].choice for vote in again]),
        too_fast=_share([vote.response_ms < TOO_FAST_MS for vote in votes]),
        exclusion=exclusion,
    )


def exclude(study_id: int, listener_id: int, reason: str, author: str) -> None:
    reason = " ".join(reason.replace("\0", "").split())
    if not 0 < len(reason) <= 500:
        raise PhonoscopeError(
            "an exclusion needs a reason, of at most 500 characters; it is reported with the"
            " results"
        )
    with writing() as db:
        _require_member(db, study_id, listener_id)
        if db.scalar(select(Exclusion.id).filter_by(listener_id=listener_id, reversed_at=None)):
            raise Conflict("that listener is already excluded")
        db.add(Exclusion(listener_id=listener_id, reason=reason, author=author))


def include(study_id: int, listener_id: int) -> None:
    with writing() as db:
        _require_member(db, study_id, listener_id)
        db.execute(
            update(Exclusion)
            .filter_by(listener_id=listener_id, reversed_at=None)
            .values(reversed_at=now())
        )


def _require_member(db: Session, study_id: int, listener_id: int) -> None:
    if get(db, Listener, listener_id).study_id != study_id:
        raise NotFound(f"study {study_id} has no listener {listener_id}")


def _share(outcomes: list[bool]) -> float | None:
    return fmean(outcomes) if outcomes else None
