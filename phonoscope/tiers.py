"""Writing alignments as Praat TextGrids and as ELAN files."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from praatio import textgrid

from phonoscope.alignment import Alignment, Interval, word_spans

Span = tuple[float, float]


def file_for(folder: Path, utterance: str, suffix: str = ".TextGrid") -> Path:
    # A Kaldi utterance may be named anything, a path included.
    stem = re.sub(r'[\x00-\x1f/\\:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", utterance)
    return folder / f"{stem}{suffix}"


def write_textgrid(
    folder: Path, utterance: str, span: Span, alignment: Alignment, **labels: Sequence[str]
) -> Path:
    """Times are the recording's, where the utterance fills `span`. Each keyword adds a tier."""
    grid = textgrid.Textgrid(*span)
    for name, intervals in _tiers(span, alignment, labels).items():
        grid.addTier(textgrid.IntervalTier(name, intervals, *span))
    path = file_for(folder, utterance)
    folder.mkdir(parents=True, exist_ok=True)
    grid.save(str(path), format="long_textgrid", includeBlankSpaces=True)
    return path


def write_elan(
    folder: Path,
    utterance: str,
    span: Span,
    alignment: Alignment,
    recording: str,
    **labels: Sequence[str],
) -> Path:
    """As `write_textgrid`. `recording` is the audio's path from `folder`."""
    from pympi import Eaf

    document = Eaf(author="Phonoscope")
    document.remove_tier("default")
    media_type = "audio/x-wav" if recording.lower().endswith(".wav") else "audio/*"
    document.add_linked_file(quote(recording), f"./{recording}", media_type)
    for name, intervals in _tiers(span, alignment, labels).items():
        document.add_tier(name)
        for start, end, text in intervals:
            # ELAN counts whole milliseconds, and has no empty interval.
            if (first := round(start * 1000)) < (last := round(end * 1000)):
                document.add_annotation(name, first, last, text)
    path = file_for(folder, utterance, ".eaf")
    document.to_file(path)
    return path


def _tiers(
    span: Span, alignment: Alignment, labels: dict[str, Sequence[str]]
) -> dict[str, list[Interval]]:
    by_token = {"phones": [token.phone for token in alignment], **labels}
    tiers = {"words": list(word_spans(alignment))} | {
        name: [(t.start, t.end, text) for t, text in zip(alignment, texts, strict=True) if text]
        for name, texts in by_token.items()
    }
    start, end = span
    return {
        name: [
            (max(round(start + a, 6), start), min(round(start + b, 6), end), text)
            for a, b, text in intervals
        ]
        for name, intervals in tiers.items()
    }
