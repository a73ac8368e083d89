from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from sqlalchemy import select

from app.corpora import service
from app.corpora.requests import ImportReport, ImportRequest
from app.corpora.tables import Corpus, Speaker, Token, Utterance
from app.database import Json, get, reading
from app.jobs import service as jobs
from app.jobs.api import JobRecord
from app.jobs.tables import Job
from app.web.forms import Upload, Uploaded, upload_schema
from app.web.pages import Db, wav
from app.web.rest import Page, Paging, Record, paged
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import BUILT_IN

router = APIRouter(tags=["corpora"])

_FILES = {
    "files": "A zip, or several files whose names may hold folders",
    "lexicon": "Pronunciations that override the dictionary",
    "pronunciations": "Phones for each word of each utterance",
    "phones": "A phone list of your own",
}
Seconds = Annotated[float, Query(ge=0, le=1e6)]


class CorpusRecord(Record):
    id: int
    name: str
    native: bool
    synthetic: bool
    report: ImportReport
    provenance: Json
    created_at: datetime


class SpeakerRecord(Record):
    name: str
    attributes: Json


def phone_set_of(upload: Upload) -> str:
    """An uploaded list, or a built-in name; never a path on the server."""
    name = upload.text("phone_set", "arpabet")
    if name not in BUILT_IN:
        raise PhonoscopeError(f"phone_set must be one of {', '.join(BUILT_IN)}")
    return str(upload.file("phones") or name)


def submit_upload(upload: Upload) -> Job:
    request = ImportRequest(
        path=upload.content(),
        name=upload.text("name"),
        native=upload.flag("native"),
        synthetic=upload.flag("synthetic"),
        lexicon=upload.file("lexicon"),
        pronunciations=upload.file("pronunciations"),
        phone_set=phone_set_of(upload),
        upload=upload.name,
    )
    with reading() as db:
        service.require_unused(db, request.name)
    return jobs.submit("import", f"Import {request.name}", request)


@router.get("/corpora")
def list_corpora(db: Db, paging: Paging) -> Page[CorpusRecord]:
    return paged(db, select(Corpus).order_by(Corpus.id), paging, CorpusRecord.model_validate)


@router.post(
    "/corpora",
    status_code=202,
    openapi_extra=upload_schema(_FILES, "name", "native", "synthetic", "phone_set"),
)
def post_corpus(upload: Uploaded) -> JobRecord:
    return JobRecord.model_validate(submit_upload(upload))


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
