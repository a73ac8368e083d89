"""Pages for the experiments of Lee et al."""

from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from app.corpora.service import all_corpora
from app.experiments.api import get_experiment, submit_experiment
from app.experiments.report import report_of
from app.experiments.tables import Experiment
from app.web.forms import Uploaded
from app.web.pages import Db, page, redirect
from phonoscope.comparison.design import Design

router = APIRouter(prefix="/experiments")


@router.get("")
def experiments_page(request: Request, db: Db) -> Response:
    finished, corpora = (
        db.scalars(select(Experiment).order_by(Experiment.id.desc())),
        all_corpora(db),
    )
    return page(
        request,
        "experiments/list.html",
        reports=[report_of(each) for each in finished],
        learners=[corpus for corpus in corpora if not corpus.native],
        natives=[corpus for corpus in corpora if corpus.native],
        design=Design(),
    )


@router.post("")
def start_experiment(request: Request, upload: Uploaded) -> Response:
    return redirect(request, "job_page", job_id=submit_experiment(upload).id)


@router.get("/{experiment_id}")
def experiment_page(request: Request, db: Db, experiment_id: int) -> Response:
    return page(request, "experiments/experiment.html", report=get_experiment(db, experiment_id))
