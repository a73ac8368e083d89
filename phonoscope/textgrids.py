"""Writing alignments as Praat TextGrids."""

import re
from collections.abc import Sequence
from pathlib import Path

from praatio import textgrid

from phonoscope.alignment import Alignment, Interval, word_spans


def textgrid_path(folder: Path, utterance: str) -> Path:
    # A Kaldi utterance may be named anything, a path included.
    stem = re.sub(r'[\x00-\x1f/\\:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", utterance)
    return folder / f"{stem}.TextGrid"


def write_textgrid(
    folder: Path,
    utterance: str,
    span: tuple[float, float],
    alignment: Alignment,
    clusters: Sequence[str] = (),
) -> Path:
    """Write `<utterance>.TextGrid`. Times are the recording's; the utterance fills `span`."""
    start, end = span
    tiers: dict[str, list[Interval]] = {
        "words": list(word_spans(alignment)),
        "phones": [(token.start, token.end, token.phone) for token in alignment],
    }
    if clusters:
        tiers["clusters"] = [
            (t.start, t.end, name) for t, name in zip(alignment, clusters, strict=True)
        ]
    grid = textgrid.Textgrid(start, end)
    for name, intervals in tiers.items():
        shifted = [
            (max(round(start + a, 6), start), min(round(start + b, 6), end), text)
            for a, b, text in intervals
        ]
        grid.addTier(textgrid.IntervalTier(name, shifted, start, end))
    path = textgrid_path(folder, utterance)
    folder.mkdir(parents=True, exist_ok=True)
    grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)
    return path
