from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.accounts.tables import Account
from app.database import STABLE_IDS, CreatedAt, Key, Table
from app.runs.tables import Run


class Annotation(Table):
    """Never overwritten. An author's latest label that is not undone is their label."""

    __tablename__ = "annotations"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    token_id: Mapped[int] = mapped_column(ForeignKey("tokens.id"), index=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"))
    # Where it was made. Whoever deletes the queue empties this.
    queue_id: Mapped[int | None] = mapped_column(ForeignKey("queues.id"), info={"outlives": True})
    kind: Mapped[str]  # label, settlement, comment or boundary
    label: Mapped[str | None]
    p1: Mapped[str | None]  # the two phones that the label was chosen against
    p2: Mapped[str | None]
    heard: Mapped[str | None]  # what the label means, whichever phone was called P1
    text: Mapped[str]  # a comment, or the IPA of the label "other"
    start: Mapped[float | None]  # a moved edge, from the start of the utterance
    end: Mapped[float | None]
    created_at: Mapped[CreatedAt]
    undone_at: Mapped[datetime | None]

    account: Mapped[Account] = relationship(lazy="joined", innerjoin=True)


class Queue(Table):
    __tablename__ = "queues"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    name: Mapped[str]
    blind: Mapped[bool]
    items: Mapped[list[Any]]  # [token id, P1, P2], in the order of hearing
    created_at: Mapped[CreatedAt]

    run: Mapped[Run] = relationship()

    @property
    def token_ids(self) -> list[int]:
        return [token_id for token_id, _, _ in self.items]
