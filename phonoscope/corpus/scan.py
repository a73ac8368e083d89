"""Finding every utterance under a path, whatever its layout."""

import os
import re
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from phonoscope.corpus import folders, kaldi
from phonoscope.corpus.listing import Listing, Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET, PhoneSet

MAX_UNPACKED_BYTES = 50 * 2**30
_DOCUMENTATION = re.compile(
    r"readme|source|licen[cs]e|copying|changelog|notes|speakers|chapters|books|lexicon|prompts",
    re.IGNORECASE,
)


@contextmanager
def open_corpus(
    path: Path, confined: bool = False, phone_set: PhoneSet = ARPABET
) -> Iterator[Listing]:
    """List a folder, one recording or a zip archive, whose files last until the block ends.

    `confined` is for files from somebody else: no path in them may lead outside.
    """
    if path.suffix.lower() != ".zip" or not path.is_file():
        yield scan(path, confined, phone_set)
        return
    with tempfile.TemporaryDirectory(prefix="phonoscope-") as scratch:
        folder = Path(scratch, path.stem)
        folder.mkdir(exist_ok=True)
        unpack(path, folder)
        yield scan(folder, confined=True, phone_set=phone_set)


def scan(path: Path, confined: bool = False, phone_set: PhoneSet = ARPABET) -> Listing:
    path = Path(os.path.abspath(path))
    if not path.exists():
        raise PhonoscopeError(f"{path} does not exist")
    listing = Listing(path if path.is_dir() else path.parent, phone_set)
    if path.is_dir():
        files = wanted = sorted(_walk(path, listing))
    else:
        files, wanted = sorted(path.parent.iterdir()), [path]

    for table in [file for file in wanted if file.name == "wav.scp"]:
        try:
            kaldi.read_folder(table.parent, listing, confined)
        except (PhonoscopeError, OSError) as error:
            listing.report(table, error)
    unclaimed = [file for file in wanted if file not in listing.claimed]
    recordings = [file for file in unclaimed if file.suffix.lower() in folders.AUDIO_SUFFIXES]
    if not path.is_dir():
        files = [f for f in files if f.stem.lower() == path.stem.lower() or _is_chapter_of(f, path)]
    folders.read_recordings(recordings, files, listing)
    if not path.is_dir() and recordings:
        listing.problems = [problem for problem in listing.problems if problem.file == path.name]

    for file in wanted:
        if file in listing.claimed:
            continue
        if file.suffix.lower() in folders.TRANSCRIPT_SUFFIXES and not _DOCUMENTATION.match(
            file.name
        ):
            listing.report(file, "no recording of the same name lies beside this transcript")
        else:
            listing.other_files.append(listing.shown(file))
    _make_names_unique(listing)
    return listing


def _is_chapter_of(file: Path, recording: Path) -> bool:
    return file.name == f"{recording.stem.rpartition('-')[0]}.trans.txt"


def _walk(root: Path, listing: Listing) -> Iterator[Path]:
    """Every file but the hidden ones that systems leave. Links to folders are followed."""

    def unreadable(error: OSError) -> None:
        listing.report(Path(error.filename), error.strerror)

    visited = set()
    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(s for s in subfolders if not s.startswith(".") and s != "__MACOSX")
        yield from (Path(folder, name) for name in names if not name.startswith("."))


def _make_names_unique(listing: Listing) -> None:
    """Where even `folder-stem` repeats, use the whole path. What still repeats is reported."""
    counts = Counter(utterance.name for utterance in listing.utterances)
    named: dict[str, Utterance] = {}
    for utterance in listing.utterances:
        recording = utterance.recording
        if (
            counts[utterance.name] > 1
            and utterance.name == f"{recording.parent.name}-{recording.stem}"
        ):
            whole_path = listing.shown(recording.with_suffix("")).replace("/", "-")
            utterance = replace(utterance, name=whole_path)
        if (first := named.setdefault(utterance.name, utterance)) is not utterance:
            listing.report(
                recording, f"{listing.shown(first.recording)} is already utterance {first.name}"
            )
    listing.utterances = [named[name] for name in sorted(named)]


def unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as zipped:
            if sum(member.file_size for member in zipped.infolist()) > MAX_UNPACKED_BYTES:
                raise PhonoscopeError(
                    f"{archive.name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB"
                )
            # zipfile drops ".." and leading slashes from names, and never makes links.
            zipped.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError) as error:
        raise PhonoscopeError(f"{archive.name} cannot be unpacked: {error}") from error
