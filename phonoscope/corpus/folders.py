"""Recordings with their transcripts or annotations beside them."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from phonoscope import audio
from phonoscope.alignment import word_spans
from phonoscope.corpus import htk, segmenting
from phonoscope.corpus.companions import TIER_SUFFIXES, TRANSCRIPT_SUFFIXES, Companions, home_of
from phonoscope.corpus.elan import read_elan
from phonoscope.corpus.labels import read_timit
from phonoscope.corpus.listing import Listing, Tier, Utterance
from phonoscope.corpus.praat import read_textgrid
from phonoscope.corpus.roles import Use, uses_of
from phonoscope.errors import PhonoscopeError
from phonoscope.textfile import numbered_lines, read_text

AUDIO_SUFFIXES = {
    ".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".sph", ".nist", ".aif", ".aiff",
    ".aifc", ".au", ".caf", ".w64", ".m4a", ".aac", ".webm", ".weba", ".mp4", ".wma", ".amr",
}  # fmt: skip


def unread(recordings: Sequence[Path], listing: Listing) -> list[Utterance]:
    """Each recording as one utterance with no transcript yet, named by its file and folder."""
    stems = Counter(recording.stem for recording in recordings)
    homes = [home_of(recording, listing.root) for recording in recordings]
    top = _above_speakers(set(homes) or {listing.root})
    return [
        Utterance(
            recording.stem if stems[recording.stem] == 1 else f"{home.name}-{recording.stem}",
            home.parts[: len(top.parts) + 1][-1],
            recording,
            "",
        )
        for recording, home in zip(recordings, homes, strict=True)
    ]


def annotated(
    whole: Utterance, companions: Companions, listing: Listing, has_speaker: bool
) -> list[Utterance]:
    """The utterances of a recording. `has_speaker` says that its folder or a table gave one."""
    recording = whole.recording
    beside = companions.beside(recording)
    listing.claimed.update(companions.namesakes(recording), companions.levels(recording))
    if ".phn" in beside:
        return [_timit(whole, beside, listing)]

    entries = companions.entries(recording.stem, recording)
    chapter = recording.with_name(f"{recording.stem.rpartition('-')[0]}.trans.txt")
    if entries and chapter in listing.claimed:
        whole, has_speaker = replace(whole, speaker=recording.stem.split("-")[0]), True
    files = [
        beside[suffix] for suffix in (*TIER_SUFFIXES, *TRANSCRIPT_SUFFIXES) if suffix in beside
    ]
    read = {file: _read(file, recording) for file in files}
    texts = [
        each
        for each in (whole.transcript or None, *entries, *read.values())
        if isinstance(each, str)
    ]
    whole = replace(whole, transcript=texts[0] if texts else "")

    timed = [file for file, content in read.items() if isinstance(content, list)]
    for file in companions.namesakes(recording):
        if file in timed[1:] or file not in read:
            listing.other_files.append(listing.shown(file))
    sources = [read[file] for file in timed[:1]]
    sources += [*(_read(file, recording) for file in companions.levels(recording)), *entries]
    if not any(isinstance(source, list) for source in sources):
        if not texts:
            raise PhonoscopeError(
                "no transcript or annotation of the same name lies beside it, and no table's column"
                " transcript gives one"
            )
        return [whole]
    tiers = [tier for source in sources if isinstance(source, list) for tier in source]
    return divided(whole, tiers, listing, has_speaker)


def divided(
    whole: Utterance, tiers: Sequence[Tier], listing: Listing, has_speaker: bool
) -> list[Utterance]:
    uses = uses_of(tiers, listing.chosen)
    guessed = [(t, use) for t, use in zip(tiers, uses, strict=True) if use.guessed and t.intervals]
    if whole.transcript and not _says(whole.transcript, [tier for tier, _ in guessed]):
        # Beside a transcript, a tier that says something else is a sheet of notes.
        uses = [Use("ignore") if use.guessed else use for use in uses]
    elif has_speaker and len(guessed) == 1 and not guessed[0][0].speaker:
        # Its name may as well be "speech", the same in every speaker's files.
        uses = [use._replace(speaker="") if use.guessed else use for use in uses]
    segmenting.record(tiers, uses, listing)
    return segmenting.utterances_of(whole, tiers, uses, listing)


def _says(transcript: str, tiers: list[Tier]) -> bool:
    labels = " ".join(label for tier in tiers for _, _, label in tier.intervals)
    ours, theirs = (set(re.findall(r"\w+", text.lower())) for text in (transcript, labels))
    return len(ours & theirs) > len(ours | theirs) / 2


def _above_speakers(folders: set[Path]) -> Path:
    """Where the folders part ways. A stray recording further up does not move it."""
    common = Path(os.path.commonpath(list(folders)))
    return _above_speakers(folders - {common}) if common in folders and len(folders) > 1 else common


def _timit(whole: Utterance, beside: dict[str, Path], listing: Listing) -> Utterance:
    if ".wrd" not in beside:
        raise PhonoscopeError(
            f"{beside['.phn'].name} needs a .wrd file with the words' times beside it"
        )
    rate = audio.measure(whole.recording)[1]
    labels = read_timit(beside[".phn"], beside[".wrd"], rate, listing.phone_set)
    return replace(
        whole,
        # TIMIT keeps its speakers below folders for set and dialect.
        speaker=home_of(whole.recording, listing.root).name,
        transcript=" ".join(word for _, _, word in word_spans(labels)),
        labels=labels,
    )


def _read(path: Path, recording: Path) -> list[Tier] | str:
    """A file's tiers or, if it has no times, its transcript."""
    if path.suffix.lower() == ".textgrid":
        return read_textgrid(path)
    if path.suffix.lower() == ".eaf":
        return read_elan(path, recording.name)
    text = read_text(path).strip()
    # A TIMIT transcript starts with its first and last sample; "0 1 2 3" read aloud does not.
    if span := re.fullmatch(r"0\s+(\d{4,12})\s+(.*)", text):
        seconds, rate = audio.measure(recording)
        if abs(int(span[1]) / rate - seconds) < 0.5:
            return span[2]
    lines = list(numbered_lines(path))
    return htk.read_labels(lines, path) if htk.is_timed(lines) else text
