from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.corpora.tables import Corpus, HasPhoneSet
from app.database import STABLE_IDS, CreatedAt, Json, Key, Table


class Model(HasPhoneSet, Table):
    """A model that a user trained, or whose posteriorgrams they brought."""

    __tablename__ = "models"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]  # apm, dnn, lstm, dbn or external
    fingerprint: Mapped[str]  # of a trained model, also its weights' key in the store
    frame_step: Mapped[float]
    synthetic: Mapped[bool]  # trained on any synthetic speech
    recipe: Mapped[Json]
    card: Mapped[Json]
    versions: Mapped[Json]
    created_at: Mapped[CreatedAt]


class PosteriorgramSet(HasPhoneSet, Table):
    """One model's posteriorgrams for all of one corpus. The arrays are in the store."""

    __tablename__ = "posteriorgram_sets"
    __table_args__ = (UniqueConstraint("corpus_id", "fingerprint"), STABLE_IDS)

    id: Mapped[Key]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"))
    fingerprint: Mapped[str]
    frame_step: Mapped[float]
    unused: Mapped[list[Any]] = mapped_column(default=list)  # arrays brought for no utterance of it
    created_at: Mapped[CreatedAt]

    corpus: Mapped[Corpus] = relationship()


class Sweep(Table):
    """The paper's Table 1 for one corpus."""

    __tablename__ = "sweeps"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    corpus_id: Mapped[int] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"))
    request: Mapped[Json]
    columns: Mapped[list[Any]]  # see SweepColumn
    versions: Mapped[Json]
    created_at: Mapped[CreatedAt]

    corpus: Mapped[Corpus] = relationship()
