"""Comparing students with their teachers, with no recogniser and no dictionary."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from app.assessments.records import UtteranceResult, WordResult
from app.assessments.teachers import Teachers, shown_name
from app.detectors.frames import Frames
from app.detectors.service import svm_of
from app.detectors.tables import Detector
from phonoscope.alignment import Interval
from phonoscope.assessment import learning
from phonoscope.assessment.misfit import misfit
from phonoscope.assessment.recorded import speech_of
from phonoscope.comparison.comparing import Comparison, compare
from phonoscope.comparison.dtw import Floats
from phonoscope.comparison.features import word_features
from phonoscope.comparison.teachers import gender_of
from phonoscope.corpus.listing import Listing, Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.language.letters import letters
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress

_TEXTS_KEPT = 512


@dataclass(frozen=True)
class _Ready:
    """A teacher, ready to be compared with."""

    name: str
    synthetic: bool
    words: list[Interval]
    frames: Floats


@dataclass(frozen=True)
class Compared:
    teachers: list[str]
    synthetic: bool  # any teacher is
    words: list[Interval]  # in the student's recording, carried from the first teacher's
    features: Floats  # (teachers, words, features)
    misfit: float  # against the teacher who fits best


class Comparer:
    def __init__(self, frames: Frames, teachers: Teachers) -> None:
        self._frames, self._teachers = frames, teachers
        self._ready = lru_cache(_TEXTS_KEPT)(self._load_ready)

    def _load_ready(self, text: str, gender: str | None) -> list[_Ready]:
        found = self._teachers.of(text, gender)
        # Teachers who cut the text into other words than the first cannot be averaged with it.
        cuts = [[letters(word) for _, _, word in each.words] for each in found]
        return [
            _Ready(
                shown_name(each), each.synthetic, list(each.words), self._frames.of(each.samples)
            )
            for each, cut in zip(found, cuts, strict=True)
            if cut == cuts[0]
        ]

    def frames_of(self, utterance: Utterance) -> Floats:
        return self._frames.of(speech_of(utterance))

    def compare(self, student: Floats, text: str, gender: str | None) -> Compared:
        teachers = self._ready(text, gender)
        words, features, misfits = [], [], []
        for teacher in teachers:  # One matrix at a time: each may fill hundreds of megabytes.
            comparison = self._warp(teacher, student)
            words.append(comparison.student_words)
            features.append(word_features(comparison))
            misfits.append(misfit(comparison))
        names, synthetic = [m.name for m in teachers], any(m.synthetic for m in teachers)
        return Compared(names, synthetic, words[0], np.stack(features), min(misfits))

    def _warp(self, teacher: _Ready, student: Floats) -> Comparison:
        return compare(
            teacher.frames, student, teacher.words, self._frames.metric, self._frames.step
        )


def each_utterance[Result](
    listing: Listing, work: Callable[[Utterance, str | None], Result], progress: Progress
) -> Iterator[tuple[Utterance, Result]]:
    """`work` is also told the speaker's gender. What it refuses is added to `listing.problems`."""

    def attempt(utterance: Utterance) -> Result | Exception:
        try:
            return work(utterance, gender_of(listing.speaker_metadata.get(utterance.speaker, {})))
        except (PhonoscopeError, OSError) as error:
            return error

    results = in_threads(attempt, listing.utterances, "Comparing with teachers", progress)
    for utterance, result in zip(listing.utterances, results, strict=True):
        if isinstance(result, Exception):
            listing.reject(utterance, result)
        else:
            yield utterance, result


def detect(
    detector: Detector, comparer: Comparer, listing: Listing, progress: Progress
) -> Iterator[UtteranceResult]:
    svm = svm_of(detector)

    def work(utterance: Utterance, gender: str | None) -> UtteranceResult:
        compared = comparer.compare(comparer.frames_of(utterance), utterance.transcript, gender)
        if detector.max_misfit is not None and compared.misfit > detector.max_misfit:
            raise PhonoscopeError("the audio does not sound like its teacher's text")
        flags = learning.flags(svm, compared.features).tolist()
        return UtteranceResult(
            utterance=utterance.name,
            speaker=utterance.speaker,
            teacher=", ".join(compared.teachers),
            words=[
                WordResult(
                    word_index=at,
                    word=word,
                    start=round(utterance.start + start, 6),
                    end=round(utterance.start + end, 6),
                    mispronounced=flags[at],
                    phones=[],
                )
                for at, (start, end, word) in enumerate(compared.words)
            ],
        )

    return (result for _, result in each_utterance(listing, work, progress))
