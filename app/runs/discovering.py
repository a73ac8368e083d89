"""The job that makes a run."""

from dataclasses import asdict

from sqlalchemy import insert
from sqlalchemy.orm import Session

from app import store
from app.corpora.service import AlignedUtterance, aligned_utterances, speakers_of
from app.database import reading
from app.jobs.work import Publish
from app.models import catalogue
from app.models.posteriorgrams import posteriorgrams
from app.provenance import versions
from app.runs import service
from app.runs.requests import RunRequest
from app.runs.tables import Cluster, Membership, Run
from phonoscope.discovery.pipeline import discover
from phonoscope.discovery.reference import read_reference
from phonoscope.discovery.units import LearnerUnits, gather
from phonoscope.progress import Progress
from phonoscope.shipped import REFERENCE


def run_discovery(request: RunRequest, progress: Progress) -> Publish:
    with reading() as db:
        corpus, native, model = service.inputs_of(db, request)
        utterances = aligned_utterances(db, corpus.id)
        native_utterances = aligned_utterances(db, native.id) if native else []
        metadata = {speaker.name: speaker.attributes for speaker in speakers_of(db, corpus.id)}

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
    token_ids = [token_id for each in utterances for token_id in each.token_ids]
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
            substitutions=[asdict(each) for each in result.substitutions],
            clusters=[
                Cluster(number=each.id, candidate=each.candidate, record=asdict(each))
                for each in result.findings
            ],
        )
        db.add(run)
        db.flush()
        placed = zip(
            token_ids, result.token_clusters.tolist(), result.token_distances.tolist(), strict=True
        )
        rows = [
            {"run_id": run.id, "token_id": token, "cluster": cluster, "distance": distance}
            for token, cluster, distance in placed
        ]
        db.connection().execute(insert(Membership), rows)
        return run.id

    return publish
