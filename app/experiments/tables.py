from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.database import STABLE_IDS, CreatedAt, Json, Key, Table


class Experiment(Table):
    """The experiments of Lee et al., trained on one corpus of learners and tested on another."""

    __tablename__ = "experiments"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    training_id: Mapped[int] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"))
    test_id: Mapped[int] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"))
    report: Mapped[Json]  # see ExperimentReport
    versions: Mapped[Json]
    created_at: Mapped[CreatedAt]
