"""Accepting, rejecting, renaming and merging a run's candidates, with the evidence in view."""

import re
from collections import Counter, defaultdict
from datetime import datetime
from itertools import count
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.annotation.standing import standings
from app.database import get, writing
from app.errors import Conflict
from app.phoneme_sets.tables import Decision
from app.runs import service as runs
from app.runs.tables import Run
from app.studies.results import counting_votes
from app.studies.tables import Study
from app.web.rest import Record
from phonoscope.discovery.findings import Finding
from phonoscope.errors import PhonoscopeError
from phonoscope.listening.pools import pair_of
from phonoscope.listening.tally import tally
from phonoscope.phones import PAUSE_LABELS


class DecisionRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    decision: Literal["accepted", "rejected", "merged", "undecided"]
    name: str | None = Field(None, max_length=30, description="If accepted: another than p1_p2")
    into: int | None = Field(None, description="If merged: the accepted cluster that it joins")
    note: str = Field("", max_length=2000, pattern=r"^[^\x00]*$")


class DecisionRecord(Record):
    decision: str
    name: str | None
    into: int | None
    note: str
    author: str
    created_at: datetime


class StudyVerdict(BaseModel):
    study: int
    verdict: str
    reason: str
    listeners: int


class UnderReview(BaseModel):
    finding: Finding
    verdicts: list[StudyVerdict]
    labels: dict[str, int]  # its labelled tokens, by outcome
    decision: DecisionRecord | None


def decisions_of(db: Session, run_id: int) -> dict[int, Decision]:
    rows = db.scalars(select(Decision).filter_by(run_id=run_id).order_by(Decision.id))
    return {row.cluster: row for row in rows}


def decide(run_id: int, number: int, request: DecisionRequest, author: str) -> Decision:
    with writing() as db:
        run = get(db, Run, run_id)
        finding = runs.finding(run, number)
        db.refresh(run, with_for_update=True)  # Two reviewers must not take one name.
        if finding.group != 3 or not finding.evidence.tokens:
            raise PhonoscopeError(f"cluster {number} is not a Group 3 cluster with tokens")
        others = decisions_of(db, run_id)
        earlier = others.pop(number, None)
        names = {each.cluster: each.name for each in others.values() if each.name}
        row = Decision(
            run_id=run_id,
            cluster=number,
            decision=request.decision,
            note=request.note,
            author=author,
        )
        if request.decision == "accepted":
            wanted = request.name or (earlier.name if earlier else None)
            row.name = _member_name(run, finding, wanted, set(names.values()))
        elif joined := [each.cluster for each in others.values() if each.into == number]:
            raise Conflict(f"cluster {joined[0]} is merged into this one; decide it anew first")
        elif request.decision == "merged":
            if request.into not in names:
                raise PhonoscopeError("choose another, accepted cluster to merge it into")
            row.into = request.into
        db.add(row)
    return row


def _member_name(run: Run, finding: Finding, wanted: str | None, taken: set[str]) -> str:
    used = {name.lower() for name in (*taken, *run.phone_set.phones, *PAUSE_LABELS)}
    if wanted is None:
        pair = "_".join(pair_of(finding, run.phone_set))
        options = (pair if number == 1 else f"{pair}-{number}" for number in count(1))
        wanted = next(name for name in options if name.lower() not in used)
    if wanted.lower() in used:
        raise Conflict(
            f"{wanted} is already a phone or a member; merge the two, or choose another name"
        )
    # A name becomes a phone in lexicons, where these would mean something else.
    if not wanted.isprintable() or re.search(r"^[\W\d_]|[\s#]|_[BEIS]?$|[a-z][012]$", wanted):
        raise PhonoscopeError(
            f"{wanted!r} cannot be a phone in a lexicon; choose a name with no space or #, that"
            " starts with a letter and does not end in _, _B, _E, _I, _S or a stress digit"
        )
    return wanted


def under_review(db: Session, run: Run, also: int | None = None) -> list[UnderReview]:
    """The candidates, and any other cluster that was tested, decided or asked for."""
    verdicts: dict[int | None, list[StudyVerdict]] = defaultdict(list)
    for study in db.scalars(select(Study).filter_by(run_id=run.id).order_by(Study.id)):
        votes = [vote for vote, _ in counting_votes(db, study.id)]
        names = [candidate.name for candidate in study.candidates]
        for candidate, each in zip(study.candidates, tally(votes, names), strict=True):
            verdicts[candidate.cluster].append(
                StudyVerdict(
                    study=study.id,
                    verdict=each.verdict,
                    reason=each.reason,
                    listeners=each.listeners,
                )
            )
    found, labels = standings(db, run.corpus_id), defaultdict[int, Counter[str]](Counter)
    table, rows = run.tokens, run.tokens.rows_of(list(found))
    for cluster, token in zip(table.cluster[rows].tolist(), table.id[rows].tolist(), strict=True):
        if outcome := found[token].outcome:
            labels[cluster][outcome] += 1
    decisions = decisions_of(db, run.id)
    listed = {also, *verdicts, *decisions}
    return [
        UnderReview(
            finding=each,
            verdicts=verdicts[each.id],
            labels=dict(labels[each.id].most_common()),
            decision=DecisionRecord.model_validate(decisions[each.id])
            if each.id in decisions
            else None,
        )
        for each in runs.in_reading_order(run.findings)
        if each.candidate or each.id in listed
    ]
