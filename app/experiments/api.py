from fastapi import APIRouter, Response
from sqlalchemy import select

from app.database import get
from app.experiments import service
from app.experiments.report import ExperimentReport, report_of, table2_csv
from app.experiments.requests import ExperimentRequest, design_of
from app.experiments.tables import Experiment
from app.jobs.api import JobRecord
from app.jobs.tables import Job
from app.web.forms import Upload, Uploaded, upload_schema, values_for
from app.web.pages import Db, download, render
from app.web.rest import Page, Paging, paged
from phonoscope.comparison.design import Design

router = APIRouter(prefix="/experiments", tags=["experiments"])

_FILES = {"files": "Labels of the words of both corpora of learners"}


def submit_experiment(upload: Upload) -> Job:
    given = {
        "training": upload.text("training"),
        "test": upload.text("test"),
        "natives": upload.form.getlist("natives"),
        "labels": upload.content(),
        "design": design_of(values_for(Design, upload.form)),
        "upload": upload.name,
    }
    return service.submit(ExperimentRequest.model_validate(given))


@router.get("")
def list_experiments(db: Db, paging: Paging) -> Page[ExperimentReport]:
    return paged(db, select(Experiment).order_by(Experiment.id), paging, report_of)


@router.post(
    "",
    status_code=202,
    openapi_extra=upload_schema(_FILES, "training", "test", "natives", *Design.model_fields),
)
def post_experiment(upload: Uploaded) -> JobRecord:
    return JobRecord.model_validate(submit_experiment(upload))


@router.get("/{experiment_id}")
def get_experiment(db: Db, experiment_id: int) -> ExperimentReport:
    return report_of(get(db, Experiment, experiment_id))


@router.get("/{experiment_id}/table2.csv", response_class=Response)
def table2_file(db: Db, experiment_id: int) -> Response:
    table = table2_csv(get_experiment(db, experiment_id))
    return download(table, f"experiment-{experiment_id}-table2.csv")


@router.get("/{experiment_id}/figure1.svg", response_class=Response)
def systems_figure(db: Db, experiment_id: int) -> Response:
    figure = render("experiments/figure1.svg", report=get_experiment(db, experiment_id))
    return download(figure, f"experiment-{experiment_id}-figure1.svg")


@router.get("/{experiment_id}/figure2.svg", response_class=Response)
def shares_figure(db: Db, experiment_id: int) -> Response:
    figure = render("experiments/figure2.svg", report=get_experiment(db, experiment_id))
    return download(figure, f"experiment-{experiment_id}-figure2.svg")
