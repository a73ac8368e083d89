"""Tables in CSV, TSV or a workbook: a manifest of recordings, or facts about speakers."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from phonoscope.corpus.listing import Listing, Utterance, key_of, plain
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
    "start": "start_time start_s start_(s) start_seconds begin begin_time onset tmin xmin",
    "end": "end_time end_s end_(s) end_seconds stop tmax xmax",
    "duration": "dur duration_s duration_(s)",
}
_COLUMNS = {name: others.split() for name, others in _ALIASES.items()}
_TIME = re.compile(
    r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?((?:\d{1,9}(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?0?\d)?)"
)


def read_table(path: Path) -> Rows:
    """Empty if it is neither a manifest nor a table of speakers."""
    for required in (("file", "transcript"), ("file", "speaker")):
        with suppress(NoHeader):
            return list(read_sheet(path, required, _COLUMNS))
    with suppress(NoHeader):
        by_id = _COLUMNS | {"speaker": [*_COLUMNS["speaker"], "id"]}
        # Beside a file, an id is the row's, and would make each recording a speaker.
        return [row for row in read_sheet(path, ("speaker",), by_id) if "file" not in row[1]]
    return []


def is_manifest(rows: Rows) -> bool:
    return "file" in rows[0][1]


def utterances_in(
    tables: Mapping[Path, Rows], recordings: Sequence[Path], listing: Listing
) -> list[Utterance]:
    """A name, speaker or transcript that no table gives is empty.

    A row that stands twice, as in a workbook and the CSV file saved from it, counts once.
    """
    manifests = {path: rows for path, rows in tables.items() if is_manifest(rows)}
    endings = _endings_of(recordings if manifests else [], listing)
    said: list[Utterance] = []
    named: dict[Path, Utterance] = {}  # by tables that only say who speaks
    for path, rows in manifests.items():
        for each in _utterances_in(path, rows, endings, listing):
            if "transcript" in rows[0][1]:
                said.append(each)
            elif (first := named.setdefault(each.recording, each)).speaker != each.speaker:
                recording = listing.shown(each.recording)
                listing.report(path, f"an earlier table gives {recording} to {first.speaker}")
    with_speakers = (
        replace(each, speaker=each.speaker or named.get(each.recording, each).speaker)
        for each in said
    )
    transcribed = {each.recording for each in said}
    rest = (each for recording, each in named.items() if recording not in transcribed)
    return [*dict.fromkeys(with_speakers), *rest]


def _endings_of(recordings: Sequence[Path], listing: Listing) -> dict[str, list[Path]]:
    """Tables often leave out the folder of the clips, or their extension."""
    endings = defaultdict(list)
    for recording in recordings:
        *folders, name = key_of(listing.shown(recording)).split("/")
        for first in range(len(folders) + 1):
            for last in (name, Path(name).stem):
                endings["/".join([*folders[first:], last])].append(recording)
    return endings


def _utterances_in(
    path: Path, rows: Rows, endings: Mapping[str, list[Path]], listing: Listing
) -> list[Utterance]:
    has_transcripts, utterances = "transcript" in rows[0][1], []
    found = listing.locate((row["file"] for _, row in rows), path.parent)
    for where, row in rows:
        try:
            recording = found.get(row["file"]) or _by_ending(row["file"], path.parent, endings)
            if has_transcripts:
                listing.claimed.add(recording)
            start, end = _span(row) if has_transcripts else (0.0, None)
            if row.get("speaker") == "":
                raise PhonoscopeError("it has no speaker")
        except PhonoscopeError as error:
            listing.report(path, f"row {where}: {error}")
            continue
        name, speaker, text = (row.get(c, "") for c in ("utterance", "speaker", "transcript"))
        utterances.append(Utterance(name, speaker, recording, text, start, end))
    kept = _with_ends(path, utterances, listing) if has_transcripts else _one_each(utterances)
    listing.claimed.update(each.recording for each in kept)
    return kept


def _with_ends(path: Path, utterances: list[Utterance], listing: Listing) -> list[Utterance]:
    """Rows that share a recording cannot all run to its end."""
    endless = Counter(
        recording
        for recording, _, _ in {
            (u.recording, u.start, u.transcript) for u in utterances if not u.end
        }
    )
    for recording in sorted(each for each, count in endless.items() if count > 1):
        listing.report(
            path,
            f"{endless[recording]} rows share {listing.shown(recording)}; give each its seconds, in"
            " columns named start and end",
        )
    return [each for each in utterances if each.end or endless[each.recording] == 1]


def _one_each(utterances: list[Utterance]) -> list[Utterance]:
    """A table without transcripts, which may hold measurements, only says who speaks."""
    by_recording = defaultdict(list)
    for utterance in utterances:
        by_recording[utterance.recording].append(utterance)
    return [
        replace(own[0], name="") if len(own) > 1 else own[0]
        for own in by_recording.values()
        if len({each.speaker for each in own}) == 1
    ]


def note_speakers(tables: Mapping[Path, Rows], listing: Listing) -> None:
    """Keep the columns that have one value for each speaker. Call it once speakers are known."""
    known = {utterance.speaker for utterance in listing.utterances}
    # A spreadsheet drops the zeros of 0042.
    loose = Counter(map(_loosely, known))
    spelt = {_loosely(name): name for name in known if loose[_loosely(name)] == 1}
    for path, rows in tables.items():
        _note(path, rows, known, spelt, listing)


def _note(path: Path, rows: Rows, known: set[str], spelt: dict[str, str], listing: Listing) -> None:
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


def _by_ending(written: str, folder: Path, endings: Mapping[str, list[Path]]) -> Path:
    if written.endswith("|"):
        raise PhonoscopeError("it gives a pipe command, and commands are never run; give a file")
    fitting = endings.get(key_of(written).replace("\\", "/").removeprefix("./"), [])
    if len(fitting) > 1:
        fitting = [each for each in fitting if each.parent == folder] or fitting
    if len(fitting) != 1:
        cause = f"could be any of {len(fitting)} files" if fitting else "is missing"
        raise PhonoscopeError(f"its audio {written!r} {cause}")
    return fitting[0]


def _span(row: dict[str, str]) -> tuple[float, float | None]:
    start, end = _time(row, "start"), _time(row, "end")
    if start is not None and end is None and (duration := _time(row, "duration")) is not None:
        end = round(start + duration, 9)
    # A workbook's cell that holds an error reads as empty.
    if {"start", "end"} <= row.keys() and (start is None) != (end is None):
        raise PhonoscopeError("it needs both a start and an end, or neither")
    if end is not None and end <= (start or 0):
        raise PhonoscopeError(f"it ends at {end:g} s, and starts at {start or 0:g} s")
    return start or 0.0, end


def _time(row: dict[str, str], column: str) -> float | None:
    if not (written := row.get(column)):
        return None
    if (match := _TIME.fullmatch(written)) is None:
        raise PhonoscopeError(f"its {column} {written!r} is not seconds, such as 1.5 or 2:01.5")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds
