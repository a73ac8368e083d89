"""How often intervals and verdicts are right, over seeded studies of simulated listeners."""

from collections import Counter

import numpy as np

from benchmarks.simulated_listeners import (
    COIN,
    EQUAL,
    GUESS,
    P1,
    P2,
    WEAK_ANCHORS,
    Shares,
    simulate,
)
from phonoscope.listening.tally import tally
from phonoscope.listening.votes import CHOICES

STUDIES = 1000
# Table 3 of Mao et al. (2018).
PAPER: dict[str, Shares] = {
    "aa_ao": (50.0, 16.1, 9.7, 24.2),
    "aa_ax": (31.0, 29.4, 10.3, 29.3),
    "aw_ax": (21.0, 35.5, 3.2, 40.3),
    "ax_er": (46.0, 30.6, 3.2, 20.2),
    "b_p": (18.8, 35.2, 8.6, 37.4),
    "f_v": (37.2, 45.7, 11.0, 6.2),
    "n_l": (21.7, 56.6, 8.0, 13.7),
    "t_d": (18.0, 57.8, 7.0, 17.2),
    "m_n": (55.6, 27.5, 8.8, 8.1),
}
CASES: dict[str, tuple[list[Shares], tuple[Shares, Shares]]] = {
    **{name: ([shares], (P1, P2)) for name, shares in PAPER.items()},
    "categorical": ([P1], (P1, P2)),
    "mixture": ([P1, P2], (P1, P2)),
    "guessing among four": ([GUESS], (GUESS, GUESS)),
    "guessing between two": ([COIN], (COIN, COIN)),
    "heard as equal": ([EQUAL], (P1, P2)),
    "ambiguous, with weak anchors": ([COIN], WEAK_ANCHORS),
}


def main() -> None:
    print(f"Simulated votes; {STUDIES} studies a case")
    for listeners in (30, 12):
        for number, (name, (kinds, anchors)) in enumerate(CASES.items()):
            random = np.random.default_rng([listeners, number])
            truths = {
                "candidate": np.mean(kinds, axis=0).tolist(),
                "p1": anchors[0],
                "p2": anchors[1],
            }
            verdicts: Counter[str] = Counter()
            covered: Counter[tuple[str, str]] = Counter()
            for _ in range(STUDIES):
                (result,) = tally(simulate(kinds, listeners, random, anchors))
                verdicts[result.verdict] += 1
                for role, shares in truths.items():
                    for choice, share in zip(CHOICES, shares, strict=True):
                        low, high = result.intervals[role][choice]
                        covered[role, choice] += bool(low <= share / sum(shares) <= high)
            rates = np.array(list(covered.values())) / STUDIES
            called = ", ".join(f"{v} {n / STUDIES:.1%}" for v, n in verdicts.most_common())
            print(
                f"{listeners} listeners, {name}: intervals hold {rates.mean():.1%}"
                f" ({rates.min():.1%} to {rates.max():.1%}); {called}",
                flush=True,
            )


if __name__ == "__main__":
    main()
