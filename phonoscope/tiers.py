"""Writing alignments as Praat TextGrids and as ELAN files."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from praatio import textgrid

from phonoscope.alignment import Alignment, Interval, word_spans

Span = tuple[float, float]
Tiers = Mapping[str, Sequence[Interval]]


def file_for(folder: Path, utterance: str, suffix: str = ".TextGrid") -> Path:
    # A Kaldi utterance may be named anything, a path included.
    stem = re.sub(r'[\x00-\x1f/\\:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", utterance)
    return folder / f"{stem}{suffix}"


def write_textgrid(
    folder: Path, utterance: str, span: Span, alignment: Alignment, **labels: Sequence[str]
) -> Path:
    """Times are the recording's, where the utterance fills `span`. Each keyword adds a tier."""
    return write_tiers(folder, utterance, span, tiers_of(alignment, labels))


def write_tiers(folder: Path, utterance: str, span: Span, tiers: Tiers) -> Path:
    """The intervals' times count from the start of `span`."""
    grid = textgrid.Textgrid(*span)
    for name, intervals in _in_recording(span, tiers).items():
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
    for name, intervals in _in_recording(span, tiers_of(alignment, labels)).items():
        document.add_tier(name)
        for start, end, text in intervals:
            # ELAN counts whole milliseconds, and has no empty interval.
            if (first := round(start * 1000)) < (last := round(end * 1000)):
                document.add_annotation(name, first, last, text)
    path = file_for(folder, utterance, ".eaf")
    document.to_file(path)
    return path


def tiers_of(
    alignment: Alignment, labels: Mapping[str, Sequence[str]]
) -> dict[str, Sequence[Interval]]:
    by_token = {"phones": [token.phone for token in alignment], **labels}
    return {"words": list(word_spans(alignment))} | {
        name: [(t.start, t.end, text) for t, text in zip(alignment, texts, strict=True) if text]
        for name, texts in by_token.items()
    }


def _in_recording(span: Span, tiers: Tiers) -> dict[str, list[Interval]]:
    start, end = span
    placed: dict[str, list[Interval]] = {name: [] for name in tiers}
    for name, intervals in tiers.items():
        reached = start
        for a, b, text in intervals:
            first, last = max(round(start + a, 6), reached), min(round(start + b, 6), end)
            if first < last:
                placed[name].append((first, reached := last, text))
    return placed
