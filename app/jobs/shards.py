"""Spreading one job over all workers.

The worker that holds the job runs its shards in order, and idle workers take some of them. So it
waits only for a shard that a living worker is running, and one worker alone never waits. Finished
shards outlive a killed attempt, and are deleted when the job stops.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from app.database import reading, writing
from app.jobs import errands
from app.jobs.errands import Task
from app.jobs.tables import Errand, Job
from phonoscope.progress import Progress

# Some seconds of work: little to lose with a worker, and much beside the cost of a claim.
UTTERANCES = 64
_POLLING_SECONDS = 0.2

# The job that this thread performs. A command has none, and runs every shard itself.
current_job: ContextVar[int | None] = ContextVar("current_job", default=None)


def spread[Item, Answer](
    task: Task[list[Item], Answer], items: Sequence[Item], stage: str, progress: Progress
) -> Iterator[Answer]:
    """Cut `items` into shards, and yield each shard's answer in order."""
    return spread_as(task, list, items, stage, progress)


def spread_as[Item, Request, Answer](
    task: Task[Request, Answer],
    request_for: Callable[[Sequence[Item]], Request],
    items: Sequence[Item],
    stage: str,
    progress: Progress,
) -> Iterator[Answer]:
    """The same, for a task whose request holds more than its items."""
    cuts = [items[first : first + UTTERANCES] for first in range(0, len(items), UTTERANCES)]
    requests = [errands.to_json(request_for(cut)) for cut in cuts]
    job_id = current_job.get()
    if job_id is None or len(cuts) < 2:
        for number, request in enumerate(requests):
            report = _after(number * UTTERANCES, len(items), stage, progress)
            yield errands.from_json(task.run(request, report), task.answer)
        return

    sizes = dict(zip(_offer(job_id, task.kind, requests), map(len, cuts), strict=True))
    for shard in sizes:
        while (found := errands.answer_of(shard, task.answer)) is None:
            _advance(job_id, task, sizes, stage, progress)
        yield found[0]
    progress(stage, len(items), len(items))


def help_once() -> bool:
    """Run one shard of another worker's job. False if none is free, or a whole job waits."""
    running = select(Job.id).where(Job.state == "running")
    any_waits = select(Job.id).where(Job.state == "queued").exists()
    return errands.run_next(Errand.job_id.in_(running), ~any_waits)


def clear(db: Session) -> None:
    """Delete the shards of every job that has stopped."""
    stopped = select(Job.id).where(Job.state.not_in(("queued", "running")))
    db.execute(delete(Errand).where(Errand.job_id.in_(stopped)))


def _offer(job_id: int, kind: str, requests: list[str]) -> list[int]:
    """The id of each request's shard. Those of an earlier attempt are used again."""
    is_own = (Errand.job_id == job_id, Errand.kind == kind)
    with writing("one row") as db:
        earlier = dict(db.execute(select(Errand.request, Errand.id).where(*is_own)).all())
        shards = [
            db.get_one(Errand, earlier.pop(request))
            if request in earlier
            else Errand(job_id=job_id, kind=kind, request=request)
            for request in requests
        ]
        db.execute(delete(Errand).where(Errand.id.in_(earlier.values()), ~Errand.finished))
        db.add_all(shards)
    return [shard.id for shard in shards]


def _advance(
    job_id: int, task: Task[Any, Any], sizes: dict[int, int], stage: str, progress: Progress
) -> None:
    """Run the first free shard, or wait a moment if others hold them all."""
    with reading() as db:
        query = select(Errand.id, Errand.finished, errands.is_free()).where(Errand.job_id == job_id)
        shards = [row for row in db.execute(query.order_by(Errand.id)) if row.id in sizes]
    done = sum(sizes[shard] for shard, finished, _ in shards if finished)
    report = _after(done, sum(sizes.values()), stage, progress)
    report(stage, 0, 0)
    if free := [shard for shard, _, is_free in shards if is_free]:
        errands.run(free[0], task, report)
    else:
        time.sleep(_POLLING_SECONDS)


def _after(earlier: int, total: int, stage: str, progress: Progress) -> Progress:
    """Shows a shard's progress as the whole job's."""
    return lambda _stage, done, _total: progress(stage, min(earlier + done, total), total)
