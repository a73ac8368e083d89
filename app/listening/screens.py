"""What a listener's browser is told. Nothing in it may hint at a clip's role, speaker or word."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, func, select
from sqlalchemy.orm import Session, aliased

from app.database import Json
from app.listening.tables import Listener, Trial
from app.studies.tables import Candidate, Clip
from phonoscope.listening import huggins

_other, _sibling = aliased(Trial), aliased(Candidate)
_is_own = _other.listener_id == Trial.listener_id
_in_batch = _is_own, _other.batch == Trial.batch
# Built once: building a statement takes longer than running it.
_DUE = (
    select(
        Trial.listener_id, Trial.key, Trial.position, Trial.batch, Trial.p1_first,
        Clip.practice, Clip.synthetic, Clip.phone_index, Clip.phone_count,
        Candidate.p1, Candidate.p2,
        select(_other.key).where(_is_own, _other.position == Trial.position + 1).label("next"),
        select(func.min(_other.position)).where(*_in_batch).label("first"),
        select(func.max(_other.position)).where(*_in_batch).label("last"),
        select(func.count()).where(_sibling.study_id == Listener.study_id).label("candidates"),
    )
    .select_from(Listener).join(Trial).join(Trial.clip).join(Clip.candidate)
    .where(Listener.id.in_(bindparam("ids")), Trial.position == Listener.answered)
)  # fmt: skip


def step_of(listener: Listener) -> str:
    if listener.finished_at:
        return "done"
    if listener.study.state != "open" and not listener.preview:
        return "closed"
    if not listener.consented_at:
        return "consent"
    if listener.first_language is None:
        return "about"
    if listener.study.design.headphone_check and listener.headphones is None:
        return "headphones"
    return "trial"


def due_trials(db: Session, listeners: Sequence[Listener]) -> dict[int, Row[*tuple[Any, ...]]]:
    """By listener. One who has answered all that they were dealt has none."""
    db.flush()
    rows = db.connection().execute(_DUE, {"ids": [listener.id for listener in listeners]})
    return {row.listener_id: row for row in rows}


def screen_for(listener: Listener, due: dict[int, Row[*tuple[Any, ...]]]) -> Json:
    step, design = step_of(listener), listener.study.design
    screen: Json = {"step": step, "key": listener.key}
    if step == "done":
        return screen | {
            "completion_code": design.completion_code,
            "prolific": bool(listener.prolific_pid),
        }
    if step == "headphones":
        return screen | {"index": len(listener.headphone_answers), "trials": huggins.TRIALS}
    if step != "trial":
        return screen
    trial = due[listener.id]
    sounds = [trial.p1, trial.p2][:: 1 if trial.p1_first else -1]
    return screen | {
        "trial": trial.key,
        "next": trial.next,
        "batch": trial.batch,
        "batches": design.batches_for(trial.candidates),
        "index": trial.position - trial.first,
        "trials": trial.last - trial.first + 1,
        "sounds": [{"ipa": sound["ipa"], "example": sound["example"]} for sound in sounds],
        "practice": trial.practice,
        "synthetic": trial.synthetic,
        "target": [trial.phone_index, trial.phone_count] if trial.phone_count else None,
    }
