"""A study's votes and what they add up to."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Row, Select, case, func, select
from sqlalchemy.orm import Session

from app.listening.batches import IS_EXCLUDED
from app.listening.tables import Exclusion, Listener, Trial, Vote
from app.studies.service import notes_on
from app.studies.tables import Candidate, Clip, Study
from phonoscope.listening import votes as counted
from phonoscope.listening.tally import CandidateTally, tally

_WHY_SET_ASIDE = case(
    (IS_EXCLUDED, "excluded"), (Vote.choice.is_(None), "unusable"), (Trial.repeat, "repeat")
)


class VoteRecord(BaseModel):
    listener: str
    candidate: str
    clip: str
    role: str
    choice: str | None
    excluded: bool
    unusable: bool
    repeat: bool
    synthetic: bool
    batch: int
    position: int
    p1_first: bool
    replays: int
    response_ms: int
    headphones: str | None
    training: str | None
    first_language: str | None
    time: datetime


class ExclusionRecord(BaseModel):
    listener: str
    reason: str


class LanguageGroup(BaseModel):
    first_language: str
    listeners: int
    proportions: dict[str, dict[str, dict[str, float]]]  # by candidate, role and choice
    intervals: dict[str, dict[str, dict[str, tuple[float, float]]]]


class Results(BaseModel):
    study: int
    name: str
    synthetic: bool
    listeners: int  # with a vote that counts
    unfinished: int  # of those
    votes: int
    set_aside: dict[str, int]
    exclusions: list[ExclusionRecord]
    withdrawals: int
    notes: dict[str, list[str]]
    candidates: list[CandidateTally]
    by_first_language: list[LanguageGroup]


def vote_query(study_id: int) -> Select[*tuple[Any, ...]]:
    return (
        select(
            Trial.listener_id, Candidate.name.label("candidate"), Trial.clip_id, Clip.role,
            Vote.choice, IS_EXCLUDED.label("excluded"), Vote.choice.is_(None).label("unusable"),
            Trial.repeat, Clip.synthetic, Trial.batch, Trial.position, Trial.p1_first,
            Vote.replays, Vote.response_ms, Listener.headphones, Listener.training,
            Listener.first_language, Vote.created_at.label("time"),
        )
        .select_from(Vote).join(Trial).join(Listener).join(Trial.clip).join(Clip.candidate)
        .where(Listener.study_id == study_id)
        .order_by(Vote.created_at, Vote.trial_id)
    )  # fmt: skip


def record_of(row: Row[*tuple[Any, ...]]) -> VoteRecord:
    return VoteRecord(listener=f"L{row.listener_id}", clip=f"C{row.clip_id}", **row._asdict())


def all_votes(db: Session, study_id: int) -> list[VoteRecord]:
    return [record_of(row) for row in db.execute(vote_query(study_id))]


def counting_votes(db: Session, study_id: int) -> list[tuple[counted.Vote, str | None]]:
    """The votes that count, each with its listener's first language."""
    columns = Trial.listener_id, Candidate.name, Trial.clip_id, Clip.role, Vote.choice
    query = vote_query(study_id).where(_WHY_SET_ASIDE.is_(None))
    rows = db.connection().execute(query.with_only_columns(*columns, Listener.first_language))
    return [
        (counted.Vote(f"L{listener}", name, f"C{clip}", role, str(choice)), language)
        for listener, name, clip, role, choice, language in rows
    ]


def results_of(db: Session, study: Study) -> Results:
    counting: list[counted.Vote] = []
    by_language: dict[str, list[counted.Vote]] = defaultdict(list)
    for vote, language in counting_votes(db, study.id):
        counting.append(vote)
        by_language[" ".join((language or "").title().split())].append(vote)
    causes = (
        vote_query(study.id).where(_WHY_SET_ASIDE.is_not(None)).with_only_columns(_WHY_SET_ASIDE)
    )
    in_study = Listener.study_id == study.id
    voters = {vote.listener for vote in counting}
    unfinished = {
        f"L{key}"
        for key in db.scalars(select(Listener.id).where(in_study, Listener.finished_at.is_(None)))
    }
    exclusions = db.scalars(
        select(Exclusion)
        .join(Listener)
        .where(in_study, Exclusion.reversed_at.is_(None))
        .order_by(Exclusion.id)
    )
    design = study.design
    return Results(
        study=study.id,
        name=study.name,
        synthetic=study.synthetic,
        listeners=len(voters),
        unfinished=len(voters & unfinished),
        votes=len(counting),
        set_aside=dict(Counter(db.scalars(causes))),
        exclusions=[
            ExclusionRecord(listener=f"L{each.listener_id}", reason=each.reason)
            for each in exclusions
        ],
        withdrawals=study.withdrawals,
        notes={candidate.name: notes_on(candidate, design) for candidate in study.candidates},
        candidates=tally(counting, [candidate.name for candidate in study.candidates]),
        by_first_language=[
            _language_group(language, by_language[language]) for language in sorted(by_language)
        ],
    )


def _language_group(language: str, votes: list[counted.Vote]) -> LanguageGroup:
    tallies = tally(votes)
    return LanguageGroup(
        first_language=language,
        listeners=len({vote.listener for vote in votes}),
        proportions={each.name: each.proportions for each in tallies},
        intervals={each.name: each.intervals for each in tallies},
    )


def clip_votes(db: Session, study_id: int) -> dict[int, Counter[str]]:
    """For each clip, its votes that count by choice, and its flags as "unusable"."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    query = vote_query(study_id).where(~IS_EXCLUDED, ~Trial.repeat).order_by(None)
    by = Trial.clip_id, Vote.choice
    for clip, choice, votes in db.execute(query.with_only_columns(*by, func.count()).group_by(*by)):
        counts[clip][choice or "unusable"] = votes
    return counts
