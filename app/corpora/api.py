from datetime import datetime
from typing import Literal

from fastapi import APIRouter, Response
from sqlalchemy import select

from app.corpora import service
from app.corpora.requests import ImportReport, ImportRequest
from app.corpora.tables import Corpus, Speaker, Token
from app.database import Json, get, reading
from app.jobs import service as jobs
from app.jobs.api import JobRecord
from app.jobs.tables import Job
from app.web.forms import Upload, Uploaded, upload_schema
from app.web.pages import Db, wav
from app.web.rest import Page, Paging, Record, paged
from phonoscope.errors import PhonoscopeError
from phonoscope.listening import clips
from phonoscope.phones import BUILT_IN

router = APIRouter(tags=["corpora"])

_FILES = {
    "files": "A zip, or several files whose names may hold folders",
    "lexicon": "Pronunciations that override the dictionary",
    "pronunciations": "Phones for each word of each utterance",
    "phones": "A phone list of your own",
}
_PLAYER_LEAD_SECONDS = 0.1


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
def token_audio(db: Db, token_id: int, context: Literal["phone", "word", "utterance"]) -> Response:
    token = get(db, Token, token_id)
    samples, rate = service.samples_of(token.utterance)
    tokens = service.word_of(db, token) if context == "word" else [token]
    start, end = (
        (0, len(samples) / rate) if context == "utterance" else (tokens[0].start, tokens[-1].end)
    )
    return wav(
        clips.cut(samples, rate, start, end, clips.gain_for(samples, rate), _PLAYER_LEAD_SECONDS)
    )
