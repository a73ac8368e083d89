"""Table 3 with intervals, beside a bootstrap over listeners and clips in pandas."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.peers.row import Row, timed
from benchmarks.simulated_listeners import P1, P2, simulate
from benchmarks.workspace import Workspace
from phonoscope.listening.tally import tally
from phonoscope.listening.votes import CHOICES, Vote

RESAMPLES = 1000
Table = dict[tuple[str, str, str], tuple[float, float, float]]  # proportion, low, high


def bootstrap(votes: list[Vote]) -> Table:
    """All of a role's resamples are one matrix product, which is far faster than a loop."""
    random = np.random.default_rng(0)
    table: Table = {}
    for (name, role), own in pd.DataFrame(votes).groupby(["candidate", "role"]):
        (row, listeners), (column, clips) = pd.factorize(own.listener), pd.factorize(own["clip"])
        cells = np.zeros((len(listeners), len(clips), len(CHOICES)))
        cells[row, column, pd.Categorical(own.choice, CHOICES).codes] = 1
        by_listener, by_clip = (
            np.vstack([np.ones(n), random.multinomial(n, np.full(n, 1 / n), RESAMPLES)])
            for n in cells.shape[:2]
        )
        counts = np.tensordot(by_listener, cells, 1)
        shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
        means = np.einsum("rc,rco->ro", by_clip, shares) / len(clips)
        low, high = np.quantile(means[1:], [0.025, 0.975], axis=0)
        for at, choice in enumerate(CHOICES):
            table[name, role, choice] = means[0, at], low[at], high[at]
    return table


def rows(space: Workspace) -> Iterator[Row]:
    random = np.random.default_rng(0)
    votes = [
        vote
        for name in ("a" if space.small else "abcdefghij")
        for vote in simulate([(0.35, 0.35, 0.1, 0.2)], 334, random, (P1, P2), name)
    ]
    ours, peer = timed(lambda: tally(votes), 3), timed(lambda: bootstrap(votes), 3)
    by_name = {each.name: each for each in ours.result}
    mine = np.array(
        [
            (by_name[name].proportions[role][choice], *by_name[name].intervals[role][choice])
            for name, role, choice in peer.result
        ]
    )
    theirs = np.array([*peer.result.values()])
    widths = [float((each[:, 2] - each[:, 1]).mean()) for each in (mine, theirs)]
    yield Row(
        f"Table 3 with intervals, from {len(votes):,} simulated votes",
        ours,
        {f"pandas, {RESAMPLES:,} resamples, vectorised": peer},
        target=10,
        # Resampling both listeners and clips counts each vote's own variance thrice.
        agrees=np.allclose(mine[:, 0], theirs[:, 0]) and 3**-0.5 < widths[0] / widths[1] < 1.1,
        compared="The same proportions; intervals {:.3f} and {:.3f} wide".format(*widths),
    )
