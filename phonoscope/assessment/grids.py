"""One speaker's words or phones from a TextGrid."""

from pathlib import Path

from phonoscope.alignment import Interval
from phonoscope.corpus.notations import is_pause, is_word
from phonoscope.corpus.praat import read_textgrid
from phonoscope.corpus.roles import uses_of
from phonoscope.errors import PhonoscopeError


def spoken_intervals(path: Path, role: str) -> list[Interval]:
    """All but the pauses of the tier that an import would read as `words`, or as `phones`."""
    tiers = read_textgrid(path)
    is_spoken = is_word if role == "words" else lambda label: not is_pause(label)
    found = [
        spoken
        for tier, use in zip(tiers, uses_of(tiers, {}), strict=True)
        if use.role == role and (spoken := [i for i in tier.intervals if is_spoken(i[2])])
    ]
    if len(found) != 1:
        raise PhonoscopeError(
            f"{path.name} needs one tier named {role!r} that holds some, and has {len(found)}"
        )
    return found[0]
