from fastapi import APIRouter, Response
from sqlalchemy import select

from app.corpora.api import phone_set_of
from app.database import Json, get
from app.errors import NotFound
from app.jobs import service as jobs
from app.jobs.api import JobRecord
from app.jobs.tables import Job
from app.models import catalogue, service
from app.models.requests import PosteriorgramsRequest, SweepRequest, TrainRequest
from app.models.table1 import Table1, table1, table1_csv
from app.models.tables import Model, Sweep
from app.web.forms import Upload, Uploaded, upload_schema
from app.web.pages import Db, download, render
from app.web.rest import Page, Paging, Record, paged, sliced
from phonoscope.acoustics.card import Card

router = APIRouter(tags=["models"])

_FILES = {
    "files": "An .npz or .ark file, or one .npy an utterance",
    "phones": "The phones of the columns, one a line",
}


class ModelRecord(Record):
    id: int | None
    name: str
    kind: str
    description: str
    synthetic: bool
    frame_step: float
    recipe: Json
    card: Card


def submit_posteriorgrams(upload: Upload) -> Job:
    texts = {name: upload.text(name) for name in ("corpus", "model", "frame_rate")}
    request = PosteriorgramsRequest.model_validate(
        texts | {"path": upload.content(), "phones": phone_set_of(upload), "upload": upload.name}
    )
    return jobs.submit("posteriorgrams", f"Read posteriorgrams for {request.corpus}", request)


@router.get("/models")
def list_models(db: Db, paging: Paging) -> Page[ModelRecord]:
    return sliced([ModelRecord.model_validate(model) for model in catalogue.all_models(db)], paging)


@router.post("/models", status_code=202)
def post_model(body: TrainRequest) -> JobRecord:
    return JobRecord.model_validate(service.submit_training(body))


@router.get("/models/{model_id}")
def get_model(db: Db, model_id: int) -> ModelRecord:
    return ModelRecord.model_validate(catalogue.describe(get(db, Model, model_id)))


@router.get("/models/{model_id}/curves.svg", response_class=Response)
def curves_figure(db: Db, model_id: int) -> Response:
    model = get_model(db, model_id)
    if not model.card.curve:
        raise NotFound(f"{model.name} was not trained here, so it has no curves")
    return download(render("figures/curves.svg", model=model), f"model-{model_id}-curves.svg")


@router.post(
    "/posteriorgrams",
    status_code=202,
    openapi_extra=upload_schema(_FILES, "corpus", "model", "frame_rate", "phone_set"),
)
def post_posteriorgrams(upload: Uploaded) -> JobRecord:
    return JobRecord.model_validate(submit_posteriorgrams(upload))


@router.get("/sweeps")
def list_sweeps(db: Db, paging: Paging) -> Page[Table1]:
    return paged(db, select(Sweep).order_by(Sweep.id), paging, table1)


@router.post("/sweeps", status_code=202)
def post_sweep(body: SweepRequest) -> JobRecord:
    return JobRecord.model_validate(service.submit_sweep(body))


@router.get("/sweeps/{sweep_id}")
def get_sweep(db: Db, sweep_id: int) -> Table1:
    return table1(get(db, Sweep, sweep_id))


@router.get("/sweeps/{sweep_id}/table1.csv", response_class=Response)
def table1_file(db: Db, sweep_id: int) -> Response:
    return download(table1_csv(get_sweep(db, sweep_id)), f"sweep-{sweep_id}-table1.csv")


@router.get("/sweeps/{sweep_id}/table1.svg", response_class=Response)
def table1_figure(db: Db, sweep_id: int) -> Response:
    return download(
        render("figures/table1.svg", table=get_sweep(db, sweep_id)), f"sweep-{sweep_id}-table1.svg"
    )
