"""Training one of the papers' models on imported corpora."""

from contextlib import suppress
from dataclasses import asdict

from sqlalchemy import event
from sqlalchemy.orm import Session

from app import store
from app.corpora.service import AlignedUtterance, aligned_utterances, samples_of
from app.corpora.tables import Corpus
from app.database import reading
from app.jobs.work import Publish
from app.models import catalogue, service
from app.models.loading import default_model
from app.models.posteriorgrams import require_phones
from app.models.requests import TrainRequest
from app.models.tables import Model
from app.provenance import versions
from phonoscope.acoustics.aligner import force
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.errors import PhonoscopeError
from phonoscope.language.lexicon import Lexicon
from phonoscope.language.transcript import spoken_words
from phonoscope.parallel import in_threads
from phonoscope.phones import BUILT_IN
from phonoscope.progress import Progress
from phonoscope.trainable.mfcc import mfcc
from phonoscope.trainable.recipe import MFCC_STEP


def train(request: TrainRequest, progress: Progress) -> Publish:
    with reading() as db:
        corpora = service.training_corpora(db, request)
        utterances = [
            (corpus, each) for corpus in corpora for each in aligned_utterances(db, corpus.id)
        ]
    from safetensors.torch import save

    from phonoscope.trainable import training

    phone_set, recipe, lexicon = service.trainable_phones(corpora[0]), request.recipe, Lexicon()
    require_phones([each for _, each in utterances], phone_set)
    # A corpus's own labels say what was said. What was meant comes from the English dictionary.
    has_dictionary = recipe.kind == "apm" and phone_set.name in BUILT_IN
    aligner = (
        default_model()
        if has_dictionary and any(each.utterance.own_labels for _, each in utterances)
        else None
    )

    def prepare(item: tuple[Corpus, AlignedUtterance]) -> training.Lesson:
        corpus, each = item
        utterance, canonical = each.utterance, each.alignment
        samples, _ = samples_of(utterance, SAMPLE_RATE)
        if aligner and utterance.own_labels:
            # Where the text will not align, the labels stand in; corruption still guards them.
            with suppress(PhonoscopeError):
                words = [
                    (word, lexicon.pronunciations(word))
                    for word in spoken_words(utterance.transcript)
                ]
                canonical = force(aligner.hear(samples), words, utterance.end - utterance.start)
        return training.Lesson(
            corpus.name,
            corpus.native,
            utterance.speaker.name,
            mfcc(samples),
            each.alignment,
            canonical,
            utterance.own_labels,
        )

    lessons = list(in_threads(prepare, utterances, "Computing MFCCs", progress))
    # A corpus that has grown holds out other speakers, on whom an earlier attempt may have trained.
    checkpoint = store.checkpoint_of(
        request.model_dump(), [each.utterance.id for _, each in utterances]
    )
    network, card = training.train(lessons, recipe, phone_set, checkpoint, progress)
    weights = store.put_bytes(
        "models", save({name: value.cpu().clone() for name, value in network.state_dict().items()})
    )

    def publish(db: Session) -> int:
        catalogue.require_unused(db, request.name)
        model = Model(
            name=request.name,
            kind=recipe.kind,
            fingerprint=weights,
            frame_step=MFCC_STEP,
            synthetic=any(corpus.synthetic for corpus in corpora),
            phone_set_record=asdict(phone_set),
            recipe=recipe.model_dump(),
            card=asdict(card),
            versions=versions(),
        )
        db.add(model)
        db.flush()
        event.listen(db, "after_commit", lambda _: checkpoint.unlink(missing_ok=True))
        return model.id

    return publish
