"""Erasing a listener at a researcher's word. It counts as their withdrawal."""

from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.custody.plans import Plan, among
from app.custody.verdicts import change_in
from app.database import get
from app.listening.enrolment import count_withdrawal
from app.listening.tables import Listener
from app.phoneme_sets.tables import Eps


def erasure(db: Session, listener_id: int) -> Plan:
    asked = get(db, Listener, listener_id)
    # Nothing else tells that two studies' listeners are one person.
    is_same = Listener.prolific_pid == asked.prolific_pid
    person = list(db.scalars(select(Listener).where(is_same))) if asked.prolific_pid else [asked]
    codes = {each.code for each in person}
    published = select(Eps).where(Eps.run_id.in_([each.study.run_id for each in person]))
    return Plan(
        f"Erase listener {', '.join(each.code for each in person)}",
        {Listener: among(Listener.id, (each.id for each in person))},
        changes=[change_in(db, each.study, lambda v: v.listener in codes) for each in person],
        stays=[
            f"Version {eps.version} of the phoneme set {eps.name} keeps the verdicts that it was"
            " published with."
            for eps in db.scalars(published.order_by(Eps.id))
        ],
        edits=[partial(count_withdrawal, listener_id=each.id) for each in person],
    )
