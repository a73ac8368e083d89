"""Rebuild the assessor's weights.

python -m phonoscope.assessor.training DATA

DATA holds `librispeech` and `speechocean762`, both CC BY 4.0. Of the experts' scores, only those
of the training learners are used.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch
from joblib import cpu_count

from phonoscope import audio, shipped
from phonoscope.acoustics.aligner import Aligner
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.alignment import Alignment
from phonoscope.assessor import spectra
from phonoscope.assessor.model import AssessorModel
from phonoscope.assessor.training.batches import Example
from phonoscope.assessor.training.fit import fit
from phonoscope.corpus.listing import Utterance
from phonoscope.language.lexicon import read_pronunciations
from phonoscope.training.bootstrap import first_alignment
from phonoscope.training.marks import Marks, read_marks
from phonoscope.training.split import read_split

SEED = 0


def examples_in(data: Path) -> list[Example]:
    parts, ocean = read_split(data), data / "speechocean762"
    natives, learners = parts["native_training"], parts["learner_training"]
    by_name = read_marks(ocean)
    utterances = natives + learners
    marks = [*[None] * len(natives), *(by_name[each.name] for each in learners)]
    # The experts scored these phones, so they are what the learners' marks refer to.
    given = read_pronunciations(ocean / "resource" / "text-phone")
    words = map(Aligner(AssessorModel, given=given).words, utterances)
    with ProcessPoolExecutor(cpu_count()) as pool:
        alignments = list(pool.map(first_alignment, utterances, words, chunksize=10))
    return [
        _example(utterance, alignment, own)
        for utterance, alignment, own in zip(utterances, alignments, marks, strict=True)
        if alignment
    ]


def _example(utterance: Utterance, alignment: Alignment, marks: Marks | None) -> Example:
    wave = spectra.levelled(torch.from_numpy(audio.read(utterance.recording, SAMPLE_RATE))).half()
    if marks is None:  # Natives count as right.
        words = alignment[-1].word_index + 1
        return Example(wave, alignment, True, [2.0] * len(alignment), [0.0] * words, [1.0] * words)
    scores = [marks.phones[token.word_index, token.phone_index] for token in alignment]
    return Example(wave, alignment, False, scores, marks.wrong_words, marks.word_accuracy)


def log(stage: str, done: int, total: int) -> None:
    if done % 50 == 0:
        print(f"{stage}: step {done} of {total}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=shipped.ASSESSOR)
    arguments = parser.parse_args()
    arguments.out.write_bytes(fit(examples_in(arguments.data), SEED, log).learnt_bytes())
