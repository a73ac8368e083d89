"""Pages for runs and their clusters."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from app.corpora.api import token_audio
from app.corpora.service import all_corpora
from app.database import get
from app.errors import NotFound
from app.models.catalogue import all_models
from app.runs import service
from app.runs.requests import RunRequest
from app.runs.tables import Run
from app.web.forms import Fields, values_for
from app.web.pages import Db, page, redirect
from phonoscope.discovery.parameters import Parameters

router = APIRouter(prefix="/runs")

_TOKENS_A_PAGE = 40


@router.get("")
def runs_page(request: Request, db: Db) -> Response:
    return page(request, "runs/list.html", runs=service.with_candidate_counts(db))


@router.get("/new")
def new_run_page(request: Request, db: Db, corpus: str = "") -> Response:
    return page(
        request,
        "runs/new.html",
        corpora=all_corpora(db),
        chosen=corpus,
        models=all_models(db),
        parameters=Parameters(),
    )


@router.post("")
def start_run(request: Request, form: Fields) -> Response:
    return redirect(
        request, "job_page", job_id=service.submit(RunRequest(**values_for(RunRequest, form))).id
    )


@router.get("/{run_id}")
def run_page(request: Request, db: Db, run_id: int) -> Response:
    run = get(db, Run, run_id)
    return page(request, "runs/run.html", run=run, findings=service.in_reading_order(run.findings))


@router.get("/{run_id}/clusters/{number}")
def cluster_page(
    request: Request,
    db: Db,
    run_id: int,
    number: int,
    start: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Response:
    run, finding = get(db, Run, run_id), service.finding(db, run_id, number)
    tokens = db.scalars(service.members(run_id, number).offset(start).limit(_TOKENS_A_PAGE)).all()
    return page(
        request,
        "runs/cluster.html",
        run=run,
        finding=finding,
        tokens=tokens,
        start=start,
        step=_TOKENS_A_PAGE,
    )


@router.get("/{run_id}/clusters/{number}/typical.wav")
def typical_audio(db: Db, run_id: int, number: int) -> Response:
    """The word that holds the token nearest to the centroid."""
    token = db.scalar(
        service.members(run_id, service.finding(db, get(db, Run, run_id).id, number).id).limit(1)
    )
    if token is None:
        raise NotFound(f"cluster {number} holds no token")
    return token_audio(db, token.id, "word")
