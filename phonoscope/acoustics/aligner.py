"""Aligning a whole corpus: every utterance ends up aligned, or reported with its cause."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from phonoscope import audio
from phonoscope.acoustics import viterbi
from phonoscope.acoustics.frames import ALIGNER_STEP, SAMPLE_RATE
from phonoscope.alignment import Alignment
from phonoscope.corpus.listing import Listing, Utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.language.lexicon import Lexicon
from phonoscope.language.transcript import spoken_words
from phonoscope.parallel import in_threads
from phonoscope.phones import ARPABET, BUILT_IN, Pronunciation
from phonoscope.progress import Progress, unreported

if TYPE_CHECKING:
    from phonoscope.acoustics.default_model import DefaultModel, Hearing

# The search's memory grows with the square of this.
MAX_UTTERANCE_SECONDS = 300
# Chosen on the tuning learners, between their own transcripts and other utterances'.
MAX_MISMATCH = 2.4
_SILENT_LEVEL = 1e-5
# Label files are often rounded up past the last sample.
_OVERRUN_SECONDS = 0.05


@dataclass(frozen=True)
class Aligned:
    utterance: Utterance
    end: float  # where it ends in its recording
    samples: audio.Samples
    alignment: Alignment
    posteriorgram: NDArray[np.float32] | None  # the default model's, where it knows the phone set
    hearing: "Hearing | None"  # the encoder's pass, for whatever else reads it


@dataclass
class Aligner:
    load_model: Callable[[], "DefaultModel"]
    lexicon: Lexicon = field(default_factory=Lexicon)
    given: Mapping[str, Mapping[int, Pronunciation]] = field(default_factory=dict)
    not_given: list[str] = field(default_factory=list)  # utterances that `given` lacks

    def align_corpus(self, listing: Listing, progress: Progress = unreported) -> Iterator[Aligned]:
        """Yield what aligns. The rest is added to `listing.problems`."""
        prompts = []
        for utterance in listing.utterances:
            try:
                if utterance.labels is None and listing.phone_set.name not in BUILT_IN:
                    raise PhonoscopeError(
                        "with a phone set of your own it needs a TextGrid with tiers 'words'"
                        " and 'phones'"
                    )
                prompts.append((utterance, [] if utterance.labels else self.words(utterance)))
            except PhonoscopeError as error:
                listing.reject(utterance, error)
        if self.given and 0 < len(self.not_given) == len(prompts):
            raise PhonoscopeError(
                f"the pronunciations name no utterance of this corpus, such as {self.not_given[0]}"
            )
        is_arpabet = listing.phone_set == ARPABET
        model = self.load_model() if any(words or is_arpabet for _, words in prompts) else None

        def work(prompt: tuple[Utterance, list[viterbi.Word]]) -> Aligned | Exception:
            utterance, words = prompt
            try:
                samples, end = _read(utterance)
                hearing = model.hear(samples) if model and (words or is_arpabet) else None
                seconds = end - utterance.start
                alignment = (
                    force(hearing, words, seconds)
                    if hearing and words
                    else _own_labels(utterance, seconds)
                )
            except (PhonoscopeError, OSError) as error:
                return error
            return Aligned(
                utterance,
                end,
                samples,
                alignment,
                hearing.posteriorgram(alignment) if hearing and is_arpabet else None,
                hearing,
            )

        for (utterance, _), result in zip(
            prompts, in_threads(work, prompts, "Aligning", progress), strict=True
        ):
            if isinstance(result, Aligned):
                yield result
            else:
                listing.reject(utterance, result)

    def words(self, utterance: Utterance) -> list[viterbi.Word]:
        words = spoken_words(utterance.transcript)
        given = self.given.get(utterance.name)
        if given is None:
            if self.given:
                self.not_given.append(utterance.name)
            return [(word, self.lexicon.pronunciations(word)) for word in words]
        if sorted(given) != list(range(len(words))):
            raise PhonoscopeError(
                f"its transcript has words 0 to {len(words) - 1},"
                f" and the pronunciations are for words {', '.join(map(str, sorted(given)))}"
            )
        return [(word, [given[index]]) for index, word in enumerate(words)]


def force(hearing: "Hearing", words: list[viterbi.Word], seconds: float) -> Alignment:
    states = hearing.states()[: int(seconds / ALIGNER_STEP + 1e-6)]
    alignment = viterbi.align(states, words)
    if viterbi.mismatch(states, alignment) > MAX_MISMATCH:
        raise PhonoscopeError("the audio does not sound like its transcript")
    return alignment


def _read(utterance: Utterance) -> tuple[audio.Samples, float]:
    length, _ = audio.measure(utterance.recording)
    end = length if utterance.end is None else utterance.end
    if end > length + _OVERRUN_SECONDS or utterance.start > length:
        raise PhonoscopeError(
            f"it ends at {max(end, utterance.start):.2f} s, the audio at {length:.2f} s"
        )
    if end - utterance.start > MAX_UTTERANCE_SECONDS:
        raise PhonoscopeError(
            f"it lasts {end - utterance.start:.0f} s, and the limit is {MAX_UTTERANCE_SECONDS}"
            " s; split it"
        )
    end = min(end, length)
    samples = audio.read(utterance.recording, SAMPLE_RATE, utterance.start, end)
    if not np.isfinite(samples).all():
        raise PhonoscopeError("the audio holds samples that are not numbers")
    if len(samples) < SAMPLE_RATE * ALIGNER_STEP or samples.std() < _SILENT_LEVEL:
        raise PhonoscopeError("the audio is silent or empty")
    # A file that was cut short holds less than its header says.
    return samples, min(end, utterance.start + (len(samples) + 1) / SAMPLE_RATE)


def _own_labels(utterance: Utterance, seconds: float) -> Alignment:
    *tokens, last = utterance.labels or ()
    if last.end > seconds + _OVERRUN_SECONDS or last.start >= seconds:
        raise PhonoscopeError(f"its labels end at {last.end:.2f} s, the audio at {seconds:.2f} s")
    return [*tokens, last._replace(end=min(last.end, seconds))]
