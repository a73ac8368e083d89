from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, cast

from pydantic import TypeAdapter
from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app import store
from app.corpora.tables import Corpus
from app.database import STABLE_IDS, CreatedAt, Json, Key, Table
from app.models.tables import PosteriorgramSet
from phonoscope.discovery.findings import Finding
from phonoscope.exploring import token_table
from phonoscope.phones import PhoneSet

_FINDING = TypeAdapter(Finding)
_load_table = lru_cache(maxsize=4)(token_table.load)


@lru_cache(maxsize=16)
def _memory(_tokens: Path, _run_id: int) -> dict[str, object]:
    return {}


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
    tokens_key: Mapped[str]  # of its token table in the store
    substitutions: Mapped[list[Any]]
    created_at: Mapped[CreatedAt]

    corpus: Mapped[Corpus] = relationship(foreign_keys=[corpus_id])
    native: Mapped[Corpus | None] = relationship(foreign_keys=[native_id])
    posteriorgram_set: Mapped[PosteriorgramSet] = relationship()
    clusters: Mapped[list[Cluster]] = relationship(order_by="Cluster.number")

    @property
    def phone_set(self) -> PhoneSet:
        return self.posteriorgram_set.phone_set

    @property
    def synthetic(self) -> bool:
        return self.corpus.synthetic or bool(self.native and self.native.synthetic)

    @property
    def tokens(self) -> token_table.TokenTable:
        return _load_table(store.path_of("runs", self.tokens_key))

    @property
    def findings(self) -> list[Finding]:
        return list(self.remembered("findings", lambda: [each.finding for each in self.clusters]))

    def remembered[Value](self, name: str, compute: Callable[[], Value]) -> Value:
        """A run and its corpus never change, so what follows from them outlasts a request."""
        known = _memory(store.path_of("runs", self.tokens_key), self.id)
        if name not in known:
            known[name] = compute()
        return cast(Value, known[name])


class Cluster(Table):
    __tablename__ = "clusters"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)  # within the run
    candidate: Mapped[bool]
    record: Mapped[Json]

    @cached_property
    def finding(self) -> Finding:
        return _FINDING.validate_python(self.record)
