"""Tables in CSV, TSV or a workbook: a manifest of recordings, or facts about speakers."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from phonoscope.corpus.companions import key_of
from phonoscope.corpus.listing import Listing, Utterance, plain
from phonoscope.errors import PhonoscopeError
from phonoscope.sheets import WORKBOOK_SUFFIXES, NoHeader, read_sheet

Rows = list[tuple[str, dict[str, str]]]

SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
_ALIASES = {
    "file": "path audio audio_file audio_path audio_filepath file_path filepath file_name filename"
    " wav wav_file wav_filename wav_path recording clip",
    "transcript": "text transcription sentence prompt",
    "speaker": "speaker_id speakerid speaker_name spk spk_id client_id participant participant_id",
    "utterance": "utterance_id utt_id utt id",
    "start": "start_time start_s start_(s) begin",
    "end": "end_time end_s end_(s) stop",
}
_COLUMNS = {name: others.split() for name, others in _ALIASES.items()}
_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,9}(?:[.,]\d*)?|\.\d+)")


def read_table(path: Path) -> Rows:
    """Empty if it is neither a manifest nor a table of speakers."""
    by_id = _COLUMNS | {"speaker": [*_COLUMNS["speaker"], "id"]}
    for required, aliases in (
        (("file", "transcript"), _COLUMNS),
        (("file", "speaker"), _COLUMNS),
        (("speaker",), by_id),
    ):
        try:
            return list(read_sheet(path, required, aliases))
        except NoHeader:
            continue
    return []


def is_manifest(rows: Rows) -> bool:
    return "file" in rows[0][1]


def utterances_in(
    path: Path, rows: Rows, recordings: Sequence[Path], listing: Listing
) -> list[Utterance]:
    """A name, speaker or transcript that the table does not give is empty."""
    by_stem = defaultdict(list)
    for recording in recordings:
        by_stem[key_of(recording.stem)].append(recording)
    utterances = []
    for where, row in rows:
        try:
            recording = _locate(row.get("file", ""), path.parent, by_stem, listing)
            listing.claimed.add(recording)
            start, end = _time(row, "start") or 0.0, _time(row, "end")
            if end is not None and end <= start:
                raise PhonoscopeError(f"it ends at {end:g} s, and starts at {start:g} s")
            if row.get("speaker") == "":
                raise PhonoscopeError("it has no speaker")
        except PhonoscopeError as error:
            listing.report(path, f"row {where}: {error}")
            continue
        name, speaker, text = (row.get(c, "") for c in ("utterance", "speaker", "transcript"))
        utterances.append(Utterance(name, speaker, recording, text, start, end))
    return utterances


def note_speakers(path: Path, rows: Rows, listing: Listing) -> None:
    """Keep the columns that have one value for each speaker. Call it once speakers are known."""
    known = {utterance.speaker for utterance in listing.utterances}
    # A spreadsheet drops the zeros of 0042.
    loose = Counter(map(_loosely, known))
    spelt = {_loosely(name): name for name in known if loose[_loosely(name)] == 1}
    values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    strangers = set()
    for _, row in rows:
        written = plain(row.get("speaker", ""))
        if (speaker := written if written in known else spelt.get(_loosely(written))) is None:
            strangers.add(written or "(no name)")
            continue
        for column, value in row.items():
            if column and value and column not in _COLUMNS:
                values[column][speaker].add(value)
    for column, by_speaker in values.items():
        if torn := [speaker for speaker, own in by_speaker.items() if len(own) > 1]:
            if not is_manifest(rows):
                listing.report(path, f"{torn[0]} has two values for {column}")
            continue
        for speaker, (value,) in by_speaker.items():
            listing.speaker_metadata.setdefault(speaker, {})[column] = value
    if strangers and not is_manifest(rows):
        some = ", ".join(sorted(strangers)[:10])
        listing.warn(path, f"{len(strangers)} of its speakers have no recordings here: {some}")


def _loosely(name: str) -> str:
    return key_of(name).lstrip("0")


def _locate(written: str, folder: Path, by_stem: dict[str, list[Path]], listing: Listing) -> Path:
    if written.endswith("|"):
        raise PhonoscopeError("it gives a pipe command, and commands are never run; give a file")
    if path := listing.locate(written, folder):
        return path
    # Tables often leave out the folder of the clips, or their extension.
    tail = "/" + key_of(written).replace("\\", "/").removeprefix("./")
    fitting = [
        recording
        for stem in {Path(tail).stem, Path(tail).name}
        for recording in by_stem.get(stem, ())
        if any(key_of(p.as_posix()).endswith(tail) for p in (recording, recording.with_suffix("")))
    ]
    if len(fitting) != 1:
        cause = f"could be any of {len(fitting)} files" if fitting else "is missing"
        raise PhonoscopeError(f"its audio {written!r} {cause}")
    return fitting[0]


def _time(row: dict[str, str], column: str) -> float | None:
    if not (written := row.get(column)):
        return None
    if (match := _TIME.fullmatch(written)) is None:
        raise PhonoscopeError(f"its {column} {written!r} is not seconds, such as 1.5 or 2:01.5")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds
