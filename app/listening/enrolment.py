"""How a listener comes into a study, and how they leave it."""

import secrets
from collections.abc import Mapping

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.database import forget_old_pages, get, writing
from app.errors import Conflict, NotFound
from app.listening.tables import Listener, Trial, Vote
from app.studies.tables import Study

UNKNOWN_LINK = "this link leads to no study; check that you have all of it"


def new_listener(db: Session, study: Study, **details: object) -> Listener:
    listener = Listener(
        study=study, key=secrets.token_hex(16), seed=secrets.randbits(31), **details
    )
    db.add(listener)
    db.flush()
    return listener


def by_key(db: Session, key: str, lock: bool = False) -> Listener:
    query = select(Listener).where(Listener.key == key)
    listener = db.scalar(query.with_for_update(of=Listener) if lock else query)
    if listener is None:
        raise NotFound(UNKNOWN_LINK)
    return listener


def by_open_link(db: Session, link: str) -> Study | None:
    study = db.scalar(select(Study).where(Study.link == link))
    return study if study and study.design.open_link else None


def returning(db: Session, study: Study, cookie: str, prolific_pid: str | None) -> Listener | None:
    """Prolific's id outranks the cookie: two participants may share a browser, or one use two."""
    identity = Listener.prolific_pid == prolific_pid if prolific_pid else Listener.key == cookie
    return db.scalar(select(Listener).where(Listener.study_id == study.id, identity))


def join(db: Session, study: Study, prolific: Mapping[str, str]) -> Listener:
    if study.state != "open":
        raise Conflict("this study is not open")
    others = {name: value for name, value in prolific.items() if name != "PROLIFIC_PID"}
    return new_listener(db, study, prolific_pid=prolific.get("PROLIFIC_PID"), prolific=others)


def invite(study_id: int, labels: list[str]) -> list[Listener]:
    with writing() as db:
        study = get(db, Study, study_id)
        return [new_listener(db, study, label=label) for label in labels]


def preview(study_id: int) -> Listener:
    with writing() as db:
        return new_listener(db, get(db, Study, study_id), preview=True)


def withdraw(key: str) -> None:
    """Erase a listener. All that stays is that someone withdrew."""
    with writing() as db:
        listener = by_key(db, key, lock=True)
        count_withdrawal(db, listener.id)
        db.execute(
            delete(Vote).where(
                Vote.trial_id.in_(select(Trial.id).where(Trial.listener_id == listener.id))
            )
        )
        db.execute(delete(Listener).where(Listener.id == listener.id))
    forget_old_pages()


def count_withdrawal(db: Session, listener_id: int) -> None:
    listener = get(db, Listener, listener_id)
    if listener.consented_at and not listener.preview:
        listener.study.withdrawals += 1
