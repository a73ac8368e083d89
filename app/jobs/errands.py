"""Claiming and running errands, which short requests and shards both are.

Workers find them by polling the table: a ring through the broker would take longer than most do.
An errand whose worker dies is run again, so its work must be safe to repeat.
"""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python
from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from app.custody.locks import files_in_use
from app.database import now, reading, writing
from app.errors import one_line
from app.jobs.heartbeat import beating, expiry
from app.jobs.tables import Errand
from app.settings import settings
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress, unreported

log = logging.getLogger(__name__)


class Lost(Exception):
    """The work was cancelled, or given to another worker."""


@dataclass(frozen=True)
class Task[Request, Answer]:
    """A kind of errand. Its request and answer are of any types that pydantic reads from JSON."""

    kind: str
    request: type[Request]
    answer: type[Answer]
    work: Callable[[Request, Progress], Answer]

    def run(self, request: str, progress: Progress) -> str:
        return to_json(self.work(from_json(request, self.request), progress))


# What this process can run for others. The worker's modules fill it.
known: dict[str, Task[Any, Any]] = {}


def to_json(value: object) -> str:
    # pydantic alone would write NaN as null.
    return json.dumps(to_jsonable_python(value, by_alias=True))


def from_json[Answer](text: str, kind: type[Answer]) -> Answer:
    return TypeAdapter(kind).validate_json(text)


def is_free() -> ColumnElement[bool]:
    return ~Errand.finished & (Errand.lease_until.is_(None) | (Errand.lease_until < now()))


def run_next(*wanted: ColumnElement[bool]) -> bool:
    """Run the oldest such errand that nobody holds. False if there is none."""
    with reading() as db:
        query = select(Errand.id, Errand.kind).where(is_free(), *wanted)
        found = db.execute(query.order_by(Errand.id).limit(1)).first()
    if found is None or found.kind not in known:
        return False
    run(found.id, known[found.kind], unreported)
    return True


def run(errand_id: int, task: Task[Any, Any], progress: Progress) -> None:
    """Does nothing if another worker holds the errand or has finished it."""
    with writing("one row") as db:
        claim = update(Errand).where(Errand.id == errand_id, is_free())
        claim = claim.values(attempt=Errand.attempt + 1, lease_until=expiry())
        claimed = db.execute(claim.returning(Errand.attempt, Errand.request)).first()
    if claimed is None:
        return
    held = update(Errand).where(Errand.id == errand_id, Errand.attempt == claimed.attempt)
    is_lost = False

    def renew(db: Session) -> None:
        nonlocal is_lost
        is_lost = db.scalar(held.values(lease_until=expiry()).returning(Errand.id)) is None

    def report(stage: str, done: int, total: int) -> None:
        if is_lost:
            raise Lost
        progress(stage, done, total)

    with beating(renew, settings().lease_seconds / 4):
        try:
            with files_in_use():
                outcome = {"answer": task.run(claimed.request, report)}
        except Lost:
            return
        except Exception as error:
            if not isinstance(error, PhonoscopeError):
                log.exception("An errand of the kind %s failed", task.kind)
            outcome = {"error": one_line(error)}
        with writing("one row") as db:
            db.execute(held.values(finished=True, **outcome))


def answer_of[Answer](errand_id: int, kind: type[Answer]) -> tuple[Answer] | None:
    """None until it is finished. Raises its failure."""
    with reading() as db:
        query = select(Errand.finished, Errand.error, Errand.answer)
        found = db.execute(query.where(Errand.id == errand_id)).first()
    if found is None:
        raise Lost
    if found.error is not None:
        raise PhonoscopeError(found.error)
    return (from_json(found.answer, kind),) if found.finished else None
