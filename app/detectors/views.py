"""Pages for detectors."""

from fastapi import APIRouter, Request, Response

from app.corpora.service import all_corpora
from app.detectors import service
from app.detectors.api import get_detector, submit_upload
from app.detectors.requests import DetectorRecord, DetectorSettings
from app.detectors.summary import caveats
from app.models.catalogue import all_models
from app.settings import settings
from app.web.forms import MAX_FILES, Uploaded
from app.web.pages import Db, page, redirect

router = APIRouter(prefix="/assess/detectors")


@router.get("")
def detectors_page(request: Request, db: Db) -> Response:
    models = [model.name for model in all_models(db) if service.hears_unaided(model)]
    return page(
        request,
        "detectors/list.html",
        detectors=[DetectorRecord.model_validate(each) for each in service.all_detectors(db)],
        corpora=all_corpora(db),
        models=models,
        settings=DetectorSettings(),
        limits={"data-max-files": MAX_FILES, "data-max-mb": settings().max_upload_mb},
    )


@router.post("")
def start_detector(request: Request, upload: Uploaded) -> Response:
    return redirect(request, "job_page", job_id=submit_upload(upload).id)


@router.get("/{detector_id}")
def detector_page(request: Request, db: Db, detector_id: int) -> Response:
    detector = get_detector(db, detector_id)
    return page(request, "detectors/detector.html", detector=detector, caveats=caveats(detector))
