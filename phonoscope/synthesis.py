"""Synthetic speech from phones, with Piper's voices. Label it so wherever it is shown."""

import json
import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from phonoscope import hub
from phonoscope.audio import Samples
from phonoscope.phones import ARPABET, Pronunciation

VOICES = ("ljspeech", "john")
GENDERS = {"ljspeech": "f", "john": "m"}
_REPOSITORY = "rhasspy/piper-voices"
# The voices learnt eSpeak's spelling of IPA.
_STRESSED = ARPABET.ipa | {"aa": "ɑː", "ao": "ɔː", "er": "ɜː", "iy": "iː", "uw": "uː"}
_UNSTRESSED = ARPABET.ipa | {"ah": "ə", "er": "ɚ"}
_WEAK = re.compile("a|an|the|of|in|on|at|by|to|for|from|with|and|or|as|is|was|has|his|her|it")
_SAMPLES_A_FRAME = 256
# The voices work out how many frames each symbol lasts, and do not return it. Protocol buffers
# merge when joined, so these bytes, ModelProto{graph{output{name}}}, make it a second output.
_FRAMES_OUTPUT = b"\x3a\x12\x62\x10\x0a\x0e/Ceil_output_0"


def is_vowel(phone: str) -> bool:
    return phone[0] in "aeiou"


def spell(phones: Pronunciation, stressed: int | None) -> str:
    """A word in the voices' IPA, with the stress on the phone at index `stressed`."""
    return "".join(
        "ˈ" + _STRESSED[phone] if at == stressed else _UNSTRESSED[phone]
        for at, phone in enumerate(phones)
    )


def likely_stress(word: str, phones: Pronunciation) -> int | None:
    """A guess, as the dictionary marks no stress: the first vowel that is seldom reduced."""
    vowels = [at for at, phone in enumerate(phones) if is_vowel(phone)]
    if not vowels or _WEAK.fullmatch(word):
        return None
    full = [at for at in vowels if phones[at] not in ("ah", "ih", "er")]
    if phones[-1] in ("iy", "ow"):
        full.pop()
    return (full or vowels)[0]


def carrier(phone: str) -> str:
    """A phone in the phonetician's usual frame: a vowel in /h_d/, a consonant between two /ɑ/."""
    if is_vowel(phone):
        return spell(("hh", phone, "d"), 1)
    if phone == "ng":
        return spell(("aa", phone), 0)
    return "ɑː" + spell((phone, "aa"), 1)


class Voice:
    def __init__(self, name: str) -> None:
        import onnxruntime  # Not at the top, where it would slow the server's start.

        stem = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
        config = json.loads(hub.fetch(_REPOSITORY, f"{stem}.json").read_text(encoding="utf-8"))
        self.rate: int = config["audio"]["sample_rate"]
        self._ids: dict[str, list[int]] = config["phoneme_id_map"]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            hub.fetch(_REPOSITORY, stem).read_bytes() + _FRAMES_OUTPUT,
            options,
            providers=["CPUExecutionProvider"],
        )

    def say(self, words: Sequence[str], slowness: float = 1.0) -> Samples:
        return self.say_timed(words, slowness)[0]

    def say_timed(
        self, words: Sequence[str], slowness: float = 1.0
    ) -> tuple[Samples, NDArray[np.float64]]:
        """The samples, and each word's start and end in seconds, of shape (words, 2)."""
        symbols = "^_" + "".join(f"{symbol}_" for symbol in " ".join(words) + ".") + "$"
        ids = np.array([[number for symbol in symbols for number in self._ids[symbol]]])
        # No noise in the sound or the timing, so that the same words give the same samples.
        scales = np.array([0, slowness, 0], np.float32)
        inputs = {"input": ids, "input_lengths": np.array([ids.shape[1]]), "scales": scales}
        samples, frames = self._session.run(None, inputs)
        starts = np.cumsum([0, *frames.ravel()], dtype=np.float64) * _SAMPLES_A_FRAME / self.rate
        # Every symbol is followed by a filler, and every word by a space or the full stop.
        # A word's first sound begins in the space before it.
        edges = starts[np.cumsum([0, *(2 * len(word) + 2 for word in words)])]
        return np.asarray(samples.ravel(), np.float32), np.column_stack([edges[:-1], edges[1:]])


@cache
def voice(name: str) -> Voice:
    return Voice(name)
