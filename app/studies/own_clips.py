"""Candidates from the researcher's own clips: a zip with a table of candidate, role and file."""

import os
import re
import tempfile
from pathlib import Path

from app import store
from app.database import Json
from app.studies.cutting import describe_phone
from app.studies.tables import Candidate, Clip
from phonoscope import audio
from phonoscope.corpus.scan import unpack
from phonoscope.errors import PhonoscopeError
from phonoscope.listening import clips
from phonoscope.listening.votes import ROLES
from phonoscope.phones import ARPABET
from phonoscope.sheets import WORKBOOK_SUFFIXES, read_sheet

MAX_CLIP_SECONDS = 30
MAX_CLIPS = 10_000
_TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
# The capitals of English SAMPA that are also ARPAbet phones: S is /ʃ/ in one and /s/ in the other.
_OTHER_IN_SAMPA = set("DNSTVZ")


def candidates_from_zip(archive: Path) -> list[Candidate]:
    with tempfile.TemporaryDirectory(prefix="phonoscope-") as scratch:
        root = Path(scratch)
        unpack(archive, root)
        files = [
            f for f in sorted(root.rglob("*")) if f.is_file() and not f.name.startswith((".", "~$"))
        ]
        tables = [file for file in files if file.suffix.lower() in _TABLE_SUFFIXES]
        if len(tables) != 1:
            raise PhonoscopeError(
                f"{archive.name} must hold one table (CSV, TSV or XLSX) of candidate, role and"
                f" file; it holds {len(tables)}"
            )
        return _read_table(tables[0], files)


def _read_table(table: Path, files: list[Path]) -> list[Candidate]:
    rows = list(read_sheet(table, ("candidate", "role", "file")))
    if not 0 < len(rows) <= MAX_CLIPS:
        raise PhonoscopeError(
            f"{table.name} lists {len(rows)} clips, and must list from 1 to {MAX_CLIPS}"
        )
    by_path = {str(file).lower(): file for file in files} | {str(file): file for file in files}
    candidates: dict[str, Candidate] = {}
    listed = set()
    for number, row in rows:
        try:
            name, role = row["candidate"], row["role"].lower()
            wanted = os.path.normpath(table.parent / row["file"].replace("\\", "/"))
            if (file := by_path.get(wanted) or by_path.get(wanted.lower())) is None:
                raise PhonoscopeError(
                    f"{row['file']!r} is not in the zip; paths count from the table's folder"
                )
            if role not in ROLES:
                raise PhonoscopeError(f"role is {row['role']!r}, and must be candidate, p1 or p2")
            if (name, file) in listed:
                raise PhonoscopeError(f"{row['file']} is listed twice for {name}")
            listed.add((name, file))
            if name not in candidates:
                if name.lower() in map(str.lower, candidates):
                    raise PhonoscopeError(
                        f"candidate {name!r} differs from one above only in letter case"
                    )
                about = _description([each for _, each in rows if each["candidate"] == name])
                p1, p2 = _sound(about, "p1"), _sound(about, "p2")
                if p1["ipa"] == p2["ipa"]:
                    raise PhonoscopeError(f"both phones of {name} would be shown as /{p1['ipa']}/")
                candidates[name] = Candidate(name=name, p1=p1, p2=p2, notes=[])
            candidates[name].clips.append(
                Clip(role=role, audio=store.put_bytes("clips", _clip(file)), label=row["file"])
            )
        except PhonoscopeError as error:
            raise PhonoscopeError(f"{table.name}, row {number}: {error}") from error
    for name, candidate in candidates.items():
        if missing := [
            role for role in ROLES if all(clip.role != role for clip in candidate.clips)
        ]:
            raise PhonoscopeError(f"{table.name} lists no {missing[0]} clip for {name}")
    return list(candidates.values())


def _description(rows: list[dict[str, str]]) -> dict[str, str]:
    """What a candidate's rows say of its two phones; any one row may say it."""
    about = {"candidate": rows[0]["candidate"]}
    for column in (role + part for role in ("p1", "p2") for part in ("", "_ipa", "_example")):
        given = list(dict.fromkeys(filter(None, (row.get(column) for row in rows))))
        if len(given) > 1:
            raise PhonoscopeError(
                f"{column} of {about['candidate']} is both {given[0]!r} and {given[1]!r}"
            )
        about[column] = "".join(given)
    return about


def _sound(row: dict[str, str], role: str) -> Json:
    named = re.fullmatch(r"(?P<p1>[^_]+)_(?P<p2>[^_]+?)(-\d+)?", row["candidate"])
    phone = row.get(role) or (named and named[role])
    if not (phone and row["candidate"]):
        raise PhonoscopeError(
            f"name the candidate by its two phones, as in s_z, not {row['candidate']!r}; or add"
            " columns p1 and p2"
        )
    if phone in _OTHER_IN_SAMPA and not row[f"{role}_ipa"]:
        raise PhonoscopeError(
            f"{phone!r} is one sound in ARPAbet and another in SAMPA; write ARPAbet in"
            f" lower case, or give the sound in a column {role}_ipa"
        )
    sound = describe_phone(phone.lower() if phone.lower() in ARPABET.phones else phone, ARPABET)
    if ipa := row.get(f"{role}_ipa"):
        sound |= {"ipa": ipa, "example": ""}
    return sound | {"example": row.get(f"{role}_example") or sound["example"]}


def _clip(file: Path) -> bytes:
    seconds, rate = audio.measure(file)
    if not 0 < seconds <= MAX_CLIP_SECONDS:
        raise PhonoscopeError(
            f"{file.name} lasts {seconds:.1f} s, and a clip must last from 0 to"
            f" {MAX_CLIP_SECONDS} s"
        )
    # With no utterance around it to measure, a clip keeps the level that its maker gave it.
    return clips.whole(audio.read(file, rate), rate, level=False)
