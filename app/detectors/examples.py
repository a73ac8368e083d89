"""Turning a corpus's utterances into what a detector learns from."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from app.assessments.assessor import scored
from app.assessments.teachers import Teachers
from app.detectors import frames
from app.detectors.comparer import Compared, Comparer, each_utterance
from phonoscope.acoustics.aligner import Aligner
from phonoscope.alignment import Alignment, word_spans
from phonoscope.assessment import evidence
from phonoscope.comparison import mixture
from phonoscope.comparison.teachers import gender_of
from phonoscope.corpus.listing import Listing, Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.language.letters import letters
from phonoscope.progress import Progress
from phonoscope.trainable.mfcc import WITH_DELTAS


@dataclass(frozen=True)
class Described:
    """An utterance's words or phones, before any label is put on them."""

    utterance: Utterance
    words: list[str]
    features: NDArray[np.float32]  # (teachers, words or phones, features)
    alignment: Alignment = field(default_factory=list)  # only where phones are described
    default_flags: NDArray[np.bool_] | None = None
    synthetic_teacher: bool = False
    misfit: float | None = None
    misfit_with_other_text: float | None = None


def by_assessor(
    listing: Listing, aligner: Aligner, unit: str, progress: Progress
) -> Iterator[Described]:
    for aligned in aligner.align_corpus(listing, progress):
        assessment = scored(aligned)
        words = [word for _, _, word in word_spans(aligned.alignment)]
        if unit == "phone":
            features = evidence.phone_features(assessment)
            yield Described(aligned.utterance, words, features[None], aligned.alignment)
        else:
            features, flags = evidence.word_features(assessment), assessment.word_flags
            yield Described(aligned.utterance, words, features[None], default_flags=flags)


def by_comparison(listing: Listing, comparer: Comparer, progress: Progress) -> Iterator[Described]:
    # Each text is paired with the next in length, which is the hardest to tell from it.
    spelt = {letters(each.transcript): each.transcript for each in listing.utterances}
    texts = sorted(spelt, key=len)
    other = dict(zip(texts, texts[1:] + texts[-2:-1], strict=False))

    def work(utterance: Utterance, gender: str | None) -> tuple[Compared, float | None]:
        student = comparer.frames_of(utterance)
        compared = comparer.compare(student, utterance.transcript, gender)
        with suppress(KeyError, PhonoscopeError):  # There is no other text, or it has no teacher.
            text = spelt[other[letters(utterance.transcript)]]
            return compared, comparer.compare(student, text, gender).misfit
        return compared, None

    for utterance, (compared, with_other) in each_utterance(listing, work, progress):
        yield Described(
            utterance,
            [word for _, _, word in compared.words],
            compared.features,
            synthetic_teacher=compared.synthetic,
            misfit=compared.misfit,
            misfit_with_other_text=with_other,
        )


def teachers_mixture(
    listing: Listing, teachers: Teachers, seed: int, progress: Progress
) -> mixture.Mixture:
    """Fitted to the teachers alone, as the paper's is to native speech."""
    asked = {
        (each.transcript, gender_of(listing.speaker_metadata.get(each.speaker, {}))): None
        for each in listing.utterances
    }
    prompts, count = list(asked), 0
    heard = [np.empty((0, WITH_DELTAS), np.float32)]
    for at in np.random.default_rng(seed).permutation(len(prompts)):
        if count >= mixture.MOST_FRAMES:
            break
        progress("Hearing the teachers", count, mixture.MOST_FRAMES)
        with suppress(PhonoscopeError):  # It is reported when its students' turn comes.
            heard += [frames.MFCC.of(each.samples) for each in teachers.of(*prompts[at])]
        count = sum(map(len, heard))
    progress(f"Fitting {mixture.GAUSSIANS} Gaussians", 0, 0)
    return mixture.fit_mixture(np.concatenate(heard), seed)
