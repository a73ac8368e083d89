"""A worker's side of a job: claim it, hold it by heartbeat, and publish only while it is held."""

import logging
import threading
from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from app import uploads
from app.database import Json, now, reading, writing
from app.errors import one_line
from app.jobs import broker
from app.jobs.tables import Job
from app.jobs.work import Publish
from app.settings import settings
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress

log = logging.getLogger(__name__)

# A job that kills its worker (by filling the memory, say) must not do so for ever.
MAX_INTERRUPTIONS = 5
_HEARTBEAT_SECONDS = 0.5


class _Lost(Exception):
    """The job was cancelled, or given to another worker."""


class _Lease:
    def __init__(self, job_id: int, attempt: int) -> None:
        self._is_held = (Job.id == job_id, Job.attempt == attempt, Job.state == "running")
        self._status: dict[str, object] = {}
        self._lost = False
        self.released = threading.Event()

    def progress(self, stage: str, done: int, total: int) -> None:
        if self._lost:
            raise _Lost
        is_same_stage = self._status.get("stage") == stage and done > 0
        started_at = self._status["stage_started_at"] if is_same_stage else now()
        self._status = {
            "stage": stage,
            "done": done,
            "total": total,
            "stage_started_at": started_at,
        }

    def change(self, db: Session, **values: object) -> bool:
        return (
            db.scalar(update(Job).where(*self._is_held).values(values).returning(Job.id))
            is not None
        )

    def beat(self) -> None:
        while not (self._lost or self.released.wait(_HEARTBEAT_SECONDS)):
            try:
                with writing() as db:
                    self._lost = not self.change(db, lease_until=_expiry(), **self._status)
            except SQLAlchemyError:
                log.exception("A heartbeat failed")


def perform(job_id: int, work: Callable[[Json, Progress], Publish]) -> None:
    with writing() as db:
        # Of any number of workers rung for one job, this lets exactly one through.
        claim = update(Job).where(Job.id == job_id, Job.state == "queued")
        claim = claim.values(
            state="running",
            attempt=Job.attempt + 1,
            lease_until=_expiry(),
            stage="Starting",
            done=0,
            total=0,
        )
        job = db.scalar(claim.returning(Job))
    if job is None:
        return
    lease = _Lease(job_id, job.attempt)
    heartbeat = threading.Thread(target=lease.beat, daemon=True)
    heartbeat.start()
    try:
        publish = work(job.request, lease.progress)
        with writing() as db:
            # The result and "done" commit together, or a second attempt would publish it again.
            if not lease.change(db, state="done", result_id=publish(db)):
                raise _Lost
        uploads.remove(job.request.get("upload"))
    except _Lost:
        log.info("Job %s was taken from this worker", job_id)
    except Exception as error:
        if not isinstance(error, PhonoscopeError):
            log.exception("Job %s failed", job_id)
        with writing() as db:
            lease.change(db, state="failed", error=one_line(error))
    finally:
        lease.released.set()
        heartbeat.join()


def recover() -> None:
    """Requeue the jobs of workers that died, and ring for the oldest job that waits."""
    is_abandoned = (Job.state == "running", Job.lease_until < now())
    with reading() as db:
        any_abandoned = db.scalar(select(Job.id).where(*is_abandoned).limit(1))
    if any_abandoned:
        with writing() as db:
            cause = f"its worker died {MAX_INTERRUPTIONS} times; the machine may be short of memory"
            hopeless = update(Job).where(*is_abandoned, Job.interruptions >= MAX_INTERRUPTIONS - 1)
            db.execute(hopeless.values(state="failed", error=cause))
            db.execute(
                update(Job)
                .where(*is_abandoned)
                .values(state="queued", interruptions=Job.interruptions + 1)
            )
    with reading() as db:
        waiting = db.scalar(select(Job).where(Job.state == "queued").order_by(Job.id).limit(1))
    if waiting:
        broker.ring(waiting.kind, waiting.id)


def _expiry() -> datetime:
    return now() + timedelta(seconds=settings().lease_seconds)
