"""What a run says about each cluster."""

from dataclasses import dataclass
from typing import Literal

Status = Literal[
    "candidate", "categorical", "mixed", "substitution", "silence", "split", "transition",
    "few tokens", "one speaker", "one word", "as common in natives", "unstable",
]  # fmt: skip


@dataclass(frozen=True)
class Peak:
    phone: str
    probability: float


@dataclass(frozen=True)
class Count:
    label: str
    tokens: int


@dataclass(frozen=True)
class Subgroup:
    """The learners who share one value of age, gender or first language."""

    label: str
    speakers: int
    tokens: int  # in the cluster
    share: float  # of all their tokens


@dataclass(frozen=True)
class Evidence:
    tokens: int
    speakers: int
    words: int
    top_phones: list[Count]  # canonical
    top_speakers: list[Count]
    top_words: list[Count]
    transition_share: float
    learner_share: float
    native_share: float
    ratio: float | None  # None: no native fell here, so there is no upper bound
    ratio_low: float
    ratio_high: float | None
    seed_stability: float | None  # None: not measured
    speaker_stability: float | None
    subgroups: dict[str, list[Subgroup]]


@dataclass(frozen=True)
class Finding:
    id: int
    name: str
    group: int
    candidate: bool
    rank: int | None  # among the candidates, from 1
    status: Status
    reason: str
    size: int  # in the run's unit
    peaks: list[Peak]
    mapped: list[str]  # the phones that map here
    centroid: list[float]
    native_shares: dict[str, float]  # of each phone's native speech, the share that falls here
    evidence: Evidence


@dataclass(frozen=True)
class Substitution:
    """Tokens of one canonical phone that lie in clusters of plainly another."""

    canonical: str
    heard: str
    tokens: int
    speakers: int
    learner_rate: float  # of the canonical phone's tokens
    native_rate: float
