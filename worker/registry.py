"""Telling the worker what it can do: kinds of job, of shard and of short request."""

import threading
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from app.jobs import errands
from app.jobs.broker import celery
from app.jobs.lease import perform
from app.jobs.work import Publish
from phonoscope.progress import Progress

# Held while a job or a shard runs.
busy = threading.Lock()


def register(kind: str, request: type[BaseModel], work: Callable[[Any, Progress], Publish]) -> None:
    def task(job_id: int) -> None:
        with busy:
            perform(job_id, lambda stored, progress: work(request.model_validate(stored), progress))

    celery().task(task, name=kind)


def register_shards(task: errands.Task[Any, Any]) -> None:
    errands.known[task.kind] = task


def register_short[Request, Answer](
    kind: str, request: type[Request], answer: type[Answer], work: Callable[[Request], Answer]
) -> None:
    errands.known[kind] = errands.Task(kind, request, answer, lambda asked, _: work(asked))
