"""Prometheus metrics. Requests are counted by this process; the rest is read on demand."""

import logging
import time
from collections.abc import Iterator

from prometheus_client import REGISTRY, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import store
from app.database import now, reading
from app.jobs.heartbeat import living_workers
from app.jobs.tables import Errand, Job
from app.listening.tables import Vote

log = logging.getLogger(__name__)

_REQUESTS = Counter("phonoscope_requests", "Requests answered", ["route", "status"])
_SECONDS = Histogram("phonoscope_request_seconds", "Time to answer a request", ["route"])


class Observed:
    """Counts and logs each request under its route's name, because a path may hold a key."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            seconds = time.perf_counter() - started
            route = getattr(scope.get("route"), "name", None) or "other"
            _REQUESTS.labels(route, status).inc()
            _SECONDS.labels(route).observe(seconds)
            about = {"route": route, "status": status, "ms": round(1000 * seconds, 1)}
            log.log(logging.WARNING if status >= 500 else logging.INFO, "Request", extra=about)


class _State(Collector):
    def collect(self) -> Iterator[Metric]:
        with reading() as db:
            jobs = dict.fromkeys(("queued", "running", "done", "failed", "cancelled"), 0)
            jobs |= db.execute(select(Job.state, func.count()).group_by(Job.state)).all()
            yield _gauges("jobs", "Jobs in each state", "state", jobs)
            yield _gauges("workers", "Living workers", "queue", living_workers(db))
            oldest = db.scalar(select(func.min(Job.created_at)).where(Job.state == "queued"))
            waited = (now() - oldest).total_seconds() if oldest else 0
            yield _gauge("queue_seconds", "Age of the oldest queued job", waited)
            unfinished = db.scalar(select(func.count()).where(~Errand.finished))
            yield _gauge("errands", "Unfinished shards and short requests", unfinished)
            yield _gauge("votes", "Votes stored", db.scalar(select(func.count(Vote.trial_id))))
        yield _gauge("free_bytes", "Free space in the data folder", store.space().free)


def _gauge(name: str, meaning: str, value: float | None) -> Metric:
    return GaugeMetricFamily(f"phonoscope_{name}", meaning, value or 0)


def _gauges(name: str, meaning: str, label: str, values: dict[str, int]) -> Metric:
    family = GaugeMetricFamily(f"phonoscope_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


def exposition() -> bytes:
    return generate_latest(REGISTRY) + generate_latest(_State())
