"""Making a Celery task of a kind of job."""

import threading
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from app.jobs.broker import celery
from app.jobs.lease import perform
from app.jobs.work import Publish
from phonoscope.progress import Progress

# Held while a job runs.
busy = threading.Lock()


def register(kind: str, request: type[BaseModel], work: Callable[[Any, Progress], Publish]) -> None:
    def task(job_id: int) -> None:
        with busy:
            perform(job_id, lambda stored, progress: work(request.model_validate(stored), progress))

    celery().task(task, name=kind)
