"""Pages for runs and their clusters."""

from fastapi import APIRouter, Request, Response

from app.corpora.service import all_corpora
from app.database import get
from app.models.catalogue import all_models
from app.runs import service
from app.runs.requests import RunRequest
from app.runs.tables import Run
from app.web.forms import Fields, values_for
from app.web.pages import Db, page, redirect
from phonoscope.discovery.parameters import Parameters

router = APIRouter(prefix="/runs")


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
