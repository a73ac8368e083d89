from datetime import datetime

from sqlalchemy import ForeignKey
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


class Errand(Table):
    """Work whose answer someone waits for: a short request, or one shard of a job.

    Rows are deleted once the answer has been taken.
    """

    __tablename__ = "errands"
    __table_args__ = STABLE_IDS

    id: Mapped[Key]
    # None for a short request
    job_id: Mapped[int | None] = mapped_column(
        ForeignKey("jobs.id", ondelete="CASCADE"), index=True
    )
    kind: Mapped[str]
    # Each claim raises it, so it names the lease's holder.
    attempt: Mapped[int] = mapped_column(default=0)
    lease_until: Mapped[datetime | None]
    finished: Mapped[bool] = mapped_column(default=False)
    error: Mapped[str | None]
    created_at: Mapped[CreatedAt]
    # JSON as text, and last: the queries that poll then never read past a large value.
    request: Mapped[str] = mapped_column(deferred=True)
    answer: Mapped[str | None] = mapped_column(deferred=True)


class Worker(Table):
    """A worker's sign of life, for the health check. No job depends on it."""

    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    queue: Mapped[str]  # long or short
    seen_at: Mapped[datetime]
