from datetime import datetime

from fastapi import APIRouter, Response
from sqlalchemy import select

from app import uploads
from app.accounts.access import Researcher
from app.assessments import patterns, service
from app.assessments.records import (
    Choices,
    CorpusRequest,
    Lesson,
    Provenance,
    RecordingRequest,
    WordResult,
)
from app.assessments.sheets import tsv_part
from app.assessments.tables import Assessment, CorpusAssessment
from app.corpora.api import Seconds
from app.database import get
from app.jobs.api import JobRecord
from app.web.forms import Upload, Uploaded, upload_schema, values_for
from app.web.pages import Db, download, render, wav
from app.web.rest import Page, Paging, Record, paged
from phonoscope.assessment.grids import spoken_intervals
from phonoscope.assessment.recorded import text_of
from phonoscope.errors import PhonoscopeError
from phonoscope.language.letters import letters

router = APIRouter(tags=["assessments"])

_FILES = {
    "recording": "The student, for a minute at most",
    "teacher": "A native recording of the same text",
    "teacher_times": "A TextGrid with the teacher's tier 'words'",
}


class AssessmentRecord(Record):
    id: int | None  # None: it was not kept
    text: str
    words: list[WordResult]
    warnings: list[str]
    provenance: Provenance


class KeptAssessment(Record):
    id: int
    text: str
    author: str
    created_at: datetime


class CorpusAssessmentRecord(Record):
    id: int
    corpus_id: int
    provenance: Provenance
    created_at: datetime


def assess_upload(upload: Upload, author: str | None) -> AssessmentRecord:
    """With an author it is kept. The uploaded files are removed either way."""
    try:
        request = _request_of(upload)
        result = service.assess(request)
        kept = service.keep(request, result, author).id if author else None
    finally:
        uploads.remove(upload.name)
    return AssessmentRecord(id=kept, text=request.text, **dict(result))


def _request_of(upload: Upload) -> RecordingRequest:
    if len(upload.saved.get("recording", [])) != 1:
        raise PhonoscopeError("record or choose one recording")
    teacher, times = upload.file("teacher"), upload.file("teacher_times")
    if times and not teacher:
        raise PhonoscopeError("the teacher's word times need the teacher's recording")
    words = spoken_intervals(times, "words") if times else None
    if not (text := upload.text("text").strip() or text_of(words or [])):
        raise PhonoscopeError("type the text that was read")
    if words and letters(text) != letters(text_of(words)):
        raise PhonoscopeError(f"the teacher reads another text: {text_of(words)[:200]}")
    return RecordingRequest(
        recording=upload.file("recording"),
        text=text,
        gender=upload.text("gender") or None,
        teacher=teacher,
        teacher_words=words,
        choices=Choices(**values_for(Choices, upload.form)),
    )


@router.post(
    "/assessments",
    openapi_extra=upload_schema(_FILES, "text", "gender", "keep", *Choices.model_fields),
)
def post_assessment(account: Researcher, upload: Uploaded) -> AssessmentRecord:
    """Answers at once. The recording is kept only if `keep` is true."""
    return assess_upload(upload, account.name if upload.flag("keep") else None)


@router.get("/assessments")
def list_assessments(db: Db, paging: Paging) -> Page[KeptAssessment]:
    query = select(Assessment).order_by(Assessment.id)
    return paged(db, query, paging, KeptAssessment.model_validate)


@router.get("/assessments/{assessment_id}")
def get_assessment(db: Db, assessment_id: int) -> AssessmentRecord:
    return AssessmentRecord.model_validate(get(db, Assessment, assessment_id))


@router.get("/assessments/{assessment_id}/lesson")
def get_lesson(assessment_id: int) -> Lesson:
    """The teacher's word and phone times, and the distance matrix with its path."""
    return service.lesson_of(assessment_id)


@router.get("/assessments/{assessment_id}/student.wav", response_class=Response)
def student_audio(db: Db, assessment_id: int, start: Seconds = 0, end: Seconds = 1e6) -> Response:
    return wav(service.stretch_of(get(db, Assessment, assessment_id).audio, start, end))


@router.get("/assessments/{assessment_id}/teacher.wav", response_class=Response)
def teacher_audio(db: Db, assessment_id: int, start: Seconds = 0, end: Seconds = 1e6) -> Response:
    """An uploaded or synthetic teacher. A native corpus's is the lesson's `utterance_id`."""
    return wav(service.stretch_of(get(db, Assessment, assessment_id).teacher_audio, start, end))


@router.post("/corpus-assessments", status_code=202)
def post_corpus_assessment(request: CorpusRequest) -> JobRecord:
    return JobRecord.model_validate(service.submit_corpus(request))


@router.get("/corpus-assessments")
def list_corpus_assessments(db: Db, paging: Paging) -> Page[CorpusAssessmentRecord]:
    query = select(CorpusAssessment).order_by(CorpusAssessment.id)
    return paged(db, query, paging, CorpusAssessmentRecord.model_validate)


@router.get("/corpus-assessments/{patterns_id}")
def get_patterns(db: Db, patterns_id: int) -> patterns.Patterns:
    return patterns.patterns_of(db, get(db, CorpusAssessment, patterns_id))


@router.get("/corpus-assessments/{patterns_id}/patterns.tsv", response_class=Response)
def patterns_table(db: Db, patterns_id: int) -> Response:
    return download(patterns.patterns_tsv(get_patterns(db, patterns_id)), "patterns.tsv")


@router.get("/corpus-assessments/{patterns_id}/scores.tsv", response_class=Response)
def scores_table(db: Db, patterns_id: int) -> Response:
    """The columns of `phonoscope assess`."""
    results = patterns.results_of(db, get(db, CorpusAssessment, patterns_id))
    return download("".join(tsv_part(r, at == 0) for at, r in enumerate(results)), "scores.tsv")


@router.get("/assessments/{assessment_id}/matrix.svg", response_class=Response)
def matrix_figure(db: Db, assessment_id: int) -> Response:
    assessment, lesson = get_assessment(db, assessment_id), service.lesson_of(assessment_id)
    figure = render("assessments/matrix.svg", assessment=assessment, lesson=lesson)
    return download(figure, "matrix.svg")


@router.get("/corpus-assessments/{patterns_id}/patterns.svg", response_class=Response)
def patterns_figure(db: Db, patterns_id: int, speaker: str | None = None) -> Response:
    found = get_patterns(db, patterns_id)
    figure = render("assessments/patterns.svg", found=found, profile=found.of(speaker))
    return download(figure, "patterns.svg")
