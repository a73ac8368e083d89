from datetime import datetime
from functools import partial

from fastapi import APIRouter, Response
from sqlalchemy import select

from app.archives import zip_of
from app.database import Json, get
from app.jobs.api import JobRecord
from app.runs import exports, service
from app.runs.requests import RunReport, RunRequest
from app.runs.tables import Run
from app.web.pages import Db, download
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
    archive = zip_of(partial(exports.write_textgrids, db, get(db, Run, run_id)))
    return download(archive, f"run-{run_id}-textgrids.zip")


@router.get("/{run_id}/clusters/{number}")
def get_cluster(db: Db, run_id: int, number: int) -> Finding:
    return service.finding(get(db, Run, run_id), number)
