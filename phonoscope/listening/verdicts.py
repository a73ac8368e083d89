"""From a candidate's votes to a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from math import ceil
from typing import Literal

import numpy as np

from phonoscope.listening.estimates import Estimate, Panel

Verdict = Literal["non-categorical", "mixture", "categorical", "anchors-failed", "inconclusive"]

ALPHA = 0.05
# An anchor is identified if it is named more than half the time, and has failed if it is named
# less than two times in three. Guessing between the two phones lies below both.
IDENTIFIED, FAILED = 0.5, 2 / 3
MARGIN = 0.15  # a candidate named P1 within this of the P1 anchor is heard as that anchor
# A loss of agreement that is sure but under this is a mixture's, however many listeners there are.
AGREEMENT_MARGIN = 0.1

_CANDIDATE, _P1, _P2 = range(3)
_GROWTH = (1.25, 1.5, 2, 3, 4, 6, 10)
_CLAIMS: tuple[Verdict, ...] = ("categorical", "non-categorical", "mixture")


@dataclass(frozen=True)
class Contrasts:
    p1_accuracy: Estimate
    p2_accuracy: Estimate
    p1_gap: Estimate  # how much less often the candidate is named P1 than the P1 anchor is
    p2_gap: Estimate
    # Only agreement on P1 or on P2 counts: a clip that all hear as "equal" is not a plain one.
    ambiguity: Estimate  # how much less listeners agree on a candidate clip than on an anchor clip
    plainness: Estimate  # how far they are past halfway from clips all alike to the anchors

    def projected(self, listeners: float, clips: float) -> Contrasts:
        return Contrasts(
            *(getattr(self, field.name).projected(listeners, clips) for field in fields(self))
        )

    def p_values(self) -> tuple[float, float, float]:
        """For each of _CLAIMS. A claim of several parts has the p of its weakest."""
        identified = max(self.p1_accuracy.p_above(IDENTIFIED), self.p2_accuracy.p_above(IDENTIFIED))
        gaps = self.p1_gap, self.p2_gap
        as_an_anchor = min(1.0, 2 * min(gap.p_below(MARGIN) for gap in gaps))
        differs = max(gap.p_above(0) if gap.value > MARGIN else 1.0 for gap in gaps)
        ambiguous = self.ambiguity.p_above(0) if self.ambiguity.value > AGREEMENT_MARGIN else 1.0
        return (
            max(identified, as_an_anchor),
            max(identified, differs, ambiguous),
            max(identified, differs, self.plainness.p_above(0)),
        )

    def failed_anchor(self) -> tuple[str, float] | None:
        for name, accuracy in (("P1", self.p1_accuracy), ("P2", self.p2_accuracy)):
            if accuracy.p_below(FAILED) < ALPHA and accuracy.p_above(IDENTIFIED) >= ALPHA / 10:
                return name, accuracy.value
        return None


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str
    p_value: float | None = None  # of the verdict, after Holm's correction


def contrasts_of(panel: Panel) -> Contrasts | None:
    """None until every role has a vote."""
    if not all(panel.votes):
        return None
    accuracy = panel.proportion(_P1, 0), panel.proportion(_P2, 1)
    named = panel.proportion(_CANDIDATE, 0), panel.proportion(_CANDIDATE, 1)
    own, first, second = (panel.agreement(role, on=(0, 1)) for role in range(3))
    if own and first and second:
        # A mixture would be agreed on as its anchors are, in the shares in which it holds them.
        share = (
            named[0].value / (named[0].value + named[1].value)
            if named[0].value + named[1].value
            else 0.5
        )
        if_mixed = first * share + second * (1 - share)
        if_alike = named[0].squared() + named[1].squared()
        ambiguity = panel.estimate(if_mixed - own, _CANDIDATE, _P1, _P2)
        plainness = panel.estimate(own - (if_mixed + if_alike) * 0.5, _CANDIDATE, _P1, _P2)
    else:
        ambiguity = plainness = Estimate(0, np.inf, 0, 0, 1)
    return Contrasts(
        panel.estimate(accuracy[0], _P1),
        panel.estimate(accuracy[1], _P2),
        panel.estimate(accuracy[0] - named[0], _CANDIDATE, _P1),
        panel.estimate(accuracy[1] - named[1], _CANDIDATE, _P2),
        ambiguity,
        plainness,
    )


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(
        np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    )
    return [min(float(p), 1.0) for p in adjusted]


def judge_all(panels: Sequence[Panel]) -> list[Judgement]:
    """Verdicts for a study's candidates, corrected for their number."""
    contrasts = [contrasts_of(panel) for panel in panels]
    raw = [each.p_values() if each else (1.0, 1.0, 1.0) for each in contrasts]
    adjusted = zip(*(holm(claim) for claim in zip(*raw, strict=True)), strict=True)
    return [
        _judge(panel, each, p_values, len(panels))
        for panel, each, p_values in zip(panels, contrasts, adjusted, strict=True)
    ]


def _judge(
    panel: Panel, contrasts: Contrasts | None, p_values: Sequence[float], candidates: int
) -> Judgement:
    if contrasts is None:
        return Judgement(
            "inconclusive", "The candidate and both anchors need votes before anything can be said."
        )
    if failed := contrasts.failed_anchor():
        return Judgement(
            "anchors-failed",
            f"Listeners named the {failed[0]} anchor rightly only {failed[1]:.0%} of the time,"
            " so the test shows nothing.",
        )
    for verdict, p_value in zip(_CLAIMS, p_values, strict=True):
        if p_value < ALPHA:
            return Judgement(verdict, _reason(verdict, contrasts), p_value)
    return Judgement(
        "inconclusive", f"There is too little evidence; {_remedy(panel, contrasts, candidates)}."
    )


def _reason(verdict: Verdict, contrasts: Contrasts) -> str:
    p1, p2 = contrasts.p1_accuracy.value, contrasts.p2_accuracy.value
    named = {
        "P1": f"P1 {p1 - contrasts.p1_gap.value:.0%} of the time (its anchor {p1:.0%})",
        "P2": f"P2 {p2 - contrasts.p2_gap.value:.0%} of the time (its anchor {p2:.0%})",
    }
    if verdict == "categorical":
        nearer = "P1" if contrasts.p1_gap.value <= contrasts.p2_gap.value else "P2"
        return f"It is named {named[nearer]}, which is no more than {MARGIN * 100:.0f} points less."
    differs = f"It is named {named['P1']} and {named['P2']}"
    if verdict == "mixture":
        return f"{differs}, but listeners agree on each clip about as well as on the anchors."
    return (
        f"{differs}, and listeners agree on a phone for its single clips"
        f" {contrasts.ambiguity.value * 100:.0f} points less often than for the anchors."
    )


def _remedy(panel: Panel, contrasts: Contrasts, candidates: int) -> str:
    """What would settle it, if further votes were like those so far."""
    listeners, clips = panel.listeners, panel.clips[_CANDIDATE]
    if listeners < 4 or not contrasts.ambiguity.freedom:
        return (
            f"about {max(12 - listeners, 4)} more listeners would give a first answer,"
            " once each clip has several votes"
        )
    for more_clips in (1, 2, 4):
        for growth in _GROWTH:
            future = contrasts.projected(growth, more_clips)
            if min(future.p_values()) < ALPHA / candidates or future.failed_anchor():
                more = f"about {ceil(listeners * (growth - 1))} more listeners"
                return (
                    f"{more} would settle it"
                    if more_clips == 1
                    else f"{more} and {clips * (more_clips - 1)} more clips a role would settle it"
                )
    return (
        f"it lies so near the border between two verdicts that even {9 * listeners} more"
        " listeners may not settle it"
    )
