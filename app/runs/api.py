import io
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path

from fastapi import APIRouter, Response
from pydantic import BaseModel
from sqlalchemy import select

from app.corpora.tables import Token
from app.database import Json, get
from app.jobs.api import JobRecord
from app.runs import exports, service
from app.runs.requests import RunReport, RunRequest
from app.runs.tables import Run
from app.web.pages import Db, download, render
from app.web.rest import Page, Paging, Record, paged
from phonoscope.discovery.findings import Finding

router = APIRouter(prefix="/runs", tags=["runs"])


class RunRecord(Record):
    id: int
    corpus_id: int
    native_id: int | None
    model: str
    synthetic: bool
    parameters: Json
    dbi: float
    created_at: datetime


class TokenRecord(BaseModel):
    id: int
    utterance: str
    speaker: str
    word_index: int
    word: str
    phone_index: int
    phone: str
    start: float
    end: float


def _token_record(token: Token) -> TokenRecord:
    utterance = token.utterance
    return TokenRecord(
        **{
            name: getattr(token, name)
            for name in ("id", "word_index", "word", "phone_index", "phone")
        },
        utterance=utterance.name,
        speaker=utterance.speaker.name,
        start=round(utterance.start + token.start, 6),
        end=round(utterance.start + token.end, 6),
    )


@router.get("")
def list_runs(db: Db, paging: Paging) -> Page[RunRecord]:
    return paged(db, select(Run).order_by(Run.id), paging, RunRecord.model_validate)


@router.post("", status_code=202)
def post_run(body: RunRequest) -> JobRecord:
    return JobRecord.model_validate(service.submit(body))


@router.get("/{run_id}")
def get_run(db: Db, run_id: int) -> RunReport:
    return service.report(get(db, Run, run_id))


@router.get("/{run_id}/tokens.tsv", response_class=Response)
def run_tokens(db: Db, run_id: int) -> Response:
    return download(exports.tokens_tsv(db, get(db, Run, run_id)), f"run-{run_id}-tokens.tsv")


@router.get("/{run_id}/textgrids.zip", response_class=Response)
def run_textgrids(db: Db, run_id: int) -> Response:
    buffer = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for path in exports.write_textgrids(db, get(db, Run, run_id), Path(folder)):
            archive.write(path, path.name)
    return download(buffer.getvalue(), f"run-{run_id}-textgrids.zip")


@router.get("/{run_id}/clusters/{number}")
def get_cluster(db: Db, run_id: int, number: int) -> Finding:
    return service.finding(db, get(db, Run, run_id).id, number)


@router.get("/{run_id}/clusters/{number}/tokens")
def list_tokens(db: Db, run_id: int, number: int, paging: Paging) -> Page[TokenRecord]:
    return paged(
        db, service.members(run_id, get_cluster(db, run_id, number).id), paging, _token_record
    )


@router.get("/{run_id}/clusters/{number}/centroid.svg", response_class=Response)
def centroid_figure(db: Db, run_id: int, number: int) -> Response:
    figure = render(
        "figures/centroid.svg",
        run=get(db, Run, run_id),
        finding=service.finding(db, run_id, number),
    )
    return download(figure, f"run-{run_id}-cluster-{number}.svg")
