"""Teachers: native readings of a student's text with word times, or else synthetic ones."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from phonoscope import audio, synthesis
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.alignment import Interval
from phonoscope.audio import Samples
from phonoscope.language.lexicon import Lexicon

MOST_TEACHERS = 8
_GENDERS = dict.fromkeys(("f", "female", "woman", "girl"), "f") | dict.fromkeys(
    ("m", "male", "man", "boy"), "m"
)
# A synthetic teacher gets what any recording has: a pause at each end, and a little noise.
_MARGIN, _NOISE, _PEAK = 0.3, 1e-3, 0.5
# A voice's memory grows with the square of what it says in one breath.
_WORDS_A_BREATH = 40


@dataclass(frozen=True)
class Teacher:
    name: str
    samples: Samples  # at SAMPLE_RATE
    words: Sequence[Interval]
    synthetic: bool = False  # Say so wherever it is shown or played.

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        about = json.dumps([self.name, list(self.words), self.synthetic])
        np.savez(buffer, samples=self.samples.astype(np.float16), about=about)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Teacher:
        arrays = np.load(io.BytesIO(stored))
        name, words, synthetic = json.loads(arrays["about"].item())
        return cls(name, arrays["samples"].astype(np.float32), list(map(tuple, words)), synthetic)


def gender_of(attributes: Mapping[str, object]) -> str | None:
    """`f` or `m` from a speaker's `gender` or `sex`, if it says either."""
    given = (value for name, value in attributes.items() if name.lower() in ("gender", "sex"))
    return _GENDERS.get(str(next(given, "")).strip().lower())


def matched[Candidate](
    candidates: Sequence[tuple[Candidate, str | None]], gender: str | None
) -> list[Candidate]:
    """Of (reading, gender) pairs for one text, those of the student's gender, or else all."""
    same = [candidate for candidate, own in candidates if gender and own == gender]
    return (same or [candidate for candidate, _ in candidates])[:MOST_TEACHERS]


def voices_for(gender: str | None) -> list[str]:
    return matched(list(synthesis.GENDERS.items()), gender)


def synthesise(words: Sequence[str], voice_name: str, lexicon: Lexicon | None = None) -> Teacher:
    """A synthetic teacher for `spoken_words`. The same words give the same samples."""
    voice, lexicon = synthesis.voice(voice_name), lexicon or Lexicon()
    margin = np.zeros(audio.to_samples(_MARGIN, SAMPLE_RATE), np.float32)
    parts, times = [margin], []
    for first in range(0, len(words), _WORDS_A_BREATH):
        said = [(w, lexicon.pronunciations(w)[0]) for w in words[first : first + _WORDS_A_BREATH]]
        speech, edges = voice.say_timed(
            [synthesis.spell(phones, synthesis.likely_stress(w, phones)) for w, phones in said]
        )
        times += (edges + sum(map(len, parts)) / SAMPLE_RATE).round(3).tolist()
        speech = audio.resample(speech, voice.rate, SAMPLE_RATE)
        parts += [speech * (_PEAK / np.abs(speech).max()), margin]
    samples = np.concatenate(parts)
    samples += np.random.default_rng(0).normal(0, _NOISE, len(samples))
    spans = [(start, end, word) for (start, end), word in zip(times, words, strict=True)]
    return Teacher(f"synthetic voice {voice_name}", samples, spans, synthetic=True)
