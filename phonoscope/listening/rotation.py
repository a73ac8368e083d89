"""Dealing batches to listeners, so that candidates and clips fill evenly."""

from collections.abc import Mapping, Sequence

import numpy as np


def least_heard(
    options: Sequence[int], load: Mapping[int, float], count: int, random: np.random.Generator
) -> list[int]:
    """The `count` options with the least load. Ties fall at random."""
    shuffled = [options[at] for at in random.permutation(len(options))]
    return sorted(shuffled, key=lambda option: load.get(option, 0))[:count]


def deal_batch(
    pools: Sequence[Sequence[int]],
    load: Mapping[int, float],
    per_role: int,
    repeats: int,
    random: np.random.Generator,
) -> list[tuple[int, bool]]:
    """Clips from each role's pool in random order, each with whether it repeats an earlier one."""
    clips = [clip for pool in pools for clip in least_heard(pool, load, per_role, random)]
    batch = [(clips[at], False) for at in random.permutation(len(clips))]
    for clip in random.choice(clips, min(repeats, len(clips)), replace=False).tolist():
        # Not straight after its first hearing, where there is room.
        earliest = min(batch.index((clip, False)) + 3, len(batch))
        batch.insert(int(random.integers(earliest, len(batch) + 1)), (clip, True))
    return batch
