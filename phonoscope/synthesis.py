"""Synthetic speech from phones, with Piper's voices. Label it so wherever it is shown."""

import json
from collections.abc import Sequence
from functools import cache

import numpy as np
import onnxruntime

from phonoscope import hub
from phonoscope.audio import Samples
from phonoscope.phones import ARPABET, Pronunciation

VOICES = ("ljspeech", "john")
_REPOSITORY = "rhasspy/piper-voices"
# The voices learnt eSpeak's spelling of IPA.
_STRESSED = ARPABET.ipa | {"aa": "ɑː", "ao": "ɔː", "er": "ɜː", "iy": "iː", "uw": "uː"}
_UNSTRESSED = ARPABET.ipa | {"ah": "ə", "er": "ɚ"}


def is_vowel(phone: str) -> bool:
    return phone[0] in "aeiou"


def spell(phones: Pronunciation, stressed: int | None) -> str:
    """A word in the voices' IPA, with the stress on the phone at index `stressed`."""
    return "".join(
        "ˈ" + _STRESSED[phone] if at == stressed else _UNSTRESSED[phone]
        for at, phone in enumerate(phones)
    )


def carrier(phone: str) -> str:
    """A phone in the phonetician's usual frame: a vowel in /h_d/, a consonant between two /ɑ/."""
    if is_vowel(phone):
        return spell(("hh", phone, "d"), 1)
    if phone == "ng":
        return spell(("aa", phone), 0)
    return "ɑː" + spell((phone, "aa"), 1)


class Voice:
    def __init__(self, name: str) -> None:
        stem = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
        config = json.loads(hub.fetch(_REPOSITORY, f"{stem}.json").read_text(encoding="utf-8"))
        self.rate: int = config["audio"]["sample_rate"]
        self._ids: dict[str, list[int]] = config["phoneme_id_map"]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            hub.fetch(_REPOSITORY, stem), options, providers=["CPUExecutionProvider"]
        )

    def say(self, words: Sequence[str], slowness: float = 1.0) -> Samples:
        symbols = "^_" + "".join(f"{symbol}_" for symbol in " ".join(words) + ".") + "$"
        ids = np.array([[number for symbol in symbols for number in self._ids[symbol]]])
        # No noise in the sound or the timing, so that the same words give the same samples.
        scales = np.array([0, slowness, 0], np.float32)
        inputs = {"input": ids, "input_lengths": np.array([ids.shape[1]]), "scales": scales}
        return np.asarray(self._session.run(None, inputs)[0].ravel(), np.float32)


@cache
def voice(name: str) -> Voice:
    return Voice(name)
