"""Teachers from recordings with their word times, in any language."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.alignment import Interval, word_spans
from phonoscope.audio import Samples
from phonoscope.comparison.teachers import Teacher, gender_of
from phonoscope.corpus.listing import Utterance
from phonoscope.corpus.quality import SILENT, read_utterance
from phonoscope.corpus.scan import open_corpus
from phonoscope.errors import PhonoscopeError
from phonoscope.language.letters import letters


@dataclass(frozen=True)
class RecordedTeacher:
    name: str
    utterance: Utterance
    words: Sequence[Interval]
    gender: str | None = None

    def load(self) -> Teacher:
        try:
            return Teacher(self.name, speech_of(self.utterance), self.words)
        except PhonoscopeError as error:
            raise PhonoscopeError(f"its teacher, {self.name}: {error}") from error


# By the `letters` of their text.
GivenTeachers = Mapping[str, Sequence[RecordedTeacher]]


def speech_of(utterance: Utterance) -> Samples:
    sound = read_utterance(utterance, SAMPLE_RATE)
    if sound.is_silent:
        raise PhonoscopeError(SILENT)
    return sound.samples


def text_of(words: Sequence[Interval]) -> str:
    return " ".join(word for _, _, word in words)


@contextmanager
def open_teachers(path: Path | None, confined: bool = False) -> Iterator[GivenTeachers | None]:
    """Whatever an import takes, so long as it gives the times of words."""
    if path is None:
        yield None
        return
    with open_corpus(path, confined) as listing:
        for problem in listing.problems:
            raise PhonoscopeError(f"among the teachers, {problem.file}: {problem.reason}")
        by_text = defaultdict(list)
        for each in listing.utterances:
            words = each.timing.words if each.timing else list(word_spans(each.labels or []))
            if not words:
                raise PhonoscopeError(
                    f"the teacher {listing.shown(each.recording)} needs its word times, such as a"
                    " TextGrid of the same name with a tier 'words'"
                )
            gender = gender_of(listing.speaker_metadata.get(each.speaker, {}))
            by_text[letters(text_of(words))].append(
                RecordedTeacher(each.speaker, each, words, gender)
            )
        if not by_text:
            raise PhonoscopeError(f"{path.name} holds no teacher's recording")
        yield dict(by_text)
