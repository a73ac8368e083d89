"""Pages for assessing a recording, and for a corpus's error patterns."""

from typing import Any

from fastapi import APIRouter, Request, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.accounts.access import Researcher
from app.assessments import patterns, service
from app.assessments.api import KeptAssessment, assess_upload, get_assessment
from app.assessments.records import MAX_TEXT_LENGTH, CorpusRequest
from app.assessments.tables import Assessment, CorpusAssessment
from app.corpora.service import all_corpora
from app.database import get
from app.detectors.service import all_detectors
from app.phoneme_sets.tables import Eps
from app.web.forms import Fields, Uploaded, values_for
from app.web.pages import Db, page, redirect
from app.web.rest import Paging, paged
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET

router = APIRouter(prefix="/assess")


def _form(db: Session) -> dict[str, Any]:
    return {
        "set_names": sorted(db.scalars(select(Eps.name).distinct())),
        "detectors": all_detectors(db),
        "max_seconds": service.MAX_SECONDS,
        "max_mb": service.MAX_MEGABYTES,
        "max_text": MAX_TEXT_LENGTH,
    }


@router.get("")
def assess_page(request: Request, db: Db, paging: Paging) -> Response:
    newest = select(Assessment).order_by(Assessment.id.desc())
    kept = paged(db, newest, paging, KeptAssessment.model_validate)
    return page(request, "assessments/new.html", kept=kept, **_form(db))


@router.get("/corpora")
def assessed_corpora_page(request: Request, db: Db, corpus: str = "") -> Response:
    return page(
        request,
        "assessments/corpora.html",
        chosen=corpus,
        corpora=[each for each in all_corpora(db) if each.phone_set == ARPABET],
        assessed=db.scalars(select(CorpusAssessment).order_by(CorpusAssessment.id.desc())).all(),
        **_form(db),
    )


@router.post("")
def assess_recording(request: Request, account: Researcher, upload: Uploaded) -> Response:
    made = assess_upload(upload, account.name)
    return redirect(request, "assessment_page", assessment_id=made.id)


@router.get("/recordings/{assessment_id}")
def assessment_page(request: Request, db: Db, assessment_id: int) -> Response:
    return page(
        request,
        "assessments/assessment.html",
        assessment=get_assessment(db, assessment_id),
        gender=get(db, Assessment, assessment_id).gender,
        **_form(db),
    )


@router.get("/recordings/{assessment_id}/lesson")
def lesson_part(request: Request, db: Db, assessment_id: int) -> Response:
    assessment = get_assessment(db, assessment_id)
    try:
        lesson, problem = service.lesson_of(assessment_id), None
    except PhonoscopeError as error:
        lesson, problem = None, str(error)
    return page(
        request, "assessments/lesson.html", assessment=assessment, lesson=lesson, problem=problem
    )


@router.post("/corpora")
def start_assessing(request: Request, form: Fields) -> Response:
    job = service.submit_corpus(CorpusRequest(**values_for(CorpusRequest, form)))
    return redirect(request, "job_page", job_id=job.id)


@router.get("/corpora/{patterns_id}")
def patterns_page(
    request: Request, db: Db, patterns_id: int, speaker: str | None = None
) -> Response:
    assessment = get(db, CorpusAssessment, patterns_id)
    found = patterns.patterns_of(db, assessment)
    return page(
        request,
        "assessments/patterns.html",
        found=found,
        profile=found.of(speaker),
        examples=patterns.examples_of(db, assessment, speaker),
        hardest=patterns.hardest_words(db, assessment, speaker),
    )
