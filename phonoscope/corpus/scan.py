"""Finding every utterance under a path, whatever its layout."""

import os
import re
import tempfile
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from phonoscope.corpus import companions, folders, kaldi, manifests
from phonoscope.corpus.companions import Companions, home_of
from phonoscope.corpus.listing import Listing, Problem, Utterance, key_of, plain
from phonoscope.corpus.roles import parse_choice
from phonoscope.corpus.zips import is_zip, unpack, unpack_within
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET, PhoneSet

__all__ = ["open_corpus", "scan", "unpack"]

_DOCUMENTATION = re.compile(
    r"(readme|source|licen[cs]e|copying|changelog|notes|speakers|chapters|books|lexicon|prompts)"
    r".*\.(txt|lab)",
    re.IGNORECASE,
)
_UNDECODED = re.compile("[\udc80-\udcff]")
Tables = dict[Path, manifests.Rows]


@contextmanager
def open_corpus(
    path: Path,
    confined: bool = False,
    phone_set: PhoneSet = ARPABET,
    tiers: Mapping[str, str] | None = None,
) -> Iterator[Listing]:
    """List a folder, a zip archive, a manifest or one recording. Files last until the block ends.

    `confined` is for files from somebody else: no path in them may lead outside.
    `tiers` gives tiers, by name, a ROLE or ROLE:SPEAKER in place of the one that they would get.
    """
    if not is_zip(path):
        yield scan(path, confined, phone_set, tiers)
        return
    with tempfile.TemporaryDirectory(prefix="phonoscope-") as scratch:
        yield scan(unpack_within(path, Path(scratch)), True, phone_set, tiers)


def scan(
    path: Path,
    confined: bool = False,
    phone_set: PhoneSet = ARPABET,
    tiers: Mapping[str, str] | None = None,
) -> Listing:
    path = Path(os.path.abspath(path))
    if not path.exists():
        raise PhonoscopeError(f"{path} does not exist")
    chosen = {name.strip(): choice for name, choice in (tiers or {}).items()}
    for choice in chosen.values():
        parse_choice(choice)
    listing = Listing(path if path.is_dir() else path.parent, phone_set, confined, chosen)
    files, wanted = _files(path, listing)

    for table in [file for file in wanted if file.name.lower() == "wav.scp"]:
        with _reported(table, listing):
            kaldi.read_folder(table, listing)
    tables = _read_tables(wanted, listing)
    _read_recordings(files, wanted, tables, listing)
    if path.is_file() and path.suffix.lower() in folders.AUDIO_SUFFIXES:
        # A file for many recordings speaks of others too.
        listing.problems = [each for each in listing.problems if "is missing" not in each.reason]

    _account_for(wanted, listing)
    _make_names_unique(listing)
    _warn_of_like_names(listing)
    manifests.note_speakers(tables, listing)
    found = sorted({use.name for use in listing.tiers.values()})
    if unknown := sorted(chosen.keys() - found):
        there = ", ".join(map(repr, found[:20])) or "none"
        raise PhonoscopeError(f"no file has a tier named {unknown[0]!r} (there are: {there})")
    return listing


@contextmanager
def _reported(path: Path, listing: Listing) -> Iterator[None]:
    """A file that cannot be read is reported, and the rest go on."""
    try:
        yield
    except (PhonoscopeError, OSError) as error:
        listing.claimed.add(path)
        listing.report(path, error)


def _files(path: Path, listing: Listing) -> tuple[list[Path], list[Path]]:
    """The files that may be of use, and those of them that were asked for."""
    if path.is_dir():
        files = sorted(_walk(path, listing))
        return files, files
    if path.suffix.lower() in manifests.SUFFIXES:
        return sorted(_walk(path.parent, listing)), [path]
    near = [f for f in sorted(path.parent.iterdir()) if f.is_file() and listing.may_read(f)]
    own = [file for file in near if key_of(file.name).startswith(key_of(path.stem))]
    shared = [f for f in near if f.name.lower().endswith((".trans.txt", ".ctm", ".mlf"))]
    is_annotation = path.suffix.lower() in companions.SUFFIXES
    namesakes = [file for file in own if key_of(file.stem) == key_of(path.stem) and _is_audio(file)]
    if is_annotation and namesakes:
        return [path, namesakes[0]], [path, namesakes[0]]
    return list(dict.fromkeys([*own, *shared])), [path]


def _is_audio(file: Path) -> bool:
    return file.suffix.lower() in folders.AUDIO_SUFFIXES


def _walk(root: Path, listing: Listing) -> Iterator[Path]:
    """Every file but the hidden ones that systems leave. Links to folders are followed."""

    def unreadable(error: OSError) -> None:
        listing.report(Path(error.filename), error.strerror)

    def within(folder: str, names: list[str]) -> Iterator[str]:
        for name in sorted(names):
            if name.startswith((".", "~$")) or name == "__MACOSX":
                continue
            if _UNDECODED.search(name):
                listing.report(Path(folder, name), "its name is not in UTF-8; rename it")
            elif listing.may_read(Path(folder, name)):
                yield name
            else:
                listing.report(Path(folder, name), "it is a link that leads out of the upload")

    visited = set()
    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = within(folder, subfolders)
        yield from (Path(folder, name) for name in within(folder, names))


def _read_tables(files: list[Path], listing: Listing) -> Tables:
    tables = {}
    for file in files:
        if file.suffix.lower() in manifests.SUFFIXES:
            with _reported(file, listing):
                if rows := manifests.read_table(file):
                    tables[file] = rows
                    listing.claimed.add(file)
    return tables


def _read_recordings(
    files: list[Path], wanted: list[Path], tables: Tables, listing: Listing
) -> None:
    from_kaldi, listing.utterances = listing.utterances, []
    rows = manifests.utterances_in(tables, list(filter(_is_audio, files)), listing)
    loose = [file for file in wanted if _is_audio(file) and file not in listing.claimed]
    recordings = list(dict.fromkeys([*loose, *(row.recording for row in rows)]))
    listing.claimed.update(loose)
    beside = Companions(files, recordings, listing)
    by_folder = {each.recording: each for each in folders.unread(recordings, listing)}
    in_folders = len({each.speaker for each in by_folder.values()}) > 1

    for recording in loose:
        with _reported(recording, listing):
            listing.utterances += folders.annotated(
                by_folder[recording], beside, listing, in_folders
            )
    _warn_of_shared_names(by_folder, listing)
    stretches = Counter(row.recording for row in rows)
    for row in rows:
        default, is_part = by_folder[row.recording], stretches[row.recording] > 1
        name = row.name or default.name + f"-{row.start * 1000:08.0f}" * is_part
        whole = replace(row, name=name, speaker=row.speaker or default.speaker)
        with _reported(row.recording, listing):
            if is_part or row.start or row.end:
                listing.utterances.append(whole)
                for file in sorted(set(beside.namesakes(row.recording)) - listing.claimed):
                    listing.claimed.add(file)
                    listing.report(file, "it is not read, since a manifest divides its recording")
            else:
                listing.utterances += folders.annotated(whole, beside, listing, True)
    for whole in from_kaldi:
        entries = beside.entries(whole.name, whole.recording)
        tiers = [tier for entry in entries if isinstance(entry, list) for tier in entry]
        with _reported(whole.recording, listing):
            listing.utterances += folders.divided(whole, tiers, listing, True) if tiers else [whole]
    beside.report_unused()


def _warn_of_shared_names(by_folder: Mapping[Path, Utterance], listing: Listing) -> None:
    """Only the user knows whether the tier "Child" is one child."""
    found: dict[str, dict[str, Path]] = defaultdict(dict)
    of_tiers = {use.speaker for use in listing.tiers.values()}
    for each in listing.utterances:
        if each.speaker in of_tiers:
            found[each.speaker][by_folder[each.recording].speaker] = each.recording
    for speaker, recordings in found.items():
        if len(recordings) > 1:
            listing.warn(
                min(recordings.values()),
                f"tiers in {len(recordings)} folders name the speaker {speaker}, who counts as one"
                " person; if they are several, give their tiers different names",
            )


def _warn_of_like_names(listing: Listing) -> None:
    """One person typed in two ways would count twice, and be only half erased."""
    spelt: dict[str, str] = {}
    for speaker, recording in {u.speaker: u.recording for u in listing.utterances}.items():
        key = unicodedata.normalize("NFKC", speaker).casefold().strip(" .")
        if (first := spelt.setdefault(key, speaker)) != speaker:
            listing.warn(recording, f"{first!r} and {speaker!r} count as two speakers")


def _account_for(files: list[Path], listing: Listing) -> None:
    for file in files:
        if file in listing.claimed:
            continue
        if file.suffix.lower() in companions.SUFFIXES and not _DOCUMENTATION.fullmatch(file.name):
            listing.report(
                file, "no recording of the same name lies beside it: its audio is missing"
            )
        elif file.suffix.lower() in manifests.SUFFIXES and not listing.utterances:
            # It is likely the cause of all the rest.
            cause = "it has no rows under a header with the columns file and transcript"
            listing.problems.insert(0, Problem(listing.shown(file), cause))
        elif is_zip(file):
            listing.warn(file, "a zip among other files is not opened; import it on its own")
        else:
            listing.other_files.append(listing.shown(file))
    listing.other_files.sort()


def _make_names_unique(listing: Listing) -> None:
    """Where even `folder-stem` repeats, use the whole path. What still repeats is reported."""
    counts = Counter(utterance.name for utterance in listing.utterances)
    named: dict[str, Utterance] = {}
    for utterance in listing.utterances:
        name, recording = utterance.name, utterance.recording
        short = f"{home_of(recording, listing.root).name}-{recording.stem}"
        if counts[name] > 1 and name.startswith(short):
            whole_path = listing.shown(recording.with_suffix("")).replace("/", "-")
            name = whole_path + name.removeprefix(short)
        utterance = replace(utterance, name=plain(name), speaker=plain(utterance.speaker))
        if (first := named.setdefault(utterance.name, utterance)) is not utterance:
            listing.report(
                recording, f"{listing.shown(first.recording)} is already utterance {first.name}"
            )
    listing.utterances = [named[name] for name in sorted(named)]
