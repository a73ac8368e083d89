"""The first alignments, from pocketsphinx, on which our own aligner is trained."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from pocketsphinx import Decoder

from phonoscope import audio
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.acoustics.viterbi import Word
from phonoscope.alignment import Token
from phonoscope.corpus.listing import Utterance
from phonoscope.language.transcript import spoken_words
from phonoscope.phones import Pronunciation

_STEP = 0.01
# Frame t is a 25.6 ms window that starts at t x 10 ms, so its own 10 ms lie this much later.
_WINDOW_LAG = 0.008


@cache
def _decoder() -> Decoder:
    # At its default beams it loses over a quarter of learners' utterances.
    return Decoder(
        lm=None, bestpath=False, beam=1e-100, wbeam=1e-80, pbeam=1e-100, loglevel="FATAL"
    )


@cache
def _entry(variants: tuple[Pronunciation, ...]) -> str:
    """The name of a new dictionary entry with just these pronunciations."""
    name = "=" + "/".join(map("_".join, variants))
    for number, phones in enumerate(variants, start=1):
        alternative = f"({number})" if number > 1 else ""
        _decoder().add_word(name + alternative, " ".join(phones).upper(), update=False)
    return name


def first_alignment(utterance: Utterance, given: Sequence[Word] = ()) -> Sequence[Token] | None:
    """None if a word is neither `given` nor in the dictionary, or no path is found."""
    decoder = _decoder()
    words = spoken_words(utterance.transcript)
    entries = [_entry(tuple(variants)) for _, variants in given] or words
    if any(decoder.lookup_word(entry) is None for entry in entries):
        return None
    samples = audio.read(utterance.recording, SAMPLE_RATE)
    pcm = (np.clip(samples, -1, 1) * 32767).astype(np.int16).tobytes()

    def decode() -> None:
        decoder.reinit_feat()  # Or the last utterance's noise estimate would carry over.
        decoder.start_utt()
        decoder.process_raw(pcm, full_utt=True)
        decoder.end_utt()

    try:
        decoder.set_align_text(" ".join(entries))
        decode()
        decoder.set_alignment()
        decode()
    except RuntimeError:
        return None
    spoken = [
        [(phone.name.lower(), phone.start, phone.start + phone.duration) for phone in word]
        for word in decoder.get_alignment()
        if word.name[0] not in "<[("
    ]
    if len(spoken) != len(words):
        return None
    return [
        Token(
            word_index, word, index, phone, first * _STEP + _WINDOW_LAG, stop * _STEP + _WINDOW_LAG
        )
        for word_index, (word, phones) in enumerate(zip(words, spoken, strict=True))
        for index, (phone, first, stop) in enumerate(phones)
    ]
