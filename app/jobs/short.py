"""Short requests: work that needs a model, answered while the caller waits.

They have their own queue and worker, so they never stand behind a job.
"""

import threading
import time
from datetime import timedelta

from sqlalchemy import delete

from app.database import now, reading, writing
from app.errors import Unavailable
from app.jobs import errands
from app.jobs.heartbeat import living_workers
from app.jobs.tables import Errand

POLLING_SECONDS = 0.02
# Enough for a worker's first download of the model.
PATIENCE_SECONDS = 300
# Workers that were started with the server have shown themselves by then.
_START_SECONDS = 15
# Each waiting request holds one of the server's 40 threads, and listeners need the others.
_places = threading.BoundedSemaphore(16)
_IS_SHORT = Errand.job_id.is_(None)


def ask[Answer](kind: str, request: object, answer: type[Answer]) -> Answer:
    """Have a worker run the task of this kind, and wait. Its failure is raised here."""
    if not _places.acquire(timeout=1):
        raise Unavailable("too many requests are waiting for a worker; try again in a moment")
    try:
        with writing("one row") as db:
            db.add(errand := Errand(kind=kind, request=errands.to_json(request)))
        try:
            return _wait_for(errand.id, answer)
        finally:
            with writing("one row") as db:
                db.execute(delete(Errand).where(Errand.id == errand.id))
    finally:
        _places.release()


def _wait_for[Answer](errand_id: int, answer: type[Answer]) -> Answer:
    started = time.monotonic()
    while (found := errands.answer_of(errand_id, answer)) is None:
        waited = time.monotonic() - started
        if waited > PATIENCE_SECONDS:
            raise Unavailable(f"no worker answered within {PATIENCE_SECONDS} s; try again later")
        if waited > _START_SECONDS:
            with reading() as db:
                if not any(living_workers(db).values()):
                    raise Unavailable("no worker is running; start `phonoscope worker --short`")
        time.sleep(min(0.2, max(0.01, waited / 50)))
    return found[0]


def answer_next(waited_seconds: float = 0) -> bool:
    """Run the oldest short request that has waited so long. False if there is none."""
    if not waited_seconds:
        return errands.run_next(_IS_SHORT)
    return errands.run_next(
        _IS_SHORT, Errand.created_at < now() - timedelta(seconds=waited_seconds)
    )


def clear_forsaken() -> None:
    """Those whose web process died while it waited."""
    is_old = Errand.created_at < now() - timedelta(seconds=2 * PATIENCE_SECONDS)
    with writing("one row") as db:
        db.execute(delete(Errand).where(_IS_SHORT, is_old))
