"""Synthetic corpora for Lee et al.'s experiments, in which a mispronounced word is another word."""

from functools import cache

import numpy as np
import soundfile

from app import scripting
from phonoscope.alignment import Token
from phonoscope.comparison.teachers import synthesise
from phonoscope.language.lexicon import Lexicon
from phonoscope.tiers import write_textgrid

# What is meant, and what a learner may say for its second word. No native reads the last.
TEXTS = {"she took seven ships": "moaned", "my room was cold": "fist", "big dogs run": "eel"}
SPEAKERS = {"natives": "ab", "training": "cdef", "test": "gh"}
TINY = {
    "layers": 2, "units": 32, "baseline_units": 32, "mixtures": 8, "pretraining_epochs": 1,
    "epochs": 20, "max_batches": 60, "shares": "0, 50",
}  # fmt: skip


@cache
def reading(text):
    return synthesise(text.split(), "john")


def import_students(folder, **options):
    """Import the three corpora, and give the file of labels."""
    rows, lexicon = ["utterance,word_index,mispronounced"], Lexicon()
    for corpus, speakers in SPEAKERS.items():
        texts = list(TEXTS)[: 2 if corpus == "natives" else 3]
        for speaker in speakers:
            (folder / corpus / speaker).mkdir(parents=True)
            for number, text in enumerate(texts):
                words, stem = text.split(), folder / corpus / speaker / f"{speaker}{number}"
                is_wrong = corpus != "natives" and (ord(speaker) + number) % 2 == 0
                said = reading(text.replace(words[1], TEXTS[text]) if is_wrong else text)
                noise = np.random.default_rng(ord(speaker)).normal(0, 1e-3, len(said.samples))
                soundfile.write(stem.with_suffix(".wav"), said.samples + noise, 16_000)
                tokens = []
                for at, (start, end, _) in enumerate(said.words):
                    phones = lexicon.pronunciations(words[at])[0]
                    edges = np.linspace(start, end, len(phones) + 1).tolist()
                    tokens += [
                        Token(at, words[at], place, phone, *edges[place : place + 2])
                        for place, phone in enumerate(phones)
                    ]
                    if corpus != "natives":
                        rows.append(f"{stem.name},{at},{is_wrong and at == 1}")
                write_textgrid(stem.parent, stem.name, (0, len(noise) / 16_000), tokens)
        scripting.import_corpus(folder / corpus, corpus, native=corpus == "natives", **options)
    (folder / "labels.csv").write_text("\n".join([*rows, "elsewhere,0,true", "g0,9,true"]))
    return folder / "labels.csv"
