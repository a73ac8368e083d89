"""What a listener's browser is told. Nothing in it may hint at a clip's role, speaker or word."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.database import Json
from app.listening.tables import Listener, Trial
from app.studies.tables import Candidate
from phonoscope.listening import huggins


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


def screen_for(db: Session, listener: Listener) -> Json | None:
    """None if the listener is due a trial and has not been dealt one."""
    step = step_of(listener)
    screen: Json = {"step": step, "key": listener.key}
    if step == "done":
        return screen | {
            "completion_code": listener.study.design.completion_code,
            "prolific": bool(listener.prolific_pid),
        }
    if step == "headphones":
        return screen | {"index": len(listener.headphone_answers), "trials": huggins.TRIALS}
    if step != "trial":
        return screen
    ahead = select(Trial).where(
        Trial.listener_id == listener.id, Trial.position >= listener.answered
    )
    trials = db.scalars(ahead.order_by(Trial.position).limit(2)).all()
    if not trials:
        return None
    trial, clip, candidate = trials[0], trials[0].clip, trials[0].clip.candidate
    span = select(func.min(Trial.position), func.count()).where(
        Trial.listener_id == listener.id, Trial.batch == trial.batch
    )
    first, size = db.execute(span).one()
    candidates = db.scalar(select(func.count()).where(Candidate.study_id == listener.study_id)) or 0
    sounds = [candidate.p1, candidate.p2][:: 1 if trial.p1_first else -1]
    return screen | {
        "trial": trial.key,
        "next": trials[1].key if len(trials) > 1 else None,
        "batch": trial.batch,
        "batches": listener.study.design.batches_for(candidates),
        "index": trial.position - first,
        "trials": size,
        "sounds": [{"ipa": sound["ipa"], "example": sound["example"]} for sound in sounds],
        "practice": clip.practice,
        "synthetic": clip.synthetic,
        "target": [clip.phone_index, clip.phone_count] if clip.phone_count else None,
    }
