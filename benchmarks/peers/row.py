"""One row of the table: our time, each peer's, and whether the results agree."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

HEADER = (
    "| Work | Phonoscope | Peers | Ratio | In CPU time | Target | Results |\n"
    "|---|---|---|---|---|---|---|"
)


@dataclass(frozen=True)
class Timed[Result]:
    result: Result
    seconds: float
    cpu_seconds: float  # of all threads, and of the child processes that have ended


def clocks() -> tuple[float, float]:
    """Seconds on the wall, and of CPU."""
    used = os.times()
    return time.perf_counter(), time.process_time() + used.children_user + used.children_system


def timed[Result](work: Callable[[], Result], tries: int = 1) -> Timed[Result]:
    """The fastest of `tries`. Load models and compile kernels first, on both sides."""

    def once() -> Timed[Result]:
        before, result, after = clocks(), work(), clocks()
        return Timed(result, after[0] - before[0], after[1] - before[1])

    return min((once() for _ in range(tries)), key=lambda each: each.seconds)


@dataclass(frozen=True)
class Row:
    work: str
    ours: Timed[Any]
    peers: Mapping[str, Timed[Any]]
    target: float  # for the fastest peer's time over ours
    agrees: bool
    compared: str  # the figures that `agrees` rests on

    def __str__(self) -> str:
        fastest = min(self.peers.values(), key=lambda peer: peer.seconds)
        ratio = fastest.seconds / self.ours.seconds
        cells = (
            self.work,
            f"{self.ours.seconds:.3g} s",
            "; ".join(f"{peer.seconds:.3g} s: {name}" for name, peer in self.peers.items()),
            f"{ratio:.2f}",
            f"{fastest.cpu_seconds / self.ours.cpu_seconds:.2f}",
            f"{self.target:g}, {'met' if ratio >= self.target else 'missed'}",
            self.compared if self.agrees else f"**They differ.** {self.compared}",
        )
        return f"| {' | '.join(cells)} |"
