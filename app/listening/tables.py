from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.database import STABLE_IDS, CreatedAt, Json, Key, Table
from app.studies.tables import Clip, Study


class Listener(Table):
    __tablename__ = "listeners"
    __table_args__ = (UniqueConstraint("study_id", "prolific_pid"), STABLE_IDS)

    id: Mapped[Key]
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id", ondelete="CASCADE"), index=True)
    key: Mapped[str] = mapped_column(unique=True)  # the secret in their own link
    seed: Mapped[int]  # of their order and headphone trials; never sent to them
    preview: Mapped[bool] = mapped_column(default=False)  # a researcher trying the study: no votes
    label: Mapped[str] = mapped_column(default="")  # the researcher's, on a personal link
    prolific_pid: Mapped[str | None]
    prolific: Mapped[Json] = mapped_column(default=dict)  # STUDY_ID and SESSION_ID
    first_language: Mapped[str | None]
    training: Mapped[str | None]
    headphone_answers: Mapped[list[Any]] = mapped_column(default=list)
    headphones: Mapped[str | None]  # passed, failed or skipped
    answered: Mapped[int] = mapped_column(default=0)  # the position of their next trial
    consented_at: Mapped[datetime | None]
    active_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    study: Mapped[Study] = relationship(lazy="joined", innerjoin=True)

    @property
    def code(self) -> str:
        return f"L{self.id}"


class Trial(Table):
    __tablename__ = "trials"
    __table_args__ = (UniqueConstraint("listener_id", "position"), STABLE_IDS)

    id: Mapped[Key]
    key: Mapped[str] = mapped_column(unique=True)  # all that the browser knows it by
    listener_id: Mapped[int] = mapped_column(ForeignKey("listeners.id", ondelete="CASCADE"))
    position: Mapped[int]
    batch: Mapped[int]
    clip_id: Mapped[int] = mapped_column(ForeignKey("clips.id"), index=True)
    repeat: Mapped[bool]
    p1_first: Mapped[bool]  # which side P1 is shown on

    clip: Mapped[Clip] = relationship(lazy="joined", innerjoin=True)


class Vote(Table):
    """Its key is its trial, so no trial can ever hold two."""

    __tablename__ = "votes"

    trial_id: Mapped[int] = mapped_column(ForeignKey("trials.id"), primary_key=True)
    choice: Mapped[str | None]  # p1, p2, equal or neither; None if the clip was flagged unusable
    replays: Mapped[int]
    response_ms: Mapped[int]  # from the end of the first play
    created_at: Mapped[CreatedAt]


class Exclusion(Table):
    __tablename__ = "exclusions"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    listener_id: Mapped[int] = mapped_column(
        ForeignKey("listeners.id", ondelete="CASCADE"), index=True
    )
    reason: Mapped[str]
    author: Mapped[str]
    created_at: Mapped[CreatedAt]
    reversed_at: Mapped[datetime | None]
