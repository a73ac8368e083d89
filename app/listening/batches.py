"""Dealing a listener their next batch."""

import secrets
from collections import Counter
from datetime import timedelta

import numpy as np
from sqlalchemy import and_, case, exists, func, insert, select
from sqlalchemy.orm import Session

from app.database import now
from app.listening.tables import Exclusion, Listener, Trial
from app.studies.tables import Candidate, Clip
from phonoscope.listening import rotation
from phonoscope.listening.votes import ROLES

# After this long without an answer a listener counts as gone, and their clips are dealt again.
RESERVATION = timedelta(minutes=15)

IS_EXCLUDED = exists().where(Exclusion.listener_id == Listener.id, Exclusion.reversed_at.is_(None))


def deal_next(db: Session, listener: Listener) -> bool:
    """Add the next batch's trials. False if the listener has had all their batches."""
    design = listener.study.design
    heard = set(
        db.scalars(select(Clip.candidate_id).join(Trial).where(Trial.listener_id == listener.id))
    )
    in_study = select(Clip.id, Clip.candidate_id, Clip.role, Clip.practice).join(Candidate)
    clips = db.execute(
        in_study.where(Candidate.study_id == listener.study_id, ~Clip.dropped).order_by(Clip.id)
    ).all()
    candidates = {clip.candidate_id for clip in clips}
    if len(heard) >= design.batches_for(len(candidates)):
        return False

    random = np.random.default_rng([listener.seed, len(heard)])
    load, p1_first_load = _load(db, listener)
    pool_sizes = Counter((clip.candidate_id, clip.role) for clip in clips if not clip.practice)
    batch_sizes = {
        c: sum(min(pool_sizes[c, role], design.clips_per_role) for role in ROLES)
        for c in candidates
    }
    dealt: Counter[int] = Counter()
    p1_lead: Counter[int] = Counter()
    for clip in clips:
        if not clip.practice:
            dealt[clip.candidate_id] += load[clip.id]
            p1_lead[clip.candidate_id] += 2 * p1_first_load[clip.id] - load[clip.id]
    filled = {candidate: dealt[candidate] / batch_sizes[candidate] for candidate in candidates}
    (chosen,) = rotation.least_heard(sorted(candidates - heard), filled, 1, random)
    p1_first = p1_lead[chosen] < 0 if p1_lead[chosen] else bool(random.integers(2))

    own = [clip for clip in clips if clip.candidate_id == chosen]
    practice = [clip.id for clip in own if clip.practice and design.practice]
    pools = [[clip.id for clip in own if clip.role == role and not clip.practice] for role in ROLES]
    order = [(practice[at], False) for at in random.permutation(len(practice))]
    order += rotation.deal_batch(pools, load, design.clips_per_role, design.repeats, random)
    shared = {"listener_id": listener.id, "batch": len(heard), "p1_first": p1_first}
    rows = [
        {
            "key": secrets.token_hex(12),
            "position": position,
            "clip_id": clip,
            "repeat": repeat,
            **shared,
        }
        for position, (clip, repeat) in enumerate(order, start=listener.answered)
    ]
    db.connection().execute(insert(Trial), rows)
    return True


def _load(db: Session, listener: Listener) -> tuple[Counter[int], Counter[int]]:
    """For each clip: its answers plus those on their way, and how many had P1 first."""
    is_coming = and_(Trial.position >= Listener.answered, Listener.active_at > now() - RESERVATION)
    rows = db.execute(
        select(Trial.clip_id, func.count(), func.sum(case((Trial.p1_first, 1), else_=0)))
        .join(Listener)
        .where(
            Listener.study_id == listener.study_id, ~Listener.preview, ~IS_EXCLUDED, ~Trial.repeat
        )
        .where((Trial.position < Listener.answered) | is_coming)
        .group_by(Trial.clip_id)
    ).all()
    return Counter({clip: count for clip, count, _ in rows}), Counter(
        {clip: first for clip, _, first in rows}
    )
