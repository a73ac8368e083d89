"""Taking a listener's answers. Each is committed before it is acknowledged, and counts once."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import Row, bindparam, insert, select
from sqlalchemy.orm import Session

from app.database import Json, now, writing
from app.listening.batches import Dealer
from app.listening.screens import due_trials, screen_for, step_of
from app.listening.tables import Listener, Trial, Vote
from app.studies.tables import Clip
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

_LISTENERS = select(Listener).where(Listener.key.in_(bindparam("keys")))
_TRIALS = (
    select(Trial.id, Trial.key, Trial.listener_id, Trial.position, Trial.p1_first)
    .add_columns(Clip.practice, Clip.role)
    .join(Trial.clip)
    .where(Trial.key.in_(bindparam("keys")))
)


def answer(given: Sequence[tuple[str, Answer]]) -> list[Json | None]:
    """Take answers by listeners' keys, in one commit. An unknown key gets None."""
    with writing("listening") as db:
        known = {
            each.key: each for each in db.scalars(_LISTENERS, {"keys": [key for key, _ in given]})
        }
        screens = iter(take(db, [(known[key], said) for key, said in given if key in known]))
        return [next(screens) if key in known else None for key, _ in given]


def take(db: Session, answers: Sequence[tuple[Listener, Answer]]) -> list[Json]:
    """Take each answer if it is the one due, and return the screens that follow.

    Anything else, such as a resent vote or a second tab's, changes nothing.
    """
    keys = [given.trial for _, given in answers if isinstance(given, Ballot)]
    trials = {trial.key: trial for trial in db.connection().execute(_TRIALS, {"keys": keys})}
    votes: list[Json] = []
    feedback = [_take_one(listener, given, trials, votes) for listener, given in answers]
    if votes:
        db.connection().execute(insert(Vote), votes)

    listeners = list(dict.fromkeys(listener for listener, _ in answers))
    due, dealer = due_trials(db, listeners), Dealer(db)
    if waiting := [each for each in listeners if each.id not in due and step_of(each) == "trial"]:
        for listener in waiting:
            if not dealer.deal_next(listener):
                listener.finished_at = now()
        due |= due_trials(db, waiting)
    return [
        screen_for(listener, due) | told
        for (listener, _), told in zip(answers, feedback, strict=True)
    ]


def _take_one(
    listener: Listener, given: Answer, trials: dict[str, Row[*tuple[Any, ...]]], votes: list[Json]
) -> Json:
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
            case Ballot() if given.trial in trials:
                feedback = _vote(listener, given, trials[given.trial], votes)
    if listener.consented_at:
        listener.active_at = now()
    return feedback


def _check_headphones(listener: Listener, given: Headphones) -> None:
    if given.interval is None:
        listener.headphones = "skipped"
    elif given.index == len(listener.headphone_answers):
        listener.headphone_answers = [*listener.headphone_answers, given.interval]
        if (passed := huggins.outcome(listener.seed, listener.headphone_answers)) is not None:
            listener.headphones = "passed" if passed else "failed"


def _vote(
    listener: Listener, ballot: Ballot, trial: Row[*tuple[Any, ...]], votes: list[Json]
) -> Json:
    if (trial.listener_id, trial.position) != (listener.id, listener.answered):
        return {}
    listener.answered += 1
    first, second = ("p1", "p2") if trial.p1_first else ("p2", "p1")
    if trial.practice:
        return {"feedback": "first" if trial.role == first else "second"}
    if not listener.preview:
        # The meaning is stored, never the button.
        meanings = {"first": first, "second": second, "unusable": None}
        votes.append(
            {
                "trial_id": trial.id,
                "choice": meanings.get(ballot.option, ballot.option),
                "replays": ballot.replays,
                "response_ms": ballot.response_ms,
            }
        )
        if not listener.study.frozen_at:
            listener.study.frozen_at = now()
    return {}
