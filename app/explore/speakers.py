"""Each learner's part in a run."""

import numpy as np
from pydantic import BaseModel
from sqlalchemy.orm import Session

from app.explore.groups import learner_groups
from app.runs import service as runs
from app.runs.tables import Run
from phonoscope.discovery.occupancy import crosstab

_FEWEST_SWAPS = 2


class SpeakerRow(BaseModel):
    name: str
    attributes: dict[str, str]
    tokens: int
    in_candidates: int


class CandidateUse(BaseModel):
    cluster: int
    name: str
    tokens: int
    share: float  # of the speaker's tokens
    others_share: float


class Swap(BaseModel):
    """Tokens whose highest peak is not their canonical phone."""

    phone: str
    heard: str
    tokens: int
    of: int


class SpeakerProfile(SpeakerRow):
    candidates: list[CandidateUse]
    swaps: list[Swap]


def speaker_rows(db: Session, run: Run) -> list[SpeakerRow]:
    """Those with the largest share of their speech in candidates come first."""
    counts, attributes = run.tokens.by_speaker, learner_groups(db, run).attributes
    totals = counts.sum(axis=1)
    inside = counts[:, [each.id for each in run.findings if each.candidate]].sum(axis=1)
    names = run.tokens.speakers.tolist()
    return [
        SpeakerRow(
            name=names[at],
            attributes=attributes[names[at]],
            tokens=totals[at],
            in_candidates=inside[at],
        )
        for at in np.argsort(-inside / totals, kind="stable")
    ]


def profile(db: Session, run: Run, name: str) -> SpeakerProfile:
    table, code, phones = run.tokens, runs.speaker_code(run, name), run.phone_set.phones
    own = table.by_speaker[code]
    others = table.by_speaker.sum(axis=0) - own
    uses = [
        CandidateUse(
            cluster=each.id,
            name=each.name,
            tokens=own[each.id],
            share=own[each.id] / own.sum(),
            others_share=others[each.id] / max(others.sum(), 1),
        )
        for each in runs.in_reading_order(run.findings)
        if each.candidate
    ]
    rows = np.flatnonzero(table.speaker == code)
    heard = crosstab(table.phone[rows], table.peak_phones[rows, 0], (len(phones), len(phones)))
    swaps = [
        Swap(
            phone=phones[meant],
            heard=phones[said],
            tokens=heard[meant, said],
            of=heard[meant].sum(),
        )
        for meant, said in np.argwhere(heard >= _FEWEST_SWAPS)
        if meant != said
    ]
    name = str(table.speakers[code])
    return SpeakerProfile(
        name=name,
        attributes=learner_groups(db, run).attributes[name],
        tokens=own.sum(),
        in_candidates=sum(use.tokens for use in uses),
        candidates=uses,
        swaps=sorted(swaps, key=lambda swap: -swap.tokens),
    )
