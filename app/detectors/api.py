from pathlib import Path

from fastapi import APIRouter, Response
from sqlalchemy import select

from app.database import get, reading
from app.detectors import service
from app.detectors.requests import DetectorRecord, DetectorRequest, DetectorSettings
from app.detectors.tables import Detector
from app.jobs import service as jobs
from app.jobs.api import JobRecord
from app.jobs.tables import Job
from app.uploads import folder_of
from app.web.forms import Upload, Uploaded, upload_schema, values_for
from app.web.pages import Db, download, render
from app.web.rest import Page, Paging, paged
from phonoscope.errors import PhonoscopeError

router = APIRouter(prefix="/detectors", tags=["detectors"])

_FILES = {
    "labels": "Tables, scores.json, annotation TextGrids, or a zip of them",
    "files": "The students' recordings, unless `corpus` names an imported corpus",
    "teachers": "For a comparison: recordings, each with a TextGrid, or a zip of them",
    "lexicon": "Pronunciations that override the dictionary",
    "pronunciations": "Phones for each word of each utterance",
}


def _sent_as(upload: Upload, field: str) -> Path | None:
    """The one file, or else the folder that holds them all."""
    is_many = len(upload.saved.get(field, [])) > 1
    return folder_of(upload.name) / field if is_many else upload.file(field)


def submit_upload(upload: Upload) -> Job:
    if (labels := _sent_as(upload, "labels")) is None:
        raise PhonoscopeError("choose a file of labels")
    request = DetectorRequest(
        name=upload.text("name"),
        labels=labels,
        corpus=upload.text("corpus") or None,
        path=_sent_as(upload, "files"),
        lexicon=upload.file("lexicon"),
        pronunciations=upload.file("pronunciations"),
        synthetic=upload.flag("synthetic"),
        frames=upload.text("frames") or None,
        teachers=_sent_as(upload, "teachers"),
        upload=upload.name,
        **values_for(DetectorSettings, upload.form),
    )
    with reading() as db:
        service.check(db, request)
    return jobs.submit("detector", f"Train the detector {request.name}", request)


@router.get("")
def list_detectors(db: Db, paging: Paging) -> Page[DetectorRecord]:
    return paged(db, select(Detector).order_by(Detector.id), paging, DetectorRecord.model_validate)


@router.post(
    "",
    status_code=202,
    openapi_extra=upload_schema(
        _FILES, "name", "corpus", "frames", "synthetic", *DetectorSettings.model_fields
    ),
)
def post_detector(upload: Uploaded) -> JobRecord:
    return JobRecord.model_validate(submit_upload(upload))


@router.get("/{detector_id}")
def get_detector(db: Db, detector_id: int) -> DetectorRecord:
    return DetectorRecord.model_validate(get(db, Detector, detector_id))


@router.get("/{detector_id}/curve.svg", response_class=Response)
def detector_curve(db: Db, detector_id: int) -> Response:
    figure = render("detectors/curve.svg", detector=get_detector(db, detector_id))
    return download(figure, "curve.svg")
