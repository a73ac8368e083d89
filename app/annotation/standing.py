"""Where the labels stand: each author's current one, their agreement, and what is disputed."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
from pydantic import BaseModel
from sqlalchemy.orm import Session

from app.accounts.tables import Account
from app.annotation.service import STANDS, in_corpus
from app.annotation.tables import Annotation
from phonoscope.listening.agreement import krippendorff_alpha


@dataclass(slots=True)
class Standing:
    labels: dict[str, str] = field(default_factory=dict)  # by author
    settled: str | None = None
    commenters: set[str] = field(default_factory=set)
    pair: tuple[str | None, str | None] = (None, None)  # of the latest label that had one

    @property
    def is_disputed(self) -> bool:
        return self.settled is None and len(set(self.labels.values())) > 1

    @property
    def outcome(self) -> str | None:
        """The settlement, or else the label that all its authors gave."""
        if self.is_disputed:
            return "disputed"
        return self.settled or next(iter(self.labels.values()), None)


class PairAgreement(BaseModel):
    annotators: tuple[str, str]
    tokens: int
    share: float


class Dispute(BaseModel):
    token_id: int
    p1: str | None
    p2: str | None
    labels: dict[str, str]


class Agreement(BaseModel):
    labels: dict[str, int]  # by author
    shared_tokens: int  # labelled by two or more
    alpha: float | None
    pairs: list[PairAgreement]


def standings(db: Session, corpus_id: int, queue_id: int | None = None) -> dict[int, Standing]:
    """From all of a corpus's annotations, or only from those made in one queue."""
    query = in_corpus(corpus_id).join(Annotation.account).where(STANDS)
    if queue_id is not None:
        query = query.where(Annotation.queue_id == queue_id)
    columns = Annotation.token_id, Account.name, Annotation.kind, Annotation.heard
    found: dict[int, Standing] = defaultdict(Standing)
    rows = db.connection().execute(query.with_only_columns(*columns, Annotation.p1, Annotation.p2))
    for token_id, author, kind, heard, p1, p2 in rows.all():
        standing = found[token_id]
        if p1 and p2:
            standing.pair = p1, p2
        if kind == "comment":
            standing.commenters.add(author)
        elif kind == "settlement":
            standing.settled = heard
        elif heard:
            standing.labels[author] = heard
            # A settlement did not know of a dissent that came after it.
            standing.settled = standing.settled if standing.settled == heard else None
    return dict(found)


def disputes(found: dict[int, Standing]) -> list[Dispute]:
    return [
        Dispute(token_id=token_id, p1=each.pair[0], p2=each.pair[1], labels=each.labels)
        for token_id, each in found.items()
        if each.is_disputed
    ]


def agreement(found: dict[int, Standing]) -> Agreement:
    """Of the labels as their authors gave them; settlements play no part."""
    shared = [each.labels for each in found.values() if len(each.labels) > 1]
    codes: dict[str, int] = {}
    cells = [
        (row, codes.setdefault(heard, len(codes)))
        for row, labels in enumerate(shared)
        for heard in labels.values()
    ]
    counts = np.zeros((len(shared), len(codes)), np.int64)
    np.add.at(counts, tuple(np.array(cells, np.int64).reshape(-1, 2).T), 1)
    same: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for labels in shared:
        for a, b in combinations(sorted(labels), 2):
            same[a, b].append(labels[a] == labels[b])
    return Agreement(
        labels=Counter(author for each in found.values() for author in each.labels),
        shared_tokens=len(shared),
        alpha=krippendorff_alpha(counts),
        pairs=[
            PairAgreement(annotators=pair, tokens=len(same[pair]), share=float(np.mean(same[pair])))
            for pair in sorted(same)
        ],
    )
