from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.database import STABLE_IDS, CreatedAt, Json, Key, Table
from app.studies.design import Design


class Study(Table):
    __tablename__ = "studies"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    name: Mapped[str]
    link: Mapped[str] = mapped_column(unique=True)  # the secret in the open link
    state: Mapped[str]  # draft, open or closed
    design_record: Mapped[Json] = mapped_column("design")
    # A study outlives its run: it keeps its own clips, and a description of where they came from.
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id", ondelete="SET NULL"))
    practice_corpus_id: Mapped[int | None] = mapped_column(
        ForeignKey("corpora.id", ondelete="SET NULL")
    )
    source: Mapped[Json]
    synthetic: Mapped[bool]
    frozen_at: Mapped[datetime | None]  # the first vote
    withdrawals: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[CreatedAt]

    candidates: Mapped[list[Candidate]] = relationship(
        order_by="Candidate.id", cascade="all, delete-orphan", passive_deletes=True
    )

    @property
    def design(self) -> Design:
        return Design(**self.design_record)

    @property
    def has_own_clips(self) -> bool:
        return "run" not in self.source


class Candidate(Table):
    __tablename__ = "candidates"
    __table_args__ = (UniqueConstraint("study_id", "name"), STABLE_IDS)

    id: Mapped[Key]
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"))
    name: Mapped[str]
    cluster: Mapped[int | None]
    p1: Mapped[Json]  # phone, ipa, example
    p2: Mapped[Json]
    notes: Mapped[list[Any]]

    clips: Mapped[list[Clip]] = relationship(
        order_by="Clip.id",
        cascade="all, delete-orphan",
        passive_deletes=True,
        back_populates="candidate",
    )


class Clip(Table):
    __tablename__ = "clips"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    candidate_id: Mapped[int] = mapped_column(
        ForeignKey("candidates.id", ondelete="CASCADE"), index=True
    )
    role: Mapped[str]  # candidate, p1 or p2
    practice: Mapped[bool] = mapped_column(default=False)
    synthetic: Mapped[bool] = mapped_column(default=False)
    audio: Mapped[str]  # its key in the store
    dropped: Mapped[bool] = mapped_column(default=False)
    token_id: Mapped[int | None] = mapped_column(
        ForeignKey("tokens.id", ondelete="SET NULL"), index=True
    )
    speaker_id: Mapped[int | None] = mapped_column(ForeignKey("speakers.id", ondelete="SET NULL"))
    label: Mapped[str]  # for the researcher: its word, speaker and utterance, or its file
    phone_index: Mapped[int | None]  # with the word as context: the target's place in it
    phone_count: Mapped[int | None]

    candidate: Mapped[Candidate] = relationship(back_populates="clips")
