"""Uploads that wait to be imported, while their owner chooses tiers."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from app import uploads
from app.corpora.requests import ImportRequest, PreviewRequest
from app.corpora.tables import Preview
from app.database import get, writing
from app.jobs import broker
from app.jobs import service as jobs
from app.jobs.tables import Job
from phonoscope.corpus.roles import parse_choice


def waiting(db: Session) -> Sequence[Preview]:
    return db.scalars(select(Preview).order_by(Preview.id)).all()


def start(request: ImportRequest) -> Job:
    with writing() as db:
        preview = Preview(request=request.model_dump(mode="json"))
        db.add(preview)
    return look_again(preview.id, {})


def look_again(preview_id: int, tiers: Mapping[str, str]) -> Job:
    with writing() as db:
        preview = get(db, Preview, preview_id)
        request = _with_choices(preview, tiers)
        preview.request, preview.findings = request.model_dump(mode="json"), None
    job = jobs.submit("preview", f"Preview {request.name}", PreviewRequest(preview_id=preview_id))
    with writing() as db:
        get(db, Preview, preview_id).job_id = job.id
    return job


def import_it(preview_id: int, tiers: Mapping[str, str]) -> Job:
    """From here the upload belongs to the job."""
    with writing() as db:
        preview = get(db, Preview, preview_id)
        request = _with_choices(preview, tiers)
        job = Job(
            kind="import", title=f"Import {request.name}", request=request.model_dump(mode="json")
        )
        db.add(job)
        db.delete(preview)
    broker.ring(job.kind, job.id)
    return job


def discard(preview_id: int) -> None:
    with writing() as db:
        preview = get(db, Preview, preview_id)
        db.delete(preview)
    uploads.remove(preview.request["upload"])


def _with_choices(preview: Preview, tiers: Mapping[str, str]) -> ImportRequest:
    for choice in tiers.values():
        parse_choice(choice)
    return ImportRequest(**preview.request | {"tiers": {**preview.request["tiers"], **tiers}})
