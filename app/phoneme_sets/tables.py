from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.corpora.tables import Corpus
from app.database import STABLE_IDS, CreatedAt, Key, Table
from app.runs.tables import Run


class Decision(Table):
    """A reviewer's word on a cluster. The latest holds, and the earlier ones are kept."""

    __tablename__ = "decisions"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), index=True)
    cluster: Mapped[int]
    decision: Mapped[str]  # accepted, rejected, merged or undecided
    name: Mapped[str | None]  # of the member, if accepted
    into: Mapped[int | None]  # the accepted cluster, if merged
    note: Mapped[str]
    author: Mapped[str]
    created_at: Mapped[CreatedAt]


class Eps(Table):
    """One version of a phoneme set; never changed."""

    __tablename__ = "phoneme_sets"
    __table_args__ = (UniqueConstraint("name", "version"), STABLE_IDS)

    id: Mapped[Key]
    name: Mapped[str]
    version: Mapped[int]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    members: Mapped[list[Any]]  # see Member
    cluster_labels: Mapped[list[Any]]
    author: Mapped[str]
    created_at: Mapped[CreatedAt]

    run: Mapped[Run] = relationship()


class Labelling(Table):
    """The cluster of each token of another corpus than the set's own."""

    __tablename__ = "labellings"

    set_id: Mapped[int] = mapped_column(ForeignKey("phoneme_sets.id"), primary_key=True)
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id"), primary_key=True)
    key: Mapped[str]  # of the array in the store
    created_at: Mapped[CreatedAt]

    corpus: Mapped[Corpus] = relationship()
