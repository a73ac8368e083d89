"""Lee et al.'s word features for the learners who trained nothing.

Each utterance is compared with a synthetic teacher of its speaker's gender. No label is read.
"""

from app.database import reading
from app.detectors import frames
from app.experiments.teachers import dictionary_entries, synthetic_teacher
from app.models import catalogue
from benchmarks.comparison import natives
from benchmarks.workspace import Workspace, phonoscope
from phonoscope import audio
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.comparison.comparing import compare
from phonoscope.comparison.dtw import Floats
from phonoscope.comparison.features import word_features
from phonoscope.comparison.teachers import gender_of, voices_for
from phonoscope.corpus.listing import Listing, Utterance
from phonoscope.language.lexicon import Lexicon
from phonoscope.parallel import in_threads
from phonoscope.progress import unreported

_SHORT_TRAINING = ("--set", "pretraining_epochs=1", "--set", "max_epochs=3")


def _native_dbn(space: Workspace) -> frames.Frames:
    """The paper's first scenario, so no learner has trained it."""
    if not (record := space.home / "benchmark-dbn.txt").exists():
        options = "--kind", "dbn", "--corpus", natives(space), *_SHORT_TRAINING
        trained = phonoscope("train", "dbn", *options)
        record.write_text(trained.output)
    with reading() as db:
        return frames.of_model(catalogue.named(db, "dbn"))


def dtw_features(space: Workspace, learners: Listing) -> dict[str, Floats]:
    """By utterance, (words of its transcript, FEATURES)."""
    heard, speakers, lexicon = _native_dbn(space), learners.speaker_metadata, Lexicon()

    def describe(utterance: Utterance) -> tuple[str, Floats]:
        voice = voices_for(gender_of(speakers[utterance.speaker]))[0]
        entries = dictionary_entries(utterance.transcript.split())
        teacher = synthetic_teacher(voice, entries, lexicon)
        pair = heard.of(teacher.samples), heard.of(audio.read(utterance.recording, SAMPLE_RATE))
        comparison = compare(*pair, teacher.words, heard.metric, heard.step)
        return utterance.name, word_features(comparison)

    return dict(in_threads(describe, learners.utterances, "Comparing", unreported))
