"""Simulated votes, from listeners and clips that each have their own bias. Never stored."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from phonoscope.listening.votes import CHOICES, ROLES, Vote

Shares = tuple[float, float, float, float]  # P1, P2, equal, neither
BIAS = 0.5  # the standard deviation on each logit, of listeners and of clips
POOL, BATCH = 30, 10
P1: Shares = (0.85, 0.07, 0.04, 0.04)
P2: Shares = (0.07, 0.85, 0.04, 0.04)
GUESS: Shares = (0.25, 0.25, 0.25, 0.25)
COIN: Shares = (0.48, 0.48, 0.02, 0.02)
EQUAL: Shares = (0.05, 0.05, 0.85, 0.05)
WEAK_ANCHORS: tuple[Shares, Shares] = (0.67, 0.27, 0.03, 0.03), (0.27, 0.67, 0.03, 0.03)


@cache
def logits_for(shares: Shares) -> NDArray[np.float64]:
    """The logits whose mean proportions, over all listeners and clips, are `shares`."""
    wanted = np.array(shares) / sum(shares)
    biases = np.random.default_rng(0).normal(0, BIAS * 2**0.5, (100_000, 4))
    logits = np.log(wanted)
    for _ in range(20):
        logits += np.log(wanted / softmax(logits + biases, axis=1).mean(axis=0))
    return np.asarray(logits)


def simulate(
    candidate: Sequence[Shares],
    listeners: int,
    random: np.random.Generator,
    anchors: tuple[Shares, Shares] = (P1, P2),
    name: str = "simulated",
) -> list[Vote]:
    """One study. The candidate's clips take turns among its kinds; listeners rotate evenly."""
    listener_bias = random.normal(0, BIAS, (listeners, 1, 4))
    votes = []
    for role, kinds in zip(ROLES, (candidate, anchors[:1], anchors[1:]), strict=True):
        clips = np.array([logits_for(kinds[clip % len(kinds)]) for clip in range(POOL)])
        clips += random.normal(0, BIAS, clips.shape)
        rounds = [random.permutation(POOL) for _ in range(-(-listeners * BATCH // POOL))]
        heard = np.concatenate(rounds)[: listeners * BATCH].reshape(listeners, BATCH)
        choices = (clips[heard] + listener_bias + random.gumbel(size=(*heard.shape, 4))).argmax(2)
        votes += [
            Vote(f"simulated-{listener}", name, f"{role}-{clip}", role, CHOICES[choice])
            for listener in range(listeners)
            for clip, choice in zip(heard[listener], choices[listener], strict=True)
        ]
    return votes
