"""Aligning a whole corpus: every utterance ends up aligned, or reported with its cause."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from phonoscope import audio
from phonoscope.acoustics import viterbi
from phonoscope.acoustics.frames import ALIGNER_STEP, SAMPLE_RATE
from phonoscope.alignment import Alignment, Interval, Token
from phonoscope.corpus.labels import in_words
from phonoscope.corpus.listing import OVERRUN_SECONDS, Listing, Utterance
from phonoscope.corpus.quality import SILENT, Sound, has_voice, read_utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.language.lexicon import Lexicon
from phonoscope.language.transcript import spoken_words, words_in
from phonoscope.parallel import in_threads
from phonoscope.phones import ARPABET, BUILT_IN, PhoneSet, Pronunciation
from phonoscope.progress import Progress, unreported

_MISMATCH = "the audio does not sound like its transcript"
_NO_SPEECH = "the audio is silent but for noise: no speech is heard"
_LEAST_SPEECH_SECONDS = 0.05
_LEAST_CERTAINTY = 0.55


class Hearing(Protocol):
    """One utterance after a model's encoder."""

    max_mismatch: float

    def states(self) -> NDArray[np.float32]: ...

    def posteriorgram(self, alignment: Alignment, /) -> NDArray[np.float32]: ...


class Ear(Protocol):
    def hear(self, samples: audio.Samples) -> Hearing: ...


@dataclass(frozen=True)
class Prompt:
    """All that aligning an utterance needs, so that another process can do it."""

    utterance: Utterance
    words: list[viterbi.Word]  # empty where it has labels of its own, or a `doubt`
    doubt: str = ""
    # A file that gives times, or a transcript in words that the dictionary lacks, is no mix-up of
    # files. If it fails to match its audio it is still kept, with a doubt.
    is_kept: bool = False


@dataclass(frozen=True)
class Aligned:
    utterance: Utterance
    end: float  # where it ends in its recording
    samples: audio.Samples
    alignment: Alignment
    hearing: Hearing | None  # the encoder's pass, for whatever else reads it
    channel: int | None = None  # None: the mean of all
    flaws: Sequence[str] = ()
    doubt: str = ""  # why the alignment, if there is one, must not be analysed


@dataclass
class Aligner:
    load_model: Callable[[], Ear]
    lexicon: Lexicon = field(default_factory=Lexicon)
    given: Mapping[str, Mapping[int, Pronunciation]] = field(default_factory=dict)
    not_given: list[str] = field(default_factory=list)  # utterances that `given` lacks

    def align_corpus(
        self, listing: Listing, progress: Progress = unreported, doubtful: bool = False
    ) -> Iterator[Aligned]:
        """Yield what aligns, and if asked what is kept in doubt. `listing` is told of the rest."""
        prompts = self.prompts(listing)
        results = align_each(prompts, self.load_model, listing.phone_set, progress)
        for prompt, result in zip(prompts, results, strict=True):
            if isinstance(result, str):
                listing.reject(prompt.utterance, result)
            elif result.doubt and not doubtful:
                listing.reject(prompt.utterance, result.doubt)
            else:
                for flaw in result.flaws:
                    listing.caution(prompt.utterance, flaw)
                yield result

    def prompts(self, listing: Listing) -> list[Prompt]:
        prompts = []
        for utterance in listing.utterances:
            try:
                prompts.append(self._prompt(utterance, listing))
            except PhonoscopeError as error:
                if utterance.timing or utterance.end is not None:
                    prompts.append(Prompt(utterance, [], str(error), is_kept=True))
                else:
                    listing.reject(utterance, error)
        if self.given and 0 < len(self.not_given) == len(prompts):
            raise PhonoscopeError(
                f"the pronunciations name no utterance of this corpus, such as {self.not_given[0]}"
            )
        return prompts

    def _prompt(self, utterance: Utterance, listing: Listing) -> Prompt:
        timing = utterance.timing
        if utterance.labels:
            if timing and not timing.words and utterance.transcript:
                utterance = self._with_words(utterance, utterance.labels, listing)
            return Prompt(utterance, [], is_kept=bool(timing))
        if listing.phone_set.name not in BUILT_IN:
            raise PhonoscopeError("with a phone set of your own it needs phone labels in that set")
        if timing and timing.words:
            utterance = replace(utterance, transcript=" ".join(w for _, _, w in timing.words))
        words = self.words(utterance)
        guessed = sum(word in self.lexicon.generated for word, _ in words)
        is_timed = bool(timing) or utterance.end is not None
        return Prompt(utterance, words, is_kept=is_timed or guessed > len(words) / 3)

    def _with_words(self, utterance: Utterance, labels: Alignment, listing: Listing) -> Utterance:
        """Deal the phones of a file that has no words out to those of the transcript."""
        try:
            words = [(word, variants[0]) for word, variants in self.words(utterance)]
            return replace(utterance, labels=in_words(labels, words))
        except PhonoscopeError as error:
            listing.caution(utterance, f"its phones are not divided into words: {error}")
            return utterance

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


def align_each(
    prompts: Sequence[Prompt],
    load_model: Callable[[], Ear],
    phone_set: PhoneSet,
    progress: Progress,
) -> Iterator[Aligned | str]:
    return in_threads(aligning(prompts, load_model, phone_set), prompts, "Aligning", progress)


def aligning(
    prompts: Sequence[Prompt], load_model: Callable[[], Ear], phone_set: PhoneSet
) -> Callable[[Prompt], Aligned | str]:
    """What gives any of these prompts its alignment, or the cause of its having none."""
    is_arpabet = phone_set == ARPABET
    model = load_model() if any(prompt.words or is_arpabet for prompt in prompts) else None

    def work(prompt: Prompt) -> Aligned | str:
        try:
            sound = read_utterance(prompt.utterance, SAMPLE_RATE)
            aligned = _align(prompt, sound, model if prompt.words or is_arpabet else None)
        except (PhonoscopeError, OSError) as error:
            return str(error)
        if aligned.doubt:
            return aligned if prompt.is_kept else "; ".join([aligned.doubt, *aligned.flaws])
        return aligned

    return work


def _align(prompt: Prompt, sound: Sound, model: Ear | None) -> Aligned:
    utterance = prompt.utterance
    seconds = sound.end - utterance.start
    labels = _own_labels(utterance.labels, seconds) if utterance.labels else []
    aligned = Aligned(utterance, sound.end, sound.samples, labels, None, sound.channel, sound.flaws)
    if sound.is_silent or seconds < ALIGNER_STEP:
        return replace(aligned, doubt=SILENT)
    if prompt.doubt or model is None:
        return replace(aligned, doubt=prompt.doubt)
    hearing = model.hear(sound.samples)
    every_step, aligned = hearing.states(), replace(aligned, hearing=hearing)
    if labels:
        # People may have placed them, and learners do not sound like their labels: only remark.
        is_odd = viterbi.fit(every_step, labels).mismatch > hearing.max_mismatch
        return replace(aligned, flaws=[*sound.flaws, *[f"{_MISMATCH} and phone labels"] * is_odd])
    states = _cut(every_step, seconds)
    # A microphone in a quiet room never gives digital silence.
    if viterbi.speech_outside(states) < _LEAST_SPEECH_SECONDS:
        return replace(aligned, doubt=_NO_SPEECH)
    try:
        alignment = _placed(states, prompt.words, utterance, seconds)
    except PhonoscopeError as error:
        return replace(aligned, doubt=str(error))
    fit = viterbi.fit(states, alignment)
    is_odd = fit.mismatch > hearing.max_mismatch
    # A model may hear vague speech in a room's noise, and the text fits that as well as anything.
    is_vague = fit.certainty < _LEAST_CERTAINTY
    if (is_odd or is_vague) and not has_voice(sound.samples, SAMPLE_RATE):
        return replace(aligned, alignment=alignment, doubt=_NO_SPEECH)
    return replace(aligned, alignment=alignment, doubt=_MISMATCH * is_odd)


def force(hearing: Hearing, words: list[viterbi.Word], seconds: float) -> Alignment:
    states = _cut(hearing.states(), seconds)
    alignment = viterbi.align(states, words)
    if viterbi.fit(states, alignment).mismatch > hearing.max_mismatch:
        raise PhonoscopeError(_MISMATCH)
    return alignment


def retimed(aligned: Aligned, hearing: Hearing) -> Alignment:
    """The same phones, where another model places them."""
    seconds, words = aligned.end - aligned.utterance.start, viterbi.words_of(aligned.alignment)
    return _placed(_cut(hearing.states(), seconds), words, aligned.utterance, seconds)


def _cut(states: NDArray[np.float32], seconds: float) -> NDArray[np.float32]:
    return states[: int(seconds / ALIGNER_STEP + 1e-6)]


def _placed(
    states: NDArray[np.float32], words: list[viterbi.Word], utterance: Utterance, seconds: float
) -> Alignment:
    if utterance.timing and utterance.timing.words:
        return _within_words(states, words, utterance.timing.words, seconds)
    return viterbi.align(states, words)


def _within_words(
    states: NDArray[np.float32],
    words: list[viterbi.Word],
    given: Sequence[Interval],
    seconds: float,
) -> Alignment:
    """Place each word's phones inside the interval that the file gives the word."""
    if given[-1][1] > seconds + OVERRUN_SECONDS or given[-1][0] >= seconds:
        raise PhonoscopeError(
            f"its words end at {given[-1][1]:.2f} s, the audio at {seconds:.2f} s"
        )
    tokens: list[Token] = []
    waiting = iter(words)
    for start, end, label in given:
        if not (own := list(islice(waiting, len(words_in(label))))):
            continue
        start, end = max(start, tokens[-1].end if tokens else 0), min(end, seconds)
        if end <= start:
            raise PhonoscopeError(f"its word {label!r} has no time of its own")
        steps = states[round(start / ALIGNER_STEP) : round(end / ALIGNER_STEP)]
        try:
            found, length = viterbi.align(steps, own), len(steps) * ALIGNER_STEP
        except PhonoscopeError:  # Too brief for the search, so the phones share it equally.
            phones = [
                (index, word, at, phone)
                for index, (word, variants) in enumerate(own)
                for at, phone in enumerate(variants[0])
            ]
            found = [Token(*phone, at, at + 1) for at, phone in enumerate(phones)]
            length = len(phones)
        earlier, scale = tokens[-1].word_index + 1 if tokens else 0, (end - start) / length
        tokens += [
            token._replace(
                word_index=earlier + token.word_index,
                start=round(start + token.start * scale, 9),
                end=round(start + token.end * scale, 9),
            )
            for token in found
        ]
    if not tokens:
        raise PhonoscopeError("the transcript holds no words")
    return tokens


def _own_labels(labels: Alignment, seconds: float) -> Alignment:
    *tokens, last = labels
    if last.end > seconds + OVERRUN_SECONDS or last.start >= seconds:
        raise PhonoscopeError(f"its labels end at {last.end:.2f} s, the audio at {seconds:.2f} s")
    return [*tokens, last._replace(end=min(last.end, seconds))]
