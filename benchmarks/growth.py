"""A second discovery, a corpus ten times the size, and 100 hours of posteriorgrams.

The large inputs are synthetic: the learners repeated under new names, or tiled with noise.
"""

import resource
import time
from collections.abc import Iterator
from itertools import count

import numpy as np

from benchmarks.tiling import repeat_corpus, spoken_in, with_noise
from benchmarks.workspace import Workspace, phonoscope
from phonoscope.acoustics.frames import FRAME_STEP
from phonoscope.discovery.parameters import Parameters
from phonoscope.discovery.pipeline import discover
from phonoscope.discovery.reference import read_reference
from phonoscope.discovery.units import Spoken, gather
from phonoscope.phones import ARPABET
from phonoscope.shipped import REFERENCE


def again(space: Workspace) -> None:
    name, imported = space.learners()
    phonoscope("discover", name)
    for k in (80, 120):
        seconds = phonoscope("discover", name, "--k", k).seconds
        print(f"{imported.json['seconds'] / 3600:.2f} h again, with k = {k}: {seconds:.1f} s")


def tenfold(space: Workspace) -> None:
    name, copies = space.learners()[0], 2 if space.small else 10
    repeat_corpus(name, larger := f"{name}-{copies}x-synthetic", copies)
    for corpus in (name, larger):
        for unit in ("segment", "frame"):
            found = phonoscope("discover", corpus, "--unit", unit, "--json")
            print(f"{corpus}, {unit}s: {found.seconds:.1f} s, {found.peak_gb:.2f} GB")


def hundred_hours(space: Workspace) -> None:
    spoken, random = spoken_in(space.learners()[0]), np.random.default_rng(0)

    def tiled(frames_left: float) -> Iterator[Spoken]:
        for copy in count():
            for each in spoken:
                if (frames_left := frames_left - len(each.posteriorgram)) < 0:
                    return
                noisy = with_noise(each.posteriorgram, random)
                yield Spoken(f"{each.speaker}-{copy}", each.alignment, noisy)

    natives = read_reference(REFERENCE, "frame", 3)
    for hours in (0.5,) if space.small else (10, 100):
        started = time.perf_counter()
        units = gather(tiled(hours * 3600 / FRAME_STEP), ARPABET, FRAME_STEP, "frame", 3)
        gathered = time.perf_counter()
        found = discover(units, natives, ARPABET, Parameters(unit="frame"))
        print(
            f"{hours} h (tiled with noise), {len(units.rows):,} frames: made and gathered in"
            f" {gathered - started:.1f} s, clustered and grouped in"
            f" {time.perf_counter() - gathered:.1f} s; DBI {found.dbi:.2f};"
            f" {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB"
        )


if __name__ == "__main__":
    steps = {step.__name__: step for step in (again, tenfold, hundred_hours)}
    workspace = Workspace(__doc__, list(steps))
    for chosen in workspace.steps:
        steps[chosen](workspace)
