"""The Celery application, through which a worker hears that a job waits."""

import logging
from functools import cache

from celery import Celery
from filelock import FileLock
from kombu.connection import Connection
from kombu.exceptions import OperationalError

from app.errors import Unavailable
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
    if settings().broker_url.startswith("redis"):
        # A machine that has vanished must not hold up the request that rings.
        application.conf.broker_transport_options = {
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
        }
    if not settings().broker_url:
        # Two processes that both find the broker's tables missing would both make them.
        with FileLock(home / "broker.lock"), application.connection_for_write() as connection:
            connection.default_channel.queue_declare("phonoscope")
    return application


def ring(kind: str, job_id: int) -> None:
    """A ring that is lost does no harm: idle workers ring again for every job that waits."""
    try:
        with _connection() as connection:
            celery().send_task(kind, args=[job_id], connection=connection)
    except Exception as error:
        log.warning("The broker did not take job %s, which stays queued: %s", job_id, error)


def reach() -> str:
    """The broker's kind, if it answers."""
    with _connection() as connection:
        try:
            connection.ensure_connection(max_retries=0)
        except OperationalError as error:
            raise Unavailable(f"the broker cannot be reached, so jobs wait ({error})") from error
        return str(connection.transport.driver_name)


def _connection() -> Connection:
    connection: Connection = celery().connection_for_write(transport_options={"max_retries": 0})
    return connection
