"""Assessing recordings and corpora, and training detectors."""

from app.assessments.answering import assess_recording
from app.assessments.lessons import prepare_lesson
from app.assessments.records import CorpusRequest, Lesson, RecordingRequest, RecordingResult
from app.assessments.whole_corpus import assess_corpus
from app.detectors.requests import DetectorRequest
from app.detectors.training import train_detector
from worker.registry import register, register_short

register("assess", CorpusRequest, assess_corpus)
register("detector", DetectorRequest, train_detector)
register_short("assess-recording", RecordingRequest, RecordingResult, assess_recording)
register_short("lesson", int, Lesson, prepare_lesson)
