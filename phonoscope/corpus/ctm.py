"""NIST's CTM files: a word or a phone a line."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from phonoscope.alignment import Interval
from phonoscope.corpus.listing import Tier
from phonoscope.corpus.roles import by_content
from phonoscope.errors import PhonoscopeError
from phonoscope.textfile import numbered_lines


def read_ctm(path: Path) -> dict[str, list[Tier]]:
    """By recording. Where one has several channels, each is a speaker."""
    rows: dict[tuple[str, str], list[Interval]] = defaultdict(list)
    for number, line in numbered_lines(path):
        if line.startswith(";;"):
            continue
        try:
            recording, channel, first, length, label = line.split()[:5]
            start, seconds = (float(time.replace(",", ".")) for time in (first, length))
            if not (0 <= start < math.inf and 0 <= seconds < math.inf):
                raise ValueError
        except ValueError:
            raise PhonoscopeError(
                f"{path.name}, line {number}: expected RECORDING CHANNEL START DURATION LABEL"
            ) from None
        rows[recording, channel].append((start, round(start + seconds, 7), label))
    if not rows:
        raise PhonoscopeError(f"{path.name} holds no labels")
    whole = by_content([interval for own in rows.values() for interval in own])
    channels = Counter(recording for recording, _ in rows)
    tiers = defaultdict(list)
    for (recording, channel), intervals in rows.items():
        speaker = f"{recording}-{channel}" if channels[recording] > 1 else ""
        tiers[recording].append(replace(whole, intervals=sorted(intervals), speaker=speaker))
    return tiers
