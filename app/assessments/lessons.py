"""The short request that sets an assessed recording beside a teacher's."""

import math
from base64 import b64encode

import numpy as np
from sqlalchemy import select

from app import store
from app.assessments.records import Lesson, OwnTeacher, WordResult
from app.assessments.service import teacher_key
from app.assessments.tables import Assessment
from app.assessments.teachers import NativeReadings, native_teacher
from app.database import get, reading
from app.detectors import frames
from app.detectors.tables import Detector
from app.models.loading import assessor_model
from phonoscope import audio
from phonoscope.acoustics.aligner import force
from phonoscope.acoustics.frames import FRAME_STEP, SAMPLE_RATE
from phonoscope.acoustics.viterbi import Word
from phonoscope.alignment import Interval, word_spans
from phonoscope.comparison.comparing import Comparison, compare
from phonoscope.comparison.teachers import Teacher, synthesise, voices_for
from phonoscope.errors import PhonoscopeError
from phonoscope.exploring.pictures import png

_MOST_PIXELS = 700


def prepare_lesson(assessment_id: int) -> Lesson:
    with reading() as db:
        assessment = get(db, Assessment, assessment_id)
        detector = db.scalar(select(Detector).filter_by(name=assessment.provenance["detector"]))
    words = [WordResult(**word) for word in assessment.words]
    teacher, utterance_id = _teacher_of(assessment, words, detector)
    student = audio.read(store.path_of("assessments", assessment.audio), SAMPLE_RATE)
    phones: list[Interval] = []
    if words[0].phones:
        comparison, phones = _by_phones(teacher, student, words)
        between = "the default model's posteriorgrams, from the sound alone"
    else:
        # MFCCs need nothing that may have been deleted since.
        own = frames.of_detector(detector) if detector and detector.frames else frames.MFCC
        pair = own.of(teacher.samples), own.of(student)
        comparison, between = compare(*pair, teacher.words, own.metric, own.step), own.description
    matrix, step = comparison.matrix, comparison.step
    down, across = (math.ceil(side / _MOST_PIXELS) for side in matrix.shape)
    shown = matrix[::down, ::across][::-1]
    nearest, farthest = np.quantile(shown, (0.005, 0.9))
    path = (comparison.path[:: max(down, across), ::-1] + 0.5) * step
    return Lesson(
        teacher=teacher.name,
        synthetic=teacher.synthetic,
        utterance_id=utterance_id,
        words=list(comparison.teacher_words),
        phones=phones,
        frames=between,
        teacher_seconds=round(matrix.shape[0] * step, 3),
        student_seconds=round(matrix.shape[1] * step, 3),
        matrix=b64encode(png((farthest - shown) / max(farthest - nearest, 1e-6))).decode(),
        path=path.round(3).tolist(),
    )


def _teacher_of(
    assessment: Assessment, words: list[WordResult], detector: Detector | None
) -> tuple[Teacher, int | None]:
    if assessment.teacher and assessment.teacher_audio:
        own = OwnTeacher(**assessment.teacher)
        samples = audio.read(store.path_of("assessments", assessment.teacher_audio), SAMPLE_RATE)
        return Teacher(own.name, samples, own.words or [], own.synthetic), None
    if natives := NativeReadings().of(assessment.text, assessment.gender):
        return native_teacher(natives[0]), natives[0]
    if not (words[0].phones or (detector and detector.report["synthetic_teachers"])):
        raise PhonoscopeError("the teacher's recording is no longer here")
    teacher = synthesise([word.word for word in words], voices_for(assessment.gender)[0])
    wav = audio.wav_bytes(teacher.samples, SAMPLE_RATE)
    store.put_as("assessments", teacher_key(assessment.audio), wav)
    return teacher, None


def _by_phones(
    teacher: Teacher, student: audio.Samples, words: list[WordResult]
) -> tuple[Comparison, list[Interval]]:
    """The teacher is aligned to the student's own phones, so that each has its counterpart."""
    if len(teacher.samples) < SAMPLE_RATE * FRAME_STEP or not teacher.samples.any():
        raise PhonoscopeError("the teacher's recording is silent or empty")
    model = assessor_model()
    hearing = model.hear(teacher.samples)
    prompt: list[Word] = [
        (word.word, [tuple(phone.phone for phone in word.phones)]) for word in words
    ]
    try:
        tokens = force(hearing, prompt, len(teacher.samples) / SAMPLE_RATE)
    except PhonoscopeError as error:
        raise PhonoscopeError(f"the teacher's recording cannot be used: {error}") from error
    spans = teacher.words if len(teacher.words) == len(words) else list(word_spans(tokens))
    pair = hearing.posteriorgram(), model.hear(student).posteriorgram()
    return compare(*pair, spans, "inner", FRAME_STEP), [(t.start, t.end, t.phone) for t in tokens]
