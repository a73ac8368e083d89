"""Dealing a listener their next batch."""

import secrets
from collections import Counter
from datetime import timedelta
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from sqlalchemy import and_, bindparam, case, exists, func, insert, select
from sqlalchemy.orm import Session

from app.database import now
from app.listening.tables import Exclusion, Listener, Trial
from app.studies.tables import Candidate, Clip
from phonoscope.listening import rotation
from phonoscope.listening.votes import ROLES

# After this long without an answer a listener counts as gone, and their clips are dealt again.
RESERVATION = timedelta(minutes=15)

IS_EXCLUDED = exists().where(Exclusion.listener_id == Listener.id, Exclusion.reversed_at.is_(None))
_IS_COUNTED = ~Listener.preview & ~IS_EXCLUDED
_COUNTS = select(Listener.id).where(Listener.id == bindparam("listener"), _IS_COUNTED)
_HEARD = (
    select(Clip.candidate_id)
    .join(Trial)
    .where(Trial.listener_id == bindparam("listener"))
    .distinct()
)


class Dealer:
    """Deals within one transaction, for which it counts a study's trials only once."""

    def __init__(self, db: Session) -> None:
        self._db = db
        self._clips, self._loads = cache(partial(_clips, db)), cache(partial(_load, db))

    def deal_next(self, listener: Listener) -> bool:
        """Add the next batch's trials. False if the listener has had all their batches."""
        design, clips = listener.study.design, self._clips(listener.study_id)
        heard = set(self._db.connection().scalars(_HEARD, {"listener": listener.id}))
        candidates = {clip.candidate_id for clip in clips}
        if len(heard) >= design.batches_for(len(candidates)):
            return False

        random = np.random.default_rng([listener.seed, len(heard)])
        load, p1_first_load = self._loads(listener.study_id)
        filled, p1_lead = _balance(clips, design.clips_per_role, load, p1_first_load)
        (chosen,) = rotation.least_heard(sorted(candidates - heard), filled, 1, random)
        p1_first = p1_lead[chosen] < 0 if p1_lead[chosen] else bool(random.integers(2))

        own = [clip for clip in clips if clip.candidate_id == chosen]
        practice = [clip.id for clip in own if clip.practice and design.practice]
        pools = [[c.id for c in own if c.role == role and not c.practice] for role in ROLES]
        order = [(practice[at], False) for at in random.permutation(len(practice))]
        order += rotation.deal_batch(pools, load, design.clips_per_role, design.repeats, random)
        shared = {"listener_id": listener.id, "batch": len(heard), "p1_first": p1_first}
        rows = [
            {"key": secrets.token_hex(12), "position": at, "clip_id": clip, "repeat": repeat}
            | shared
            for at, (clip, repeat) in enumerate(order, start=listener.answered)
        ]
        self._db.connection().execute(insert(Trial), rows)
        if self._db.connection().scalar(_COUNTS, {"listener": listener.id}):
            coming = [clip for clip, repeat in order if not repeat]
            load.update(coming)
            p1_first_load.update(coming if p1_first else ())
        return True


class _Clip(NamedTuple):
    id: int
    candidate_id: int
    role: str
    practice: bool


def _clips(db: Session, study_id: int) -> list[_Clip]:
    query = select(Clip.id, Clip.candidate_id, Clip.role, Clip.practice).join(Candidate)
    query = query.where(Candidate.study_id == study_id, ~Clip.dropped).order_by(Clip.id)
    return list(map(_Clip._make, db.connection().execute(query).all()))


def _balance(
    clips: list[_Clip], per_role: int, load: Counter[int], p1_first_load: Counter[int]
) -> tuple[dict[int, float], Counter[int]]:
    """For each candidate: how many batches it has had, and by how many trials P1 first leads."""
    tested = [clip for clip in clips if not clip.practice]
    pool_sizes = Counter((clip.candidate_id, clip.role) for clip in tested)
    dealt: Counter[int] = Counter()
    p1_lead: Counter[int] = Counter()
    for clip in tested:
        dealt[clip.candidate_id] += load[clip.id]
        p1_lead[clip.candidate_id] += 2 * p1_first_load[clip.id] - load[clip.id]
    filled = {
        c: trials / sum(min(pool_sizes[c, role], per_role) for role in ROLES)
        for c, trials in dealt.items()
    }
    return filled, p1_lead


def _load(db: Session, study_id: int) -> tuple[Counter[int], Counter[int]]:
    """For each clip: its answers plus those on their way, and how many had P1 first."""
    is_coming = and_(Trial.position >= Listener.answered, Listener.active_at > now() - RESERVATION)
    rows = db.execute(
        select(Trial.clip_id, func.count(), func.sum(case((Trial.p1_first, 1), else_=0)))
        .join(Listener)
        .where(Listener.study_id == study_id, _IS_COUNTED, ~Trial.repeat)
        .where((Trial.position < Listener.answered) | is_coming)
        .group_by(Trial.clip_id)
    ).all()
    return Counter({clip: count for clip, count, _ in rows}), Counter(
        {clip: first for clip, _, first in rows}
    )
