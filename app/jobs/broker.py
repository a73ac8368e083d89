"""The Celery application, through which a worker hears that a job waits."""

import logging
from functools import cache

from celery import Celery
from filelock import FileLock

from app.settings import settings

log = logging.getLogger(__name__)


@cache
def celery() -> Celery:
    home = settings().home
    application = Celery(
        "phonoscope", broker=settings().broker_url or f"sqla+sqlite:///{home / 'broker.db'}"
    )
    application.conf.update(
        task_default_queue="phonoscope",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    if not settings().broker_url:
        # Two processes that both find the broker's tables missing would both make them.
        with FileLock(home / "broker.lock"), application.connection_for_write() as connection:
            connection.default_channel.queue_declare("phonoscope")
    return application


def ring(kind: str, job_id: int) -> None:
    """A ring that is lost does no harm: idle workers ring again for every job that waits."""
    try:
        with celery().connection_for_write(transport_options={"max_retries": 0}) as connection:
            celery().send_task(kind, args=[job_id], connection=connection)
    except Exception as error:
        log.warning("The broker did not take job %s, which stays queued: %s", job_id, error)
