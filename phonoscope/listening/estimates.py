"""Means over clips, with an uncertainty that counts both listeners and clips as samples.

Each statistic is a sum of one term for each vote. Summing the terms by clip and by listener gives
its variance (two-way clustering: Cameron, Gelbach and Miller, 2011). That is what resampling both
would estimate, without the resampling's noise or its counting of each vote's own variance thrice.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]


@dataclass(frozen=True)
class Estimate:
    value: float
    variance: float
    clip_variance: float  # the part that more listeners would not remove
    freedom: float  # degrees of freedom; 0 where there is only one listener or clip
    votes: float

    def p_above(self, bound: float) -> float:
        """The one-sided p value for the truth lying above `bound`."""
        if self.freedom <= 0:
            return 1.0
        # Unanimous votes show no spread, yet a few of them are no proof.
        return float(
            stdtr(self.freedom, (bound - self.value) / max(self.variance**0.5, 1 / self.votes))
        )

    def p_below(self, bound: float) -> float:
        return replace(self, value=-self.value).p_above(-bound)

    def interval(self) -> tuple[float, float]:
        """For a proportion, at 95 %: Wilson's, on as many independent votes as are this sure."""
        if self.freedom <= 0:
            return 0.0, 1.0
        p, t = self.value, float(stdtrit(self.freedom, 0.975))
        spread = p * (1 - p)
        n = (
            min(self.votes, spread / self.variance)
            if min(spread, self.variance) > 1e-12
            else self.votes
        )
        centre, half = p + t * t / (2 * n), t * (spread / n + t * t / (4 * n * n)) ** 0.5
        return max(0.0, min(p, (centre - half) / (1 + t * t / n))), min(
            1.0, max(p, (centre + half) / (1 + t * t / n))
        )

    def projected(self, listeners: float, clips: float) -> "Estimate":
        """The same value, had there been this many times the listeners and the clips."""
        variance = self.clip_variance / clips + (self.variance - self.clip_variance) / listeners
        return Estimate(
            self.value,
            variance,
            self.clip_variance / clips,
            self.freedom * listeners**0.5,
            self.votes * listeners,
        )


@dataclass(frozen=True)
class Statistic:
    value: float
    terms: Floats  # each vote's share of the error; zero for votes that play no part

    def __add__(self, other: "Statistic") -> "Statistic":
        return Statistic(self.value + other.value, self.terms + other.terms)

    def __sub__(self, other: "Statistic") -> "Statistic":
        return self + other * -1

    def __mul__(self, factor: float) -> "Statistic":
        return Statistic(self.value * factor, self.terms * factor)

    def squared(self) -> "Statistic":
        return Statistic(self.value**2, self.terms * 2 * self.value)


class Panel:
    """One candidate's votes, as codes. A clip belongs to one role."""

    def __init__(self, listener: Codes, clip: Codes, role: Codes, choice: Codes) -> None:
        self.listener, self.clip = (
            np.unique(listener, return_inverse=True)[1],
            np.unique(clip, return_inverse=True)[1],
        )
        self.role, self.choice = role, choice
        clips = int(self.clip.max(initial=-1)) + 1
        self.counts = np.bincount(self.clip * 4 + choice, minlength=clips * 4).reshape(clips, 4)
        self.sizes = self.counts.sum(axis=1)
        self.clip_role = np.zeros(clips, np.int64)
        self.clip_role[self.clip] = role

    def proportion(self, role: int, choice: int) -> Statistic:
        """The mean over the role's clips of each clip's share of this choice."""
        by_clip = self.counts[:, choice] / self.sizes
        return self._over_clips(
            self.clip_role == role, by_clip, (self.choice == choice) - by_clip[self.clip]
        )

    def agreement(self, role: int, on: Sequence[int] = range(4)) -> Statistic | None:
        """The chance that two listeners give one clip the same answer, and one of those in `on`.

        None if no clip has two votes.
        """
        usable = (self.clip_role == role) & (self.sizes > 1)
        if not usable.any():
            return None
        alike = (self.counts[self.clip, self.choice] - 1) * np.isin(self.choice, on)
        by_vote = alike / np.maximum(self.sizes - 1, 1)[self.clip]
        by_clip = np.bincount(self.clip, by_vote) / self.sizes
        # A vote counts in both places of a pair.
        return self._over_clips(usable, by_clip, 2 * (by_vote - by_clip[self.clip]))

    def _over_clips(
        self, chosen: NDArray[np.bool_], by_clip: Floats, within_clip: Floats
    ) -> Statistic:
        value = float(by_clip[chosen].mean())
        weights = chosen / (self.sizes * chosen.sum())
        return Statistic(value, weights[self.clip] * (by_clip[self.clip] - value + within_clip))

    def estimate(self, statistic: Statistic, *roles: int) -> Estimate:
        used = np.isin(self.role, roles)
        listeners = int(np.count_nonzero(np.bincount(self.listener[used])))
        clips = np.bincount(self.clip_role, minlength=3)
        votes = float(np.bincount(self.role, minlength=3)[list(roles)].min())
        if listeners < 2 or clips[list(roles)].min() < 2:
            return Estimate(statistic.value, np.inf, 0, 0, votes)
        terms = statistic.terms
        by_clip = float(
            (
                np.bincount(self.clip, terms) ** 2
                * (clips / np.maximum(clips - 1, 1))[self.clip_role]
            ).sum()
        )
        by_listener = float(
            (np.bincount(self.listener, terms) ** 2).sum() * listeners / (listeners - 1)
        )
        by_vote = float((terms**2).sum())
        # Neither listeners nor clips can make votes surer than independent ones.
        clip_part, listener_part = max(by_clip - by_vote, 0), max(by_listener - by_vote, 0)
        variance = clip_part + listener_part + by_vote
        clip_freedom = int((clips[list(roles)] - 1).sum())
        noise = (by_clip**2 / clip_freedom if clip_part else 0) + (
            by_listener**2 / (listeners - 1) if listener_part else 0
        )
        most = min(clip_freedom + listeners - 1, 4 * (listeners - 1))
        freedom = min(variance**2 / noise, most) if noise else most
        return Estimate(statistic.value, variance, clip_part, freedom, votes)
