"""Means over clips, with an uncertainty that counts both listeners and clips as samples.

Each statistic is a sum of one term for each vote. Summing the terms by clip and by listener gives
its variance (two-way clustering: Cameron, Gelbach and Miller, 2011). That is what resampling both
would estimate, without the resampling's noise or its counting of each vote's own variance thrice.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]

_ONE_HOT = np.eye(4)
_BEYOND_ROUNDING = 1 + 1e-9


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
            scipy.special.stdtr(
                self.freedom, (bound - self.value) / max(self.variance**0.5, 1 / self.votes)
            )
        )

    def p_below(self, bound: float) -> float:
        return replace(self, value=-self.value).p_above(-bound)

    def interval(self) -> tuple[float, float]:
        """For a proportion, at 95 %: Wilson's, on as many independent votes as are this sure."""
        if self.freedom <= 0:
            return 0.0, 1.0
        p, t = self.value, float(scipy.special.stdtrit(self.freedom, 0.975))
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

    def projected(self, listeners: float, clips: float) -> Estimate:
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
    terms: Floats  # (clips, choices): the share of the error that one such vote has

    def __add__(self, other: Statistic) -> Statistic:
        return Statistic(self.value + other.value, self.terms + other.terms)

    def __sub__(self, other: Statistic) -> Statistic:
        return self + other * -1

    def __mul__(self, factor: float) -> Statistic:
        return Statistic(self.value * factor, self.terms * factor)

    def squared(self) -> Statistic:
        return Statistic(self.value**2, self.terms * 2 * self.value)


class Panel:
    """One candidate's votes, as codes. A clip belongs to one role."""

    def __init__(self, listener: Codes, clip: Codes, role: Codes, choice: Codes) -> None:
        self._listener, clip = (np.unique(c, return_inverse=True)[1] for c in (listener, clip))
        self.listeners, clips = (int(c.max(initial=-1)) + 1 for c in (self._listener, clip))
        self._cell = clip * 4 + choice
        self.counts = np.bincount(self._cell, minlength=clips * 4).reshape(clips, 4)
        self._sizes = self.counts.sum(axis=1, keepdims=True)
        self._shares = self.counts / self._sizes
        self._clip_role = np.zeros(clips, np.int64)
        self._clip_role[clip] = role
        self._heard = np.zeros((3, self.listeners), np.bool_)
        self._heard[role, self._listener] = True
        # For each role:
        self.votes: list[int] = np.bincount(role, minlength=3).tolist()
        self.clips: list[int] = np.bincount(self._clip_role, minlength=3).tolist()
        self._bessel = np.array([n / max(n - 1, 1) for n in self.clips])[self._clip_role]

    def proportion(self, role: int, choice: int) -> Statistic:
        """The mean over the role's clips of each clip's share of this choice."""
        by_clip = self._shares[:, choice, None]
        return self._over_clips(self._clip_role == role, by_clip, _ONE_HOT[choice] - by_clip)

    def agreement(self, role: int, on: Sequence[int] = range(4)) -> Statistic | None:
        """The chance that two listeners give one clip the same answer, and one of those in `on`.

        None if no clip has two votes.
        """
        usable = (self._clip_role == role) & (self._sizes[:, 0] > 1)
        if not usable.any():
            return None
        alike = (self.counts - 1) * _ONE_HOT[list(on)].sum(axis=0)
        by_vote = alike / np.maximum(self._sizes - 1, 1)
        by_clip = (by_vote * self._shares).sum(axis=1, keepdims=True)
        # A vote counts in both places of a pair.
        return self._over_clips(usable, by_clip, 2 * (by_vote - by_clip))

    def _over_clips(
        self, chosen: NDArray[np.bool_], by_clip: Floats, within_clip: Floats
    ) -> Statistic:
        value = float(by_clip[chosen].mean())
        weights = chosen[:, None] / (self._sizes * np.count_nonzero(chosen))
        return Statistic(value, weights * (by_clip - value + within_clip))

    def estimate(self, statistic: Statistic, *roles: int) -> Estimate:
        listeners = int(np.count_nonzero(self._heard[list(roles)].any(axis=0)))
        clips = [self.clips[role] for role in roles]
        votes = float(min(self.votes[role] for role in roles))
        if listeners < 2 or min(clips) < 2:
            return Estimate(statistic.value, np.inf, 0, 0, votes)
        summed = statistic.terms * self.counts
        by_clip = float(summed.sum(axis=1) ** 2 @ self._bessel)
        of_listeners = np.bincount(self._listener, statistic.terms.take(self._cell))
        by_listener = float(of_listeners @ of_listeners) * listeners / (listeners - 1)
        by_vote = float((summed * statistic.terms).sum())
        # Neither listeners nor clips can make votes surer than independent ones.
        clip_part, listener_part = (
            total - by_vote if total > by_vote * _BEYOND_ROUNDING else 0
            for total in (by_clip, by_listener)
        )
        variance = clip_part + listener_part + by_vote
        clip_freedom = sum(clips) - len(clips)
        noise = (by_clip**2 / clip_freedom if clip_part else 0) + (
            by_listener**2 / (listeners - 1) if listener_part else 0
        )
        most = min(clip_freedom + listeners - 1, 4 * (listeners - 1))
        freedom = min(variance**2 / noise, most) if noise else most
        return Estimate(statistic.value, variance, clip_part, freedom, votes)
