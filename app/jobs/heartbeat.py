"""Showing that a worker is alive, and which workers are."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from app.database import now, writing
from app.errors import one_line
from app.jobs.tables import Worker
from app.settings import settings

log = logging.getLogger(__name__)

SIGN_OF_LIFE_SECONDS = 5
_SILENCE = timedelta(seconds=4 * SIGN_OF_LIFE_SECONDS)


def expiry() -> datetime:
    return now() + timedelta(seconds=settings().lease_seconds)


@contextmanager
def beating(beat: Callable[[Session], object], seconds: float) -> Iterator[None]:
    """Call `beat` in a transaction of its own, every so often, while the block runs."""
    ended = threading.Event()

    def keep_beating() -> None:
        while not ended.wait(seconds):
            try:
                with writing("one row") as db:
                    beat(db)
            except Exception as error:
                log.warning("A heartbeat failed: %s", one_line(error))

    thread = threading.Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def show_life(db: Session, queue: str) -> None:
    db.execute(delete(Worker).where(Worker.seen_at < now() - _SILENCE))
    db.merge(Worker(name=f"{socket.gethostname()}:{os.getpid()}", queue=queue, seen_at=now()))


def living_workers(db: Session, on_this_machine: bool = False) -> dict[str, int]:
    """How many serve each queue."""
    query = select(Worker.queue, func.count()).where(Worker.seen_at >= now() - _SILENCE)
    if on_this_machine:
        query = query.where(Worker.name.startswith(f"{socket.gethostname()}:", autoescape=True))
    counts = db.execute(query.group_by(Worker.queue))
    return {"long": 0, "short": 0} | dict(counts.all())
