"""The job that makes a run."""

import io
from dataclasses import asdict

import numpy as np
from sqlalchemy.orm import Session

from app import store
from app.corpora.service import AlignedUtterance, aligned_utterances, formants_of, speakers_of
from app.database import reading
from app.jobs.work import Publish
from app.models import catalogue
from app.models.posteriorgrams import posteriorgrams
from app.provenance import versions
from app.runs import service
from app.runs.requests import RunRequest
from app.runs.tables import Cluster, Run
from phonoscope.discovery.pipeline import discover
from phonoscope.discovery.reference import read_reference
from phonoscope.discovery.units import LearnerUnits, gather
from phonoscope.errors import PhonoscopeError
from phonoscope.exploring.token_table import tabulate
from phonoscope.progress import Progress
from phonoscope.shipped import REFERENCE


def run_discovery(request: RunRequest, progress: Progress) -> Publish:
    with reading() as db:
        corpus, native, model = service.inputs_of(db, request)
        utterances = aligned_utterances(db, corpus.id)
        native_utterances = aligned_utterances(db, native.id) if native else []
        hertz = formants_of(db, corpus.id)
        metadata = {speaker.name: speaker.attributes for speaker in speakers_of(db, corpus.id)}
    for source, speech in ((corpus, utterances), (native, native_utterances)):
        if source and not speech:
            raise PhonoscopeError(f"{source.name} has no aligned utterance to cluster")

    def units_of(speech: list[AlignedUtterance]) -> LearnerUnits:
        return gather(
            posteriorgrams(speech, model, progress),
            model.phone_set,
            model.frame_step,
            request.unit,
            request.n_best,
        )

    natives = (
        units_of(native_utterances)
        if native
        else read_reference(REFERENCE, request.unit, request.n_best)
    )
    result = discover(
        units_of(utterances), natives, model.phone_set, request.parameters, metadata, progress
    )
    progress("Drawing the map", 0, 0)
    ids = np.concatenate([each.token_ids for each in utterances])
    durations = np.array([t.end - t.start for u in utterances for t in u.alignment], np.float32)
    table = io.BytesIO()
    tabulate(
        result.tokens, natives, ids, result.token_clusters, result.token_distances, durations, hertz
    ).save(table)
    tokens_key = store.put_bytes("runs", table.getvalue())
    provenance = {
        "model": model.fingerprint,
        "reference": None if native else store.digest(REFERENCE),
        "versions": versions(),
    }

    def publish(db: Session) -> int:
        run = Run(
            corpus_id=corpus.id,
            native_id=native.id if native else None,
            posteriorgram_set_id=catalogue.record_set(db, corpus.id, model).id,
            model=model.name,
            parameters=request.parameters.model_dump(),
            provenance=provenance,
            dbi=result.dbi,
            tokens_key=tokens_key,
            substitutions=[asdict(each) for each in result.substitutions],
            clusters=[
                Cluster(number=each.id, candidate=each.candidate, record=asdict(each))
                for each in result.findings
            ],
        )
        db.add(run)
        db.flush()
        return run.id

    return publish
