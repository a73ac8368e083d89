"""Two runs side by side, or two groups of one run's learners."""

from math import isfinite

import numpy as np
from pydantic import BaseModel
from sqlalchemy.orm import Session

from app.database import get
from app.explore.groups import learner_groups
from app.runs.service import in_reading_order
from app.runs.tables import Run
from app.spreadsheets import to_csv
from phonoscope.discovery import occupancy
from phonoscope.discovery.findings import Finding
from phonoscope.discovery.occupancy import Placed
from phonoscope.errors import PhonoscopeError
from phonoscope.exploring.matching import match_clusters
from phonoscope.exploring.token_table import Mask


class Side(BaseModel):
    run: int
    cluster: int
    name: str
    status: str
    tokens: int
    share: float  # of this side's tokens; a second group's is weighted to the first's phones


class Match(BaseModel):
    first: Side | None
    second: Side | None
    distance: float | None = None  # between two runs' centroids
    # Between two groups: the interval, over speakers, of the first share over the second.
    ratio: tuple[float, float | None] | None = None

    @property
    def has_candidate(self) -> bool:
        return any(side and side.status == "candidate" for side in (self.first, self.second))


class Comparison(BaseModel):
    titles: tuple[str, str]
    synthetic: bool
    matches: list[Match]  # candidates first


def compare(db: Session, run: Run, other: int | None, first: str, second: str) -> Comparison:
    if other is not None:
        return of_runs(run, get(db, Run, other))
    if not (first and second):
        raise PhonoscopeError("choose another run, or two groups of learners")
    return of_groups(db, run, first, second)


def of_runs(first: Run, second: Run) -> Comparison:
    def side(run: Run, finding: Finding | None) -> Side | None:
        if finding is None:
            return None
        tokens = finding.evidence.tokens
        return _side(run, finding, tokens, tokens / len(run.tokens))

    pairs = match_clusters(
        in_reading_order(first.findings),
        first.phone_set.phones,
        second.findings,
        second.phone_set.phones,
    )
    matches = [Match(first=side(first, a), second=side(second, b), distance=d) for a, b, d in pairs]
    return Comparison(
        titles=(f"Run {first.id}: {first.corpus.name}", f"Run {second.id}: {second.corpus.name}"),
        synthetic=first.synthetic or second.synthetic,
        matches=sorted(matches, key=lambda match: not match.has_candidate),
    )


def of_groups(db: Session, run: Run, first: str, second: str) -> Comparison:
    groups, counts = learner_groups(db, run), run.tokens.by_speaker
    members = groups.members(first), groups.members(second)
    if (members[0] & members[1]).any():
        raise PhonoscopeError("those groups share speakers; choose two values of one attribute")
    table, k = run.tokens, counts.shape[1]

    def spoken_by(group: Mask) -> Placed:
        rows = np.flatnonzero(group[table.speaker])
        return Placed(table.speaker[rows], table.phone[rows], table.cluster[rows])

    # The second group is weighted to the first's mix of phones, as they may have read other texts.
    filled = occupancy.compare(
        spoken_by(members[0]), spoken_by(members[1]), k, run.parameters["alpha"] / k
    )
    a, b = (counts[own].sum(axis=0) for own in members)
    matches = [
        Match(
            first=_side(run, each, a[each.id], filled.learner[each.id]),
            second=_side(run, each, b[each.id], filled.native[each.id]),
            ratio=(filled.low[each.id], high if isfinite(high := filled.high[each.id]) else None),
        )
        for each in in_reading_order(run.findings)
        if each.evidence.tokens
    ]
    return Comparison(titles=(first, second), synthetic=run.synthetic, matches=matches)


def comparison_tsv(comparison: Comparison) -> str:
    own = ("cluster", "name", "status", "tokens", "share")
    header = [f"{side}_{name}" for side in ("first", "second") for name in own]
    rows = (
        (
            *(getattr(side, name, None) for side in (match.first, match.second) for name in own),
            match.distance,
            *(match.ratio or (None, None)),
            comparison.synthetic,
        )
        for match in comparison.matches
    )
    return to_csv([*header, "distance", "ratio_low", "ratio_high", "synthetic"], rows, "\t")


def _side(run: Run, finding: Finding, tokens: int, share: float) -> Side:
    return Side(
        run=run.id,
        cluster=finding.id,
        name=finding.name,
        status=finding.status,
        tokens=tokens,
        share=share,
    )
