from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter
from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app import store
from app.database import STABLE_IDS, CreatedAt, Json, Key, Table
from phonoscope.phones import PhoneSet


class HasPhoneSet:
    """The set is stored whole, so that a row means the same after any change to the tables."""

    phone_set_record: Mapped[Json] = mapped_column("phone_set")

    @cached_property
    def phone_set(self) -> PhoneSet:
        return TypeAdapter(PhoneSet).validate_python(self.phone_set_record)


class Corpus(HasPhoneSet, Table):
    __tablename__ = "corpora"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    native: Mapped[bool]
    synthetic: Mapped[bool]
    report: Mapped[Json]  # what the import found: see ImportReport
    provenance: Mapped[Json]
    created_at: Mapped[CreatedAt]


class Speaker(Table):
    __tablename__ = "speakers"
    __table_args__ = (UniqueConstraint("corpus_id", "name"), STABLE_IDS)

    id: Mapped[Key]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"))
    name: Mapped[str]
    attributes: Mapped[Json]
    formant_ceiling: Mapped[int]  # in Hz


class Utterance(Table):
    __tablename__ = "utterances"
    __table_args__ = (UniqueConstraint("corpus_id", "name"), STABLE_IDS)

    id: Mapped[Key]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"))
    speaker_id: Mapped[int] = mapped_column(
        ForeignKey("speakers.id", ondelete="CASCADE"), index=True
    )
    name: Mapped[str]
    source: Mapped[str]  # the file's name in the corpus
    recording: Mapped[str]  # its key in the store, where it lies unchanged
    channel: Mapped[int | None]  # None: the mean of all
    start: Mapped[float]
    end: Mapped[float]
    transcript: Mapped[str]
    own_labels: Mapped[bool]  # its tokens came with the corpus, not from the aligner

    speaker: Mapped[Speaker] = relationship(lazy="joined")

    def in_recording(self, time: float) -> float:
        """A token's time, as the recording counts it."""
        return round(self.start + time, 6)

    @property
    def path(self) -> Path:
        return store.path_of("recordings", self.recording)


class Token(Table):
    """One spoken phone; never changed. Times count from the start of the utterance."""

    __tablename__ = "tokens"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    utterance_id: Mapped[int] = mapped_column(
        ForeignKey("utterances.id", ondelete="CASCADE"), index=True
    )
    word_index: Mapped[int]
    word: Mapped[str]
    phone_index: Mapped[int]
    phone: Mapped[str]
    start: Mapped[float]
    end: Mapped[float]
    f1: Mapped[float | None]  # in Hz, at the middle of a vowel
    f2: Mapped[float | None]

    utterance: Mapped[Utterance] = relationship(lazy="joined", innerjoin=True)


class Preview(Table):
    """An upload that waits to be imported."""

    __tablename__ = "previews"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    request: Mapped[Json]  # see ImportRequest
    findings: Mapped[Json | None]  # see Findings; None until its job has looked
    job_id: Mapped[int | None]  # which may since have been discarded
    created_at: Mapped[CreatedAt]
