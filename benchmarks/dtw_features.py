"""Lee et al.'s word features for speechocean762's tuning learners and `test/`.

Each utterance is compared with a synthetic teacher of its speaker's gender. No label is read.
"""

from pathlib import Path
from typing import Literal

import numpy as np

from app.database import reading
from app.detectors import frames
from app.experiments.teachers import dictionary_entries, synthetic_teacher
from app.models import catalogue
from benchmarks.comparison import natives
from benchmarks.workspace import SPLIT, Workspace, phonoscope
from phonoscope import audio
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.comparison.comparing import compare
from phonoscope.comparison.dtw import Floats
from phonoscope.comparison.features import word_features
from phonoscope.comparison.teachers import gender_of, voices_for
from phonoscope.corpus.listing import Utterance
from phonoscope.corpus.scan import scan
from phonoscope.language.lexicon import Lexicon
from phonoscope.parallel import in_threads
from phonoscope.progress import unreported

Kind = Literal["dbn", "mfcc"]
_SHORT_TRAINING = ("--set", "pretraining_epochs=1", "--set", "max_epochs=3")


def dtw_features(space: Workspace, kind: Kind = "dbn") -> dict[str, Floats]:
    """By utterance, (words of its transcript, FEATURES). They are kept in the data folder."""
    kept = space.home / f"dtw-features-{kind}.npz"
    if not kept.exists():
        described = _described(space.ocean, _native_dbn(space) if kind == "dbn" else frames.MFCC)
        partial = kept.with_suffix(".partial.npz")
        np.savez(partial, allow_pickle=False, **described)
        partial.replace(kept)
    return dict(np.load(kept))


def _native_dbn(space: Workspace) -> frames.Frames:
    """The paper's first scenario, so no learner has trained it."""
    if not (record := space.home / "benchmark-dbn.txt").exists():
        options = "--kind", "dbn", "--corpus", natives(space), *_SHORT_TRAINING
        trained = phonoscope("train", "dbn", *options)
        record.write_text(trained.output)
    with reading() as db:
        return frames.of_model(catalogue.named(db, "dbn"))


def _described(ocean: Path, heard: frames.Frames) -> dict[str, Floats]:
    train, test, lexicon = scan(ocean / "train"), scan(ocean / "test"), Lexicon()
    speakers = train.speaker_metadata | test.speaker_metadata
    tuning = [each for each in train.utterances if each.speaker in SPLIT["learner_tuning"]]

    def describe(utterance: Utterance) -> tuple[str, Floats]:
        voice = voices_for(gender_of(speakers[utterance.speaker]))[0]
        entries = dictionary_entries(utterance.transcript.split())
        teacher = synthetic_teacher(voice, entries, lexicon)
        pair = heard.of(teacher.samples), heard.of(audio.read(utterance.recording, SAMPLE_RATE))
        comparison = compare(*pair, teacher.words, heard.metric, heard.step)
        return utterance.name, word_features(comparison)

    return dict(in_threads(describe, tuning + test.utterances, "Comparing", unreported))


if __name__ == "__main__":
    workspace = Workspace(__doc__)
    for name in ("mfcc", "dbn"):
        print(name, sum(map(len, dtw_features(workspace, name).values())), "words", flush=True)
