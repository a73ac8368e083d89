"""What a corpus holds, before any audio is decoded."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phonoscope.alignment import Alignment, Interval
from phonoscope.phones import ARPABET, PhoneSet

# The aligner's memory grows with the square of this.
MAX_UTTERANCE_SECONDS = 300
# Label files are often rounded up past the last sample.
OVERRUN_SECONDS = 0.05
_DEEPEST = 8
_ABSOLUTE = re.compile(r"([A-Za-z]:)?/")


@dataclass(frozen=True)
class Tier:
    """A row of labelled intervals, as its file has them. A point is an interval of no length."""

    name: str
    intervals: Sequence[Interval]
    points: bool = False
    speaker: str = ""  # where the format says
    dependent: bool = False  # it comments on another tier, as ELAN's translations do


@dataclass(frozen=True)
class Timing:
    """What an annotation file says of an utterance. Times count from the utterance's start."""

    words: Sequence[Interval] = ()
    phones: Sequence[Interval] = ()  # those that the phone set lacks stand as they were written
    among_others: bool = False  # its recording has several speakers, perhaps a channel each


@dataclass(frozen=True)
class Utterance:
    name: str
    speaker: str
    recording: Path
    transcript: str
    start: float = 0.0
    end: float | None = None  # None: the end of the recording
    labels: Alignment | None = None  # the corpus's own phone labels
    timing: Timing | None = None


@dataclass(frozen=True)
class Problem:
    file: str
    reason: str


@dataclass
class TierUse:
    """How the tiers of one name were understood."""

    name: str
    role: str  # utterances, words, phones or ignore
    speaker: str  # empty: the recording's folder
    files: int = 0
    labels: int = 0
    examples: list[Interval] = field(default_factory=list)


@dataclass
class Listing:
    root: Path
    phone_set: PhoneSet = ARPABET  # of the corpus's own labels
    confined: bool = False  # the files are somebody else's: no path may lead out of `root`
    chosen: Mapping[str, str] = field(default_factory=dict)  # tier name: ROLE or ROLE:SPEAKER
    utterances: list[Utterance] = field(default_factory=list)
    speaker_metadata: dict[str, dict[str, str]] = field(default_factory=dict)
    tiers: dict[tuple[str, str, str], TierUse] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)  # what was not used
    warnings: list[Problem] = field(default_factory=list)  # what was, and deserves a look
    other_files: list[str] = field(default_factory=list)  # neither recordings nor transcripts
    claimed: set[Path] = field(default_factory=set)  # files that some reader has dealt with

    def may_read(self, path: Path) -> bool:
        return not self.confined or Path(os.path.realpath(path)).is_relative_to(
            os.path.realpath(self.root)
        )

    def locate(self, written: Iterable[str], folder: Path) -> dict[str, Path]:
        """The files that a list in `folder` means: from there, or from any folder above."""
        found, moved = {}, defaultdict(list)
        for entry in dict.fromkeys(written):
            name = entry.strip('"').replace("\\", "/")
            if path := self._from_any_above(name, folder):
                found[entry] = path
            elif self.confined and _ABSOLUTE.match(name):
                # It names the folders of the sender's machine, so only its end can fit.
                parts = name.split("/")[1:][-_DEEPEST:]
                ends = ("/".join(parts[first:]) for first in range(len(parts)))
                fitting = (self._from_any_above(end, folder) for end in ends)
                if path := next(filter(None, fitting), None):
                    moved[path].append(entry)
        return found | {entries[0]: path for path, entries in moved.items() if len(entries) == 1}

    def _from_any_above(self, written: str, folder: Path) -> Path | None:
        for base in (folder, *folder.parents):
            if self.confined and not base.is_relative_to(self.root):
                break
            for form in (written, *(unicodedata.normalize(f, written) for f in ("NFC", "NFD"))):
                path = Path(os.path.normpath(base / form))
                # Unlike Path.is_file, this also takes a name that is too long, or holds a NUL.
                if os.path.isfile(path) and self.may_read(path):  # noqa: PTH113
                    return path
        return None

    def shown(self, path: Path) -> str:
        """A path as the user knows it: from the corpus's folder, where it lies inside."""
        inside = path.is_relative_to(self.root)
        return plain(path.relative_to(self.root).as_posix() if inside else str(path))

    def report(self, path: Path, reason: object) -> None:
        self.problems.append(Problem(self.shown(path), plain(str(reason))))

    def warn(self, path: Path, reason: object) -> None:
        self.warnings.append(Problem(self.shown(path), plain(str(reason))))

    def reject(self, utterance: Utterance, reason: object) -> None:
        self.report(utterance.recording, _about(utterance, reason))

    def caution(self, utterance: Utterance, reason: object) -> None:
        self.warn(utterance.recording, _about(utterance, reason))


def plain(name: str) -> str:
    """One spelling for a name: macOS splits accents from letters, and old disks hold bytes."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def key_of(name: str) -> str:
    return plain(name).lower()


def _about(utterance: Utterance, reason: object) -> object:
    """Name the utterance too, where its file's name does not give it away."""
    is_named_by_file = utterance.name.endswith(plain(utterance.recording.stem))
    return reason if is_named_by_file else f"{utterance.name}: {reason}"
