from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, TypeAdapter
from sqlalchemy import select

from app.corpora import previews, service
from app.corpora.requests import Findings, ImportReport, ImportRequest
from app.corpora.tables import Corpus, Preview, Speaker, Token, Utterance
from app.database import Json, get
from app.jobs import service as jobs
from app.jobs.api import JobRecord
from app.web.forms import Upload, Uploaded, upload_schema
from app.web.pages import Db, wav
from app.web.rest import Page, Paging, Record, paged
from phonoscope.corpus.roles import parse_choice
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import BUILT_IN

router = APIRouter(tags=["corpora"])

_FILES = {
    "files": "A zip, or several files whose names may hold folders",
    "lexicon": "Pronunciations that override the dictionary",
    "pronunciations": "Phones for each word of each utterance",
    "phones": "A phone list of your own",
}
_UPLOAD = upload_schema(_FILES, "name", "native", "synthetic", "phone_set", "tiers")
Seconds = Annotated[float, Query(ge=0, le=1e6)]


class CorpusRecord(Record):
    id: int
    name: str
    native: bool
    synthetic: bool
    report: ImportReport
    provenance: Json
    created_at: datetime


class PreviewRecord(Record):
    id: int
    name: str
    tiers: dict[str, str]
    findings: Findings | None
    job_id: int | None


class TierChoices(BaseModel):
    tiers: dict[str, str] = {}  # by a tier's name: ROLE or ROLE:SPEAKER


def _preview_record(preview: Preview) -> PreviewRecord:
    chosen = {key: preview.request[key] for key in ("name", "tiers")}
    return PreviewRecord.model_validate(
        {"id": preview.id, "findings": preview.findings, "job_id": preview.job_id} | chosen
    )


class SpeakerRecord(Record):
    id: int
    name: str
    attributes: Json


def phone_set_of(upload: Upload) -> str:
    """An uploaded list, or a built-in name; never a path on the server."""
    name = upload.text("phone_set", "arpabet")
    if name not in BUILT_IN:
        raise PhonoscopeError(f"phone_set must be one of {', '.join(BUILT_IN)}")
    return str(upload.file("phones") or name)


def request_of(upload: Upload) -> ImportRequest:
    tiers = TypeAdapter(dict[str, str]).validate_json(upload.text("tiers", "{}"))
    for choice in tiers.values():
        parse_choice(choice)
    return ImportRequest(
        path=upload.content(),
        name=upload.text("name"),
        native=upload.flag("native"),
        synthetic=upload.flag("synthetic"),
        lexicon=upload.file("lexicon"),
        pronunciations=upload.file("pronunciations"),
        phone_set=phone_set_of(upload),
        tiers=tiers,
        upload=upload.name,
    )


@router.get("/corpora")
def list_corpora(db: Db, paging: Paging) -> Page[CorpusRecord]:
    return paged(db, select(Corpus).order_by(Corpus.id), paging, CorpusRecord.model_validate)


@router.post("/corpora", status_code=202, openapi_extra=_UPLOAD)
def post_corpus(upload: Uploaded) -> JobRecord:
    """Under a name that is in use, what is new is added. `tiers` is a JSON object."""
    request = request_of(upload)
    return JobRecord.model_validate(jobs.submit("import", f"Import {request.name}", request))


@router.post("/previews", status_code=202, openapi_extra=_UPLOAD)
def post_upload_preview(upload: Uploaded) -> JobRecord:
    """Upload as to `/corpora`, but only look. The job's result is the preview."""
    return JobRecord.model_validate(previews.start(request_of(upload)))


@router.get("/previews")
def list_previews(db: Db, paging: Paging) -> Page[PreviewRecord]:
    return paged(db, select(Preview).order_by(Preview.id), paging, _preview_record)


@router.get("/previews/{preview_id}")
def get_preview(db: Db, preview_id: int) -> PreviewRecord:
    return _preview_record(get(db, Preview, preview_id))


@router.post("/previews/{preview_id}/again", status_code=202)
def post_preview_again(preview_id: int, choices: TierChoices) -> JobRecord:
    return JobRecord.model_validate(previews.look_again(preview_id, choices.tiers))


@router.post("/previews/{preview_id}/import", status_code=202)
def post_preview_import(preview_id: int, choices: TierChoices | None = None) -> JobRecord:
    return JobRecord.model_validate(
        previews.import_it(preview_id, choices.tiers if choices else {})
    )


@router.delete("/previews/{preview_id}", status_code=204)
def delete_preview(preview_id: int) -> None:
    previews.discard(preview_id)


@router.get("/corpora/{corpus_id}")
def get_corpus(db: Db, corpus_id: int) -> CorpusRecord:
    return CorpusRecord.model_validate(get(db, Corpus, corpus_id))


@router.get("/corpora/{corpus_id}/speakers")
def list_speakers(db: Db, corpus_id: int, paging: Paging) -> Page[SpeakerRecord]:
    query = (
        select(Speaker)
        .where(Speaker.corpus_id == get(db, Corpus, corpus_id).id)
        .order_by(Speaker.name)
    )
    return paged(db, query, paging, SpeakerRecord.model_validate)


@router.get("/tokens/{token_id}/{context}.wav", response_class=Response)
def token_audio(db: Db, token_id: int, context: Literal["phone", "word"]) -> Response:
    return wav(service.clip_of(db, get(db, Token, token_id), context))


@router.get("/utterances/{utterance_id}.wav", response_class=Response)
def utterance_audio(db: Db, utterance_id: int, start: Seconds = 0, end: Seconds = 1e6) -> Response:
    """Times count from the start of the utterance."""
    return wav(service.stretch_of(get(db, Utterance, utterance_id), start, end))
