from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.database import STABLE_IDS, CreatedAt, Json, Key, Table, now


class Job(Table):
    __tablename__ = "jobs"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    kind: Mapped[str]  # the name of the Celery task
    title: Mapped[str]
    request: Mapped[Json]
    # queued, running, done, failed or cancelled
    state: Mapped[str] = mapped_column(default="queued", index=True)
    # Each claim raises it, so it names the lease's holder.
    attempt: Mapped[int] = mapped_column(default=0)
    interruptions: Mapped[int] = mapped_column(default=0)
    lease_until: Mapped[datetime | None]
    stage: Mapped[str] = mapped_column(default="")
    stage_started_at: Mapped[datetime | None]
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]
    result_id: Mapped[int | None]  # the corpus, run, model, sweep or set that it made
    created_at: Mapped[CreatedAt]

    @property
    def is_active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def seconds_left(self) -> float | None:
        """In this stage, at its pace so far."""
        if self.state != "running" or not (self.done and self.stage_started_at):
            return None
        return (
            (now() - self.stage_started_at).total_seconds() * (self.total - self.done) / self.done
        )
