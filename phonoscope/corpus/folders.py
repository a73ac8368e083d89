"""Recordings with their transcripts beside them: plain folders, LibriSpeech and TIMIT."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path

from phonoscope import audio
from phonoscope.alignment import Alignment, word_spans
from phonoscope.corpus import kaldi
from phonoscope.corpus.labels import read_textgrid, read_timit
from phonoscope.corpus.listing import Listing, Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import PhoneSet
from phonoscope.textfile import read_text

# Wider than what can be decoded, so that such a recording is reported and not passed over.
AUDIO_SUFFIXES = {
    ".wav", ".wave", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".sph", ".nist", ".aif", ".aiff",
    ".aifc", ".au", ".caf", ".w64", ".m4a", ".aac", ".webm", ".mp4", ".wma", ".amr",
}  # fmt: skip
TRANSCRIPT_SUFFIXES = (".txt", ".lab")
_TIMED_LINE = re.compile(r"^\s*\d[\d.]*\s+\d[\d.]*\s+(?=\S)", re.MULTILINE)


def read_recordings(recordings: list[Path], files: list[Path], listing: Listing) -> None:
    """Add each of `recordings` to `listing`, with its transcript from among `files`."""
    companions: dict[tuple[Path, str], dict[str, Path]] = defaultdict(dict)
    chapters: dict[Path, dict[str, str]] = defaultdict(dict)
    for file in files:
        companions[file.parent, file.stem.lower()][file.suffix.lower()] = file
        if file.name.lower().endswith(".trans.txt"):
            try:
                chapters[file.parent] |= kaldi.read_table(file, listing)
            except (PhonoscopeError, OSError) as error:
                listing.report(file, error)

    stems = Counter(recording.stem for recording in recordings)
    top = _above_speakers({recording.parent for recording in recordings} or {listing.root})
    for recording in recordings:
        beside = companions[recording.parent, recording.stem.lower()]
        listing.claimed.add(recording)
        listing.claimed.update(
            beside[s] for s in (*TRANSCRIPT_SUFFIXES, ".phn", ".wrd") if s in beside
        )
        name = (
            recording.stem
            if stems[recording.stem] == 1
            else f"{recording.parent.name}-{recording.stem}"
        )
        try:
            speaker = recording.parent.parts[: len(top.parts) + 1][-1]
            labels = _own_labels(recording, beside, listing.phone_set)
            if labels and ".textgrid" in beside and ".phn" not in beside:
                listing.claimed.add(beside[".textgrid"])
            if (line := chapters[recording.parent].pop(recording.stem, None)) is not None:
                speaker, transcript = recording.stem.split("-")[0], line
            elif labels:
                transcript = " ".join(word for _, _, word in word_spans(labels))
            else:
                transcript = _transcript(recording, beside)
            if ".phn" in beside:  # TIMIT keeps its speakers below folders for set and dialect.
                speaker = recording.parent.name
            listing.utterances.append(
                Utterance(name, speaker, recording, transcript, labels=labels)
            )
        except (PhonoscopeError, OSError) as error:
            listing.report(recording, error)

    for folder, unread in chapters.items():
        for name in unread:
            listing.report(
                folder / name, "the chapter's transcript lists it, but its recording is missing"
            )


def _above_speakers(folders: set[Path]) -> Path:
    """Where the folders part ways. A stray recording further up does not move it."""
    common = Path(os.path.commonpath(list(folders)))
    return _above_speakers(folders - {common}) if common in folders and len(folders) > 1 else common


def _own_labels(recording: Path, beside: dict[str, Path], phone_set: PhoneSet) -> Alignment | None:
    if ".phn" in beside:
        if ".wrd" not in beside:
            raise PhonoscopeError(
                f"{beside['.phn'].name} needs a .wrd file with the words' times beside it"
            )
        return read_timit(beside[".phn"], beside[".wrd"], audio.measure(recording)[1], phone_set)
    if ".textgrid" in beside:
        return read_textgrid(beside[".textgrid"], phone_set)
    return None


def _transcript(recording: Path, beside: dict[str, Path]) -> str:
    path = next((beside[suffix] for suffix in TRANSCRIPT_SUFFIXES if suffix in beside), None)
    if path is None:
        raise PhonoscopeError("no transcript (.txt or .lab) of the same name lies beside it")
    text = read_text(path).strip()
    if 1 < len(_TIMED_LINE.findall(text)) >= len(text.splitlines()) / 2:
        raise PhonoscopeError(f"{path.name} holds timed labels; a transcript is the words alone")
    # A TIMIT transcript starts with its first and last sample; "0 1 2 3" read aloud does not.
    if (span := re.match(r"0\s+(\d{4,})\s+", text)) is not None:
        seconds, rate = audio.measure(recording)
        if abs(int(span[1]) / rate - seconds) < 0.5:
            return text[span.end() :]
    return text
