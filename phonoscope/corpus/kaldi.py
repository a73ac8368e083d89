"""Kaldi data folders: wav.scp, text, and optionally segments, utt2spk and spk2* metadata."""

import math
from pathlib import Path

from phonoscope.corpus.listing import Listing, Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.textfile import numbered_lines


def read_folder(scp: Path, listing: Listing) -> None:
    folder, recordings = scp.parent, read_table(scp, listing)
    if not (folder / "text").is_file():
        raise PhonoscopeError("the Kaldi folder has no file named 'text' with the transcripts")
    transcripts = read_table(folder / "text", listing)
    speakers = _read_speakers(folder, listing)
    names_speakers = bool(speakers) or (folder / "utt2spk").exists()
    segments = read_table(folder / "segments", listing) or {name: name for name in recordings}
    found = listing.locate(recordings.values(), folder)

    for name in sorted(transcripts.keys() - segments.keys()):
        listing.report(folder / "text", f"{name}: no recording is listed for this transcript")
    for name, segment in segments.items():
        try:
            recording, start, end = (
                (name, 0.0, None) if segment == name else _parse_segment(segment)
            )
            if recording not in recordings:
                raise PhonoscopeError(f"its recording {recording} is not in wav.scp")
            path = _locate(recordings[recording], found, listing)
            listing.claimed.add(path)
            if name not in transcripts:
                raise PhonoscopeError("it has no transcript in 'text'")
            if names_speakers and not speakers.get(name):
                raise PhonoscopeError("it has no speaker in 'utt2spk'")
        except PhonoscopeError as error:
            listing.report(scp, f"{name}: {error}")
            continue
        speaker = speakers.get(name, folder.name)
        listing.utterances.append(Utterance(name, speaker, path, transcripts[name], start, end))


def read_table(path: Path, listing: Listing) -> dict[str, str]:
    """Read lines of `KEY VALUE`. A key with two different values is reported and left out."""
    if not (path.is_file() and listing.may_read(path)):
        return {}
    listing.claimed.add(path)
    table: dict[str, str] = {}
    contradicted = set()
    for number, line in numbered_lines(path):
        key, value = [*line.split(maxsplit=1), ""][:2]
        if table.setdefault(key, value) != value:
            listing.report(path, f"{key}: line {number} contradicts an earlier line")
            contradicted.add(key)
    return {key: value for key, value in table.items() if key not in contradicted}


def _read_speakers(folder: Path, listing: Listing) -> dict[str, str]:
    for path in sorted(folder.glob("spk2*")):
        if path.name != "spk2utt" and not path.suffix:
            for speaker, value in read_table(path, listing).items():
                listing.speaker_metadata.setdefault(speaker, {})[path.name[4:]] = value
    by_speaker = read_table(folder / "spk2utt", listing)
    inverted = {name: speaker for speaker, names in by_speaker.items() for name in names.split()}
    return read_table(folder / "utt2spk", listing) or inverted


def _parse_segment(segment: str) -> tuple[str, float, float | None]:
    try:
        recording, start, end = segment.split()
        first, last = (float(time.replace(",", ".")) for time in (start, end))
        if not (0 <= first < last < math.inf or (0 <= first < math.inf and last == -1)):
            raise ValueError
    except ValueError:
        raise PhonoscopeError(f"its segment {segment!r} is not RECORDING START END") from None
    # Kaldi writes -1 for the end of the recording.
    return recording, first, None if last == -1 else last


def _locate(entry: str, found: dict[str, Path], listing: Listing) -> Path:
    if entry.endswith("|"):
        raise PhonoscopeError(
            "wav.scp gives a pipe command, and commands are never run; give a file"
        )
    if entry in found:
        return found[entry]
    where = "in the upload" if listing.confined else "from the Kaldi folder or any folder above it"
    raise PhonoscopeError(f"its audio {entry} is missing: it was not found {where}")
