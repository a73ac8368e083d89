"""Pages for models and for Table 1."""

import re

from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from app.corpora.service import all_corpora
from app.database import get
from app.models import catalogue, service
from app.models.api import submit_posteriorgrams
from app.models.requests import SweepRequest, SweepSettings, TrainRequest
from app.models.table1 import table1
from app.models.tables import Model, PosteriorgramSet, Sweep
from app.web.forms import Fields, Uploaded, values_for
from app.web.pages import Db, page, redirect
from phonoscope.phones import BUILT_IN
from phonoscope.trainable.recipe import Recipe

router = APIRouter()


@router.get("/models")
def models_page(request: Request, db: Db) -> Response:
    return page(
        request,
        "models/list.html",
        models=catalogue.all_models(db),
        corpora=all_corpora(db),
        sweeps=db.scalars(select(Sweep).order_by(Sweep.id.desc())).all(),
        recipe=Recipe(),
        sweep_settings=SweepSettings(),
        ks=SweepRequest.model_fields["ks"].default,
        phone_sets=BUILT_IN,
    )


@router.post("/models")
def start_training(request: Request, form: Fields) -> Response:
    given = {
        "name": form.get("name"),
        "corpora": form.getlist("corpora"),
        "recipe": values_for(Recipe, form),
    }
    return redirect(
        request, "job_page", job_id=service.submit_training(TrainRequest.model_validate(given)).id
    )


@router.post("/posteriorgrams")
def upload_posteriorgrams(request: Request, upload: Uploaded) -> Response:
    return redirect(request, "job_page", job_id=submit_posteriorgrams(upload).id)


@router.get("/models/shipped/{name}")
def shipped_model_page(request: Request, db: Db, name: str) -> Response:
    return page(request, "models/model.html", model=catalogue.named(db, name), sets=[])


@router.get("/models/{model_id}")
def model_page(request: Request, db: Db, model_id: int) -> Response:
    model = catalogue.describe(get(db, Model, model_id))
    sets = db.scalars(select(PosteriorgramSet).filter_by(fingerprint=model.fingerprint)).all()
    return page(request, "models/model.html", model=model, sets=sets)


@router.post("/sweeps")
def start_sweep(request: Request, form: Fields) -> Response:
    given = values_for(SweepRequest, form) | {"models": form.getlist("models")}
    if "ks" in given:
        given["ks"] = re.findall(r"[^\s,;]+", str(given["ks"]))
    return redirect(request, "job_page", job_id=service.submit_sweep(SweepRequest(**given)).id)


@router.get("/sweeps/{sweep_id}")
def sweep_page(request: Request, db: Db, sweep_id: int) -> Response:
    return page(request, "models/sweep.html", table=table1(get(db, Sweep, sweep_id)))
