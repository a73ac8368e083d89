"""Table 3 (Mao et al., section 7), with intervals, agreement and verdicts."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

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
    order = {
        name: code
        for code, name in enumerate(dict.fromkeys([*names, *(vote.candidate for vote in votes)]))
    }
    candidate = np.array([order[vote.candidate] for vote in votes], np.int64)
    role = _codes((vote.role for vote in votes), ROLES)
    columns = (
        _codes(vote.listener for vote in votes),
        _codes(vote.clip for vote in votes) * len(ROLES) + role,
        role,
        _codes((vote.choice for vote in votes), CHOICES),
    )
    panels = [Panel(*(column[candidate == code] for column in columns)) for code in order.values()]
    judgements = iter(judge_all([panel for panel in panels if len(panel.role)]))
    no_votes = Judgement("inconclusive", "It has no votes yet.")
    return [
        _summarise(name, panel, next(judgements) if len(panel.role) else no_votes)
        for name, panel in zip(order, panels, strict=True)
    ]


def _codes(values: Iterable[Hashable], known: Sequence[Hashable] = ()) -> Codes:
    codes = {value: code for code, value in enumerate(known)}
    return np.array(
        [codes[value] if known else codes.setdefault(value, len(codes)) for value in values],
        np.int64,
    )


def _summarise(name: str, panel: Panel, judgement: Judgement) -> CandidateTally:
    heard = {role: code for code, role in enumerate(ROLES) if (panel.role == code).any()}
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
        listeners=len(np.unique(panel.listener)),
        votes={role: int((panel.role == code).sum()) for code, role in enumerate(ROLES)},
        clips={role: int((panel.clip_role == code).sum()) for code, role in enumerate(ROLES)},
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
