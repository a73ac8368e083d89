"""Annotations as REST and the export give them."""

from datetime import datetime
from itertools import starmap

from pydantic import BaseModel
from sqlalchemy.orm import Session

from app.annotation.service import in_corpus
from app.annotation.tables import Annotation
from app.corpora.tables import Corpus, Token
from app.spreadsheets import to_csv


class AnnotationRecord(BaseModel):
    id: int
    token_id: int
    utterance: str
    word_index: int
    word: str
    phone_index: int
    phone: str
    author: str
    time: datetime
    undone: bool
    queue_id: int | None
    kind: str
    label: str | None
    p1: str | None
    p2: str | None
    heard: str | None
    text: str
    start: float | None  # a moved edge, in the recording's seconds
    end: float | None


def record_of(annotation: Annotation, token: Token) -> AnnotationRecord:
    own = ("id", "token_id", "queue_id", "kind", "label", "p1", "p2", "heard", "text")
    return AnnotationRecord(
        **{name: getattr(annotation, name) for name in own},
        **{name: getattr(token, name) for name in ("word_index", "word", "phone_index", "phone")},
        utterance=token.utterance.name,
        author=annotation.account.name,
        time=annotation.created_at,
        undone=annotation.undone_at is not None,
        start=None if annotation.start is None else token.utterance.in_recording(annotation.start),
        end=None if annotation.end is None else token.utterance.in_recording(annotation.end),
    )


def annotations_csv(db: Session, corpus: Corpus) -> str:
    records = starmap(record_of, db.execute(in_corpus(corpus.id).add_columns(Token)))
    rows = ((*dict(record).values(), corpus.synthetic) for record in records)
    return to_csv((*AnnotationRecord.model_fields, "synthetic"), rows)
