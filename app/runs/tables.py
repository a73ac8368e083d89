from functools import cached_property
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.corpora.tables import Corpus
from app.database import STABLE_IDS, CreatedAt, Json, Key, Table
from app.models.tables import PosteriorgramSet
from phonoscope.discovery.findings import Finding
from phonoscope.phones import PhoneSet

_FINDING = TypeAdapter(Finding)


class Run(Table):
    __tablename__ = "runs"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id"))
    # None: the shipped reference.
    native_id: Mapped[int | None] = mapped_column(ForeignKey("corpora.id"))
    posteriorgram_set_id: Mapped[int] = mapped_column(ForeignKey("posteriorgram_sets.id"))
    model: Mapped[str]
    parameters: Mapped[Json]
    provenance: Mapped[Json]
    dbi: Mapped[float]
    substitutions: Mapped[list[Any]]
    created_at: Mapped[CreatedAt]

    corpus: Mapped[Corpus] = relationship(foreign_keys=[corpus_id])
    native: Mapped[Corpus | None] = relationship(foreign_keys=[native_id])
    posteriorgram_set: Mapped[PosteriorgramSet] = relationship()
    clusters: Mapped[list["Cluster"]] = relationship(order_by="Cluster.number")

    @property
    def phone_set(self) -> PhoneSet:
        return self.posteriorgram_set.phone_set

    @property
    def synthetic(self) -> bool:
        return self.corpus.synthetic or bool(self.native and self.native.synthetic)

    @property
    def findings(self) -> list[Finding]:
        return [cluster.finding for cluster in self.clusters]


class Cluster(Table):
    __tablename__ = "clusters"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)  # within the run
    candidate: Mapped[bool]
    record: Mapped[Json]

    @cached_property
    def finding(self) -> Finding:
        return _FINDING.validate_python(self.record)


class Membership(Table):
    """The cluster that a run put a token in."""

    __tablename__ = "memberships"
    __table_args__ = (Index(None, "run_id", "cluster", "distance"),)

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    token_id: Mapped[int] = mapped_column(
        ForeignKey("tokens.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    cluster: Mapped[int]
    distance: Mapped[float]  # Manhattan, to the centroid
