"""The job that places another corpus's tokens in the clusters of a phoneme set's run."""

import io

import numpy as np
from sqlalchemy.orm import Session

from app import store
from app.corpora.service import aligned_utterances
from app.database import reading
from app.jobs.work import Publish
from app.models.posteriorgrams import posteriorgrams
from app.phoneme_sets.labelling import LabelRequest, inputs_of
from app.phoneme_sets.tables import Labelling
from phonoscope.discovery.units import gather
from phonoscope.eps.placing import place_tokens
from phonoscope.progress import Progress


def label_corpus(request: LabelRequest, progress: Progress) -> Publish:
    with reading() as db:
        eps, corpus, model = inputs_of(db, request)
        utterances = aligned_utterances(db, corpus.id)
        findings, parameters = eps.run.findings, eps.run.parameters
    spoken = posteriorgrams(utterances, model, progress)
    units = gather(
        spoken, model.phone_set, model.frame_step, parameters["unit"], parameters["n_best"]
    )
    buffer = io.BytesIO()
    np.save(buffer, place_tokens(units, findings))
    key = store.put_bytes("labellings", buffer.getvalue())

    def publish(db: Session) -> int:
        db.merge(Labelling(set_id=eps.id, corpus_id=corpus.id, key=key))
        return eps.id

    return publish
