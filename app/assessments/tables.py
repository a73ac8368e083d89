from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.corpora.tables import Corpus
from app.database import STABLE_IDS, CreatedAt, Json, Key, Table


class Assessment(Table):
    """One recording from the page or from REST, kept until somebody deletes it."""

    __tablename__ = "assessments"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    author: Mapped[str]
    text: Mapped[str]
    gender: Mapped[str | None]
    # Keys in the store that no other row shares, so that deleting a row can delete its files.
    audio: Mapped[str]
    teacher_audio: Mapped[str | None]  # of an uploaded or synthetic teacher
    teacher: Mapped[Json | None] = mapped_column(JSON(none_as_null=True))  # see OwnTeacher
    words: Mapped[list[Any]]  # see WordResult
    warnings: Mapped[list[Any]]
    provenance: Mapped[Json]  # see Provenance
    created_at: Mapped[CreatedAt]


class CorpusAssessment(Table):
    __tablename__ = "corpus_assessments"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"))
    provenance: Mapped[Json]  # see Provenance
    created_at: Mapped[CreatedAt]

    corpus: Mapped[Corpus] = relationship()


class TokenScore(Table):
    """Patterns are counted from these rows each time, so an erased speaker leaves no trace."""

    __tablename__ = "token_scores"

    assessment_id: Mapped[int] = mapped_column(
        ForeignKey("corpus_assessments.id", ondelete="CASCADE"), primary_key=True
    )
    token_id: Mapped[int] = mapped_column(
        ForeignKey("tokens.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    score: Mapped[float]
    heard_as: Mapped[str | None]
    word_mispronounced: Mapped[bool]
