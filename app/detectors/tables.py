from sqlalchemy.orm import Mapped, mapped_column

from app.database import STABLE_IDS, CreatedAt, Json, Key, Table


class Detector(Table):
    """Trained on a user's labels; never changed."""

    __tablename__ = "detectors"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[str]  # assessor or comparison
    unit: Mapped[str]  # word or phone
    frames: Mapped[str | None]  # what a comparison warps: mfcc, gaussian or a model's name
    fingerprint: Mapped[str | None]  # of the model whose outputs it learnt from
    # Keys of safetensors files among the models.
    weights: Mapped[str]
    mixture: Mapped[str | None]
    max_misfit: Mapped[float | None]  # a comparison that fits worse is of another text
    synthetic: Mapped[bool]  # any student was
    report: Mapped[Json]  # see DetectorReport
    provenance: Mapped[Json]
    created_at: Mapped[CreatedAt]
