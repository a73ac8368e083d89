"""What a corpus holds, before any audio is decoded."""

from dataclasses import dataclass, field
from pathlib import Path

from phonoscope.alignment import Alignment
from phonoscope.phones import ARPABET, PhoneSet


@dataclass(frozen=True)
class Utterance:
    name: str
    speaker: str
    recording: Path
    transcript: str
    start: float = 0.0
    end: float | None = None  # None: the end of the recording
    labels: Alignment | None = None  # the corpus's own phone labels


@dataclass(frozen=True)
class Problem:
    file: str
    reason: str


@dataclass
class Listing:
    root: Path
    phone_set: PhoneSet = ARPABET  # of the corpus's own labels
    utterances: list[Utterance] = field(default_factory=list)
    speaker_metadata: dict[str, dict[str, str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    other_files: list[str] = field(default_factory=list)  # neither recordings nor transcripts
    claimed: set[Path] = field(default_factory=set)  # files that some reader has dealt with

    def shown(self, path: Path) -> str:
        """A path as the user knows it: from the corpus's folder, where it lies inside."""
        return (
            path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else str(path)
        )

    def report(self, path: Path, reason: object) -> None:
        self.problems.append(Problem(self.shown(path), str(reason)))

    def reject(self, utterance: Utterance, reason: object) -> None:
        """Report an utterance, by name too where its file's name does not give it away."""
        is_named_by_file = utterance.name.endswith(utterance.recording.stem)
        self.report(
            utterance.recording, reason if is_named_by_file else f"{utterance.name}: {reason}"
        )
