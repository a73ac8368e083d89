"""Freezing a run's accepted candidates and categorical phones as one version of a set."""

from datetime import datetime
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.annotation.standing import standings
from app.database import Json, get, reading, writing
from app.errors import NotFound
from app.names import Name
from app.phoneme_sets.review import StudyVerdict, UnderReview, under_review
from app.phoneme_sets.tables import Eps
from app.runs.tables import Run
from app.web.formats import ipa
from phonoscope.eps.labelling import cluster_labels
from phonoscope.errors import PhonoscopeError
from phonoscope.exploring.token_table import Mask

_EXAMPLES = {"categorical": 2, "non-categorical": 6}
_LOOKED_AT = 300


class PublishRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    run: int
    name: Name


class ClusterEvidence(BaseModel):
    cluster: int
    ratio: float | None  # of learners' to natives' occupancy; None if no native fell there
    ratio_low: float
    verdicts: list[StudyVerdict]
    labels: dict[str, int]
    note: str


class Example(BaseModel):
    token_id: int
    word: str


class Member(BaseModel):
    name: str
    kind: Literal["categorical", "non-categorical"]
    ipa: str
    tokens: int
    speakers: int
    examples: list[Example]
    native_share: float | None = None  # categorical: the most of native speech in one cluster
    evidence: list[ClusterEvidence] = []  # non-categorical: for each cluster in it


class EpsRecord(BaseModel):
    id: int
    name: str
    version: int
    run: int
    corpus: str
    model: str
    parameters: Json
    synthetic: bool
    created_at: datetime
    members: list[Member]


def publish(request: PublishRequest, author: str) -> Eps:
    with reading() as db:
        run = get(db, Run, request.run)
        parts: dict[str, list[UnderReview]] = {}
        decided = [(each, each.decision) for each in under_review(db, run) if each.decision]
        names = {each.finding.id: decision.name for each, decision in decided if decision.name}
        for each, decision in sorted(decided, key=lambda pair: pair[1].into is not None):
            if name := names.get(each.finding.id if decision.into is None else decision.into):
                parts.setdefault(name, []).append(each)
        if not parts:
            raise PhonoscopeError("no candidate of this run is accepted yet")
        labels = cluster_labels(
            run.findings,
            {each.finding.id: name for name, own in parts.items() for each in own},
            run.phone_set,
            run.parameters["min_second_peak"],
        )
        members = _members(db, run, parts, labels)
    with writing() as db:
        latest = db.scalar(select(func.max(Eps.version)).where(Eps.name == request.name))
        eps = Eps(
            name=request.name,
            version=(latest or 0) + 1,
            run_id=request.run,
            members=[member.model_dump() for member in members],
            cluster_labels=labels,
            author=author,
        )
        db.add(eps)
    return eps


def _members(
    db: Session, run: Run, parts: dict[str, list[UnderReview]], labels: list[str | None]
) -> list[Member]:
    table, phone_set = run.tokens, run.phone_set
    outcomes = {token_id: each.outcome for token_id, each in standings(db, run.corpus_id).items()}
    judged = table.rows_of([t for t, outcome in outcomes.items() if outcome])

    def member(name: str, kind: str, tokens: Mask, showable: Mask, **more: object) -> Member:
        # Tokens that annotators heard as this member come first, and those they did not never.
        fitting = "between" if kind == "non-categorical" else f"/{name}/"
        own = judged[showable[judged]]
        first = own[[str(outcomes[t]).startswith(fitting) for t in table.id[own].tolist()]]
        showable[judged] = False
        rows = np.concatenate([first, table.typical_first(showable)[:_LOOKED_AT]])
        rows = rows[np.sort(np.unique(table.speaker[rows], return_index=True)[1])]
        return Member.model_validate(
            {
                "name": name,
                "kind": kind,
                "tokens": np.count_nonzero(tokens),
                "speakers": len(np.unique(table.speaker[tokens])),
                "examples": [
                    Example(token_id=table.id[row], word=table.words[table.word[row]])
                    for row in rows[: _EXAMPLES[kind]]
                ],
                **more,
            }
        )

    members = []
    for name, own in parts.items():
        tokens = np.array([label == name for label in labels])[table.cluster]
        evidence = [
            ClusterEvidence(
                cluster=each.finding.id,
                ratio=each.finding.evidence.ratio,
                ratio_low=each.finding.evidence.ratio_low,
                verdicts=[study for study in each.verdicts if study.listeners],
                labels=each.labels,
                note=each.decision.note if each.decision else "",
            )
            for each in own
        ]
        symbols = ipa(own[0].finding, phone_set)
        members.append(
            member(name, "non-categorical", tokens, tokens.copy(), ipa=symbols, evidence=evidence)
        )
    unlabelled = np.array([label is None for label in labels])[table.cluster]
    for column, phone in enumerate(phone_set.phones):
        if phone not in phone_set.silences:
            plain, meant = (
                np.array([label == phone for label in labels])[table.cluster],
                table.phone == column,
            )
            share = max(each.native_shares.get(phone, 0) for each in run.findings)
            members.append(
                member(
                    phone,
                    "categorical",
                    plain | (unlabelled & meant),
                    plain & meant,
                    ipa=phone_set.symbol(phone),
                    native_share=share,
                )
            )
    return members


def named(db: Session, name: str, version: int | None = None) -> Eps:
    """The latest version, unless one is given."""
    versions = db.scalars(select(Eps).where(Eps.name == name).order_by(Eps.version.desc()))
    eps = next((each for each in versions if version in (None, each.version)), None)
    if eps is None:
        raise NotFound(
            f"there is no phoneme set {name!r}" + (f" of version {version}" if version else "")
        )
    return eps


def describe(eps: Eps) -> EpsRecord:
    return EpsRecord(
        **{name: getattr(eps, name) for name in ("id", "name", "version", "created_at", "members")},
        **{name: getattr(eps.run, name) for name in ("model", "parameters", "synthetic")},
        run=eps.run_id,
        corpus=eps.run.corpus.name,
    )
