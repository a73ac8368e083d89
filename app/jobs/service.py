"""What a researcher can do to a job."""

from collections.abc import Sequence

from pydantic import BaseModel
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app import uploads
from app.database import get, writing
from app.errors import Conflict
from app.jobs import broker, shards
from app.jobs.tables import Job

_STOPPED = ("failed", "cancelled")


def submit(kind: str, title: str, request: BaseModel) -> Job:
    with writing() as db:
        job = Job(kind=kind, title=title, request=request.model_dump(mode="json"))
        db.add(job)
    broker.ring(kind, job.id)
    return job


def unfinished(db: Session) -> Sequence[Job]:
    return db.scalars(select(Job).where(Job.state != "done").order_by(Job.id.desc())).all()


def cancel(job_id: int) -> Job:
    """The worker stops at its next heartbeat, and can publish nothing from now on."""
    return _move(job_id, ("queued", "running"), "cancelled", state="cancelled")


def retry(job_id: int) -> Job:
    job = _move(
        job_id,
        _STOPPED,
        "retried",
        state="queued",
        error=None,
        interruptions=0,
        stage="",
        done=0,
        total=0,
    )
    broker.ring(job.kind, job.id)
    return job


def discard(job_id: int) -> None:
    """Forget a stopped job, with the files that were uploaded for it."""
    with writing() as db:
        job = get(db, Job, job_id)
        if job.state not in _STOPPED:
            raise Conflict(f"a job that is {job.state} cannot be discarded")
        db.delete(job)
    uploads.remove(job.request.get("upload"))


def _move(job_id: int, states: tuple[str, ...], verb: str, **changes: object) -> Job:
    with writing() as db:
        job = get(db, Job, job_id)
        if not db.scalar(
            update(Job)
            .where(Job.id == job_id, Job.state.in_(states))
            .values(changes)
            .returning(Job.id)
        ):
            raise Conflict(f"a job that is {job.state} cannot be {verb}")
        shards.clear(db)
        db.refresh(job)
    return job
