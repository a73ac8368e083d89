"""Table 3 (Mao et al., section 7), with intervals, agreement and verdicts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from operator import itemgetter

import numpy as np

from phonoscope.errors import PhonoscopeError
from phonoscope.listening.agreement import fleiss_kappa, krippendorff_alpha
from phonoscope.listening.estimates import Codes, Panel
from phonoscope.listening.verdicts import Judgement, Verdict, judge_all
from phonoscope.listening.votes import CHOICES, ROLES, Vote


@dataclass(frozen=True)
class CandidateTally:
    name: str
    verdict: Verdict
    reason: str
    p_value: float | None
    majority: str | None  # the paper's plain reading: the option with over half, if any
    listeners: int
    votes: dict[str, int]  # by role, as are the next four; a role with no vote has no proportions
    clips: dict[str, int]
    proportions: dict[str, dict[str, float]]
    intervals: dict[str, dict[str, tuple[float, float]]]
    clip_agreement: dict[str, float | None]
    alpha: float | None
    kappa: float | None


def tally(votes: Sequence[Vote], names: Iterable[str] = ()) -> list[CandidateTally]:
    """One entry for each candidate that has votes or is among `names`, in order of appearance.

    Give one vote for each listener and clip. Holm's correction counts the candidates with votes.
    """
    candidate, order = _codes(votes, "candidate", names)
    listener, clip = _codes(votes, "listener")[0], _codes(votes, "clip")[0]
    role, roles = _codes(votes, "role", ROLES)
    choice, choices = _codes(votes, "choice", CHOICES)
    if unknown := roles[len(ROLES) :] + choices[len(CHOICES) :]:
        raise PhonoscopeError(f"{unknown[0]!r} is neither a role nor a choice")
    columns = listener, clip * len(ROLES) + role, role, choice
    ends = np.cumsum(np.bincount(candidate, minlength=len(order)))
    panels = [
        Panel(*(column[own] for column in columns))
        for own in np.split(np.argsort(candidate, kind="stable"), ends)[:-1]
    ]
    judgements = iter(judge_all([panel for panel in panels if any(panel.votes)]))
    no_votes = Judgement("inconclusive", "It has no votes yet.")
    return [
        _summarise(name, panel, next(judgements) if any(panel.votes) else no_votes)
        for name, panel in zip(order, panels, strict=True)
    ]


def _codes(votes: Sequence[Vote], field: str, first: Iterable[str] = ()) -> tuple[Codes, list[str]]:
    """A field's values numbered in order of appearance, after those in `first`; and the values."""
    known = dict.fromkeys(first)
    codes = defaultdict(count(len(known)).__next__, zip(known, count()))
    column = map(itemgetter(Vote._fields.index(field)), votes)
    return np.fromiter(map(codes.__getitem__, column), np.int64, len(votes)), list(codes)


def _summarise(name: str, panel: Panel, judgement: Judgement) -> CandidateTally:
    heard = {role: code for code, role in enumerate(ROLES) if panel.votes[code]}
    estimates = {
        role: {
            choice: panel.estimate(panel.proportion(code, at), code)
            for at, choice in enumerate(CHOICES)
        }
        for role, code in heard.items()
    }
    agreements = {role: panel.agreement(code) for role, code in heard.items()}
    return CandidateTally(
        name=name,
        verdict=judgement.verdict,
        reason=judgement.reason,
        p_value=_tidy(judgement.p_value),
        majority=next(
            (c for c, e in estimates.get("candidate", {}).items() if round(e.value, 9) > 0.5), None
        ),
        listeners=panel.listeners,
        votes=dict(zip(ROLES, panel.votes, strict=True)),
        clips=dict(zip(ROLES, panel.clips, strict=True)),
        proportions={
            role: {c: round(e.value, 9) for c, e in row.items()} for role, row in estimates.items()
        },
        intervals={
            role: {
                c: (round(low, 9), round(high, 9))
                for c, e in row.items()
                for low, high in [e.interval()]
            }
            for role, row in estimates.items()
        },
        clip_agreement={
            role: _tidy(each.value) if each else None for role, each in agreements.items()
        },
        alpha=_tidy(krippendorff_alpha(panel.counts)),
        kappa=_tidy(fleiss_kappa(panel.counts)),
    )


def _tidy(value: float | None) -> float | None:
    """Nine significant digits, so that the order of the votes leaves no trace in the last bits."""
    return None if value is None else float(f"{value:.9g}")
