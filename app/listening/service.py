"""Taking a listener's answers. Each is committed before it is acknowledged, and counts once."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.database import Json, now, writing
from app.listening import enrolment
from app.listening.batches import deal_next
from app.listening.screens import screen_for, step_of
from app.listening.tables import Listener, Trial, Vote
from app.studies.tables import Study
from phonoscope.listening import huggins

TRAINING = {
    "none": "None",
    "some": "Some courses in linguistics or phonetics",
    "linguist": "A degree in linguistics",
    "phonetician": "I am a trained phonetician",
}


class About(BaseModel):
    step: Literal["about"]
    first_language: Annotated[
        str,
        StringConstraints(
            strip_whitespace=True, min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]*$"
        ),
    ]
    training: Literal["none", "some", "linguist", "phonetician"]


class Headphones(BaseModel):
    step: Literal["headphones"]
    index: int
    interval: Literal[0, 1, 2] | None  # None: skip the check


class Ballot(BaseModel):
    step: Literal["trial"]
    trial: str = Field(pattern=r"^[0-9a-f]{1,64}$")
    option: Literal["first", "second", "equal", "neither", "unusable"]
    replays: int = Field(ge=0, lt=2**31)
    response_ms: int = Field(ge=0, lt=2**31)


class Consent(BaseModel):
    step: Literal["consent"]


class Resume(BaseModel):
    step: Literal["resume"]


Answer = Annotated[Consent | About | Headphones | Ballot | Resume, Field(discriminator="step")]


def answer(key: str, given: Answer) -> Json:
    """Take an answer if it is the one due, and return the screen that follows.

    Anything else, such as a resent vote or a second tab's, changes nothing.
    """
    with writing("listening") as db:
        return take(db, enrolment.by_key(db, key, lock=True), given)


def take(db: Session, listener: Listener, given: Answer) -> Json:
    feedback: Json = {}
    step = step_of(listener)
    # A vote may be on its way, or held offline, when the study closes.
    if given.step == step or (given.step, step) == ("trial", "closed"):
        match given:
            case Consent():
                listener.consented_at = now()
            case About():
                listener.first_language, listener.training = given.first_language, given.training
            case Headphones():
                _check_headphones(listener, given)
            case Ballot():
                feedback = _vote(db, listener, given)
    if listener.consented_at:
        listener.active_at = now()
    while (screen := screen_for(db, listener)) is None:
        if not deal_next(db, listener):
            listener.finished_at = now()
    return screen | feedback


def _check_headphones(listener: Listener, given: Headphones) -> None:
    if given.interval is None:
        listener.headphones = "skipped"
    elif given.index == len(listener.headphone_answers):
        listener.headphone_answers = [*listener.headphone_answers, given.interval]
        if (passed := huggins.outcome(listener.seed, listener.headphone_answers)) is not None:
            listener.headphones = "passed" if passed else "failed"


def _vote(db: Session, listener: Listener, ballot: Ballot) -> Json:
    trial = db.scalar(
        select(Trial).filter_by(
            key=ballot.trial, listener_id=listener.id, position=listener.answered
        )
    )
    if trial is None:
        return {}
    listener.answered += 1
    first, second = ("p1", "p2") if trial.p1_first else ("p2", "p1")
    if trial.clip.practice:
        return {"feedback": "first" if trial.clip.role == first else "second"}
    if not listener.preview:
        # The meaning is stored, never the button.
        choice = {"first": first, "second": second, "unusable": None}.get(
            ballot.option, ballot.option
        )
        db.add(
            Vote(
                trial_id=trial.id,
                choice=choice,
                replays=ballot.replays,
                response_ms=ballot.response_ms,
            )
        )
        if not listener.study.frozen_at:
            db.execute(
                update(Study)
                .where(Study.id == listener.study_id, Study.frozen_at.is_(None))
                .values(frozen_at=now())
            )
    return {}
