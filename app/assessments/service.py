"""Assessing one recording while its sender waits, keeping it, and queuing a whole corpus."""

import secrets
from pathlib import Path

from sqlalchemy import update

from app import store
from app.assessments.choices import chosen_corpus
from app.assessments.records import (
    CorpusRequest,
    Lesson,
    OwnTeacher,
    RecordingRequest,
    RecordingResult,
)
from app.assessments.tables import Assessment
from app.corpora.service import PLAYER_LEAD_SECONDS
from app.custody.locks import files_in_use
from app.database import get, reading, writing
from app.errors import NotFound
from app.jobs import service as jobs
from app.jobs import short
from app.jobs.tables import Job
from phonoscope import audio
from phonoscope.errors import PhonoscopeError
from phonoscope.listening import clips

# Whoever asks next waits meanwhile. Longer recordings are for `phonoscope assess`, or a corpus.
MAX_SECONDS = 60
MAX_MEGABYTES = 32
UPLOADED_TEACHER = "the uploaded recording"


def assess(request: RecordingRequest) -> RecordingResult:
    _require_short(request.recording, "the recording")
    if request.teacher:
        _require_short(request.teacher, "the teacher's recording")
    return short.ask("assess-recording", request, RecordingResult)


def _require_short(path: Path, whose: str) -> None:
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise PhonoscopeError(f"{whose} is over the limit of {MAX_MEGABYTES} MB")
    try:
        seconds, _ = audio.measure(path)
    except PhonoscopeError as error:
        raise PhonoscopeError(f"{whose} cannot be read: {error}") from error
    if seconds > MAX_SECONDS + 1:
        raise PhonoscopeError(f"{whose} lasts {seconds:.0f} s, and the limit is {MAX_SECONDS} s")


def submit_corpus(request: CorpusRequest) -> Job:
    with reading() as db:
        chosen_corpus(db, request)
    return jobs.submit("assess", f"Assess {request.corpus}", request)


def teacher_key(recording_key: str) -> str:
    return store.key_of(recording_key, "teacher")


@files_in_use("an assessment")
def keep(request: RecordingRequest, result: RecordingResult, author: str) -> Assessment:
    assessment = Assessment(
        author=author,
        text=request.text,
        gender=request.gender,
        audio=secrets.token_hex(32),
        words=[word.model_dump() for word in result.words],
        warnings=result.warnings,
        provenance=result.provenance.model_dump(),
    )
    store.put_as("assessments", assessment.audio, request.recording.read_bytes())
    if request.teacher:
        own = OwnTeacher(name=UPLOADED_TEACHER, synthetic=False, words=request.teacher_words)
        assessment.teacher, assessment.teacher_audio = (
            own.model_dump(),
            teacher_key(assessment.audio),
        )
        store.put_as("assessments", assessment.teacher_audio, request.teacher.read_bytes())
    with writing() as db:
        db.add(assessment)
    return assessment


@files_in_use("an assessment")
def lesson_of(assessment_id: int) -> Lesson:
    with reading() as db:
        assessment = get(db, Assessment, assessment_id)
    lesson = short.ask("lesson", assessment_id, Lesson)
    if lesson.utterance_id is None and assessment.teacher_audio is None:
        own = OwnTeacher(name=lesson.teacher, synthetic=lesson.synthetic, words=lesson.words)
        kept = {"teacher": own.model_dump(), "teacher_audio": teacher_key(assessment.audio)}
        with writing() as db:
            db.execute(update(Assessment).filter_by(id=assessment_id).values(kept))
    return lesson


def stretch_of(key: str | None, start: float, end: float) -> bytes:
    """A WAV file, levelled as a corpus's sound is."""
    if key is None:
        raise NotFound("no teacher's recording is kept with this assessment")
    samples = audio.read(store.path_of("assessments", key), clips.RATE)
    gain = clips.gain_for(samples, clips.RATE)
    return clips.cut(samples, clips.RATE, start, end, gain, PLAYER_LEAD_SECONDS)
