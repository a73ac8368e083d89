"""A worker's side of a job: claim it, hold it by heartbeat, and publish only while it is held."""

import logging
from collections.abc import Callable

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app import uploads
from app.custody.locks import files_in_use
from app.database import Json, now, reading, writing
from app.errors import one_line
from app.jobs import broker, shards
from app.jobs.errands import Lost
from app.jobs.heartbeat import beating, expiry
from app.jobs.tables import Job
from app.jobs.work import Publish
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress

log = logging.getLogger(__name__)

# A job that kills its worker (by filling the memory, say) must not do so for ever. It is
# allowed many tries, because restarts of the machine or the service count too.
MAX_INTERRUPTIONS = 21
_HEARTBEAT_SECONDS = 0.5


class _Lease:
    def __init__(self, job_id: int, attempt: int) -> None:
        self._is_held = (Job.id == job_id, Job.attempt == attempt, Job.state == "running")
        self._status: dict[str, object] = {}
        self._lost = False

    def progress(self, stage: str, done: int, total: int) -> None:
        if self._lost:
            raise Lost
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

    def renew(self, db: Session) -> None:
        self._lost = not self.change(db, lease_until=expiry(), **self._status)


def perform(job_id: int, work: Callable[[Json, Progress], Publish]) -> None:
    with writing("one row") as db:
        # Of any number of workers rung for one job, this lets exactly one through.
        claim = update(Job).where(Job.id == job_id, Job.state == "queued")
        claim = claim.values(
            state="running",
            attempt=Job.attempt + 1,
            lease_until=expiry(),
            stage="Starting",
            done=0,
            total=0,
        )
        job = db.scalar(claim.returning(Job))
    if job is None:
        return
    lease = _Lease(job_id, job.attempt)
    about = {"job": job_id, "kind": job.kind, "attempt": job.attempt}
    log.info("Job started", extra=about)
    outer = shards.current_job.set(job_id)
    with beating(lease.renew, _HEARTBEAT_SECONDS):
        try:
            _publish(work, job, lease)
            uploads.remove(job.request.get("upload"))
            log.info("Job done", extra=about)
        except Lost:
            log.info("Job taken from this worker", extra=about)
        except Exception as error:
            is_bug = not isinstance(error, PhonoscopeError)
            log.log(
                logging.ERROR if is_bug else logging.INFO,
                "Job failed",
                extra=about,
                exc_info=is_bug,
            )
            with writing("results") as db:
                lease.change(db, state="failed", error=one_line(error))
                shards.clear(db)
        finally:
            shards.current_job.reset(outer)


@files_in_use()
def _publish(work: Callable[[Json, Progress], Publish], job: Job, lease: _Lease) -> None:
    publish = work(job.request, lease.progress)
    with writing("results") as db:
        # The result and "done" commit together, or a second attempt would publish it again.
        if not lease.change(db, state="done", result_id=publish(db)):
            raise Lost
        shards.clear(db)


def recover() -> None:
    """Requeue the jobs of workers that died, and ring for the oldest job that waits."""
    is_abandoned = (Job.state == "running", Job.lease_until < now())
    with reading() as db:
        any_abandoned = db.scalar(select(Job.id).where(*is_abandoned).limit(1))
    if any_abandoned:
        with writing("results") as db:
            cause = f"its worker died {MAX_INTERRUPTIONS} times; the machine may be short of memory"
            hopeless = update(Job).where(*is_abandoned, Job.interruptions >= MAX_INTERRUPTIONS - 1)
            db.execute(hopeless.values(state="failed", error=cause))
            db.execute(
                update(Job)
                .where(*is_abandoned)
                .values(state="queued", interruptions=Job.interruptions + 1)
            )
            shards.clear(db)
    with reading() as db:
        waiting = db.scalar(select(Job).where(Job.state == "queued").order_by(Job.id).limit(1))
    if waiting:
        broker.ring(waiting.kind, waiting.id)
