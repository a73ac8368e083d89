"""What a worker does all day."""

import logging
import os
import threading
import time
from collections.abc import Callable
from functools import partial

from celery.signals import setup_logging

import app.tables  # noqa: F401
import worker.tasks  # noqa: F401
from app.assessments.answering import warm_up
from app.database import engine, writing
from app.errors import one_line
from app.jobs import heartbeat, shards, short
from app.jobs.broker import celery
from app.jobs.lease import recover
from app.operations.logs import start_logging
from worker.registry import busy

log = logging.getLogger(__name__)

_RECOVERY_SECONDS = 3
_HELPING_SECONDS = 1
# A short request that has waited this long has no worker of its own, or one that is swamped.
_STAND_IN_SECONDS = 3


def _repeat(step: Callable[[], object], seconds: float) -> None:
    """For ever: at once after a step that returns true, and otherwise after a pause."""
    while True:
        try:
            if not step():
                time.sleep(seconds)
        except Exception as error:
            log.warning("The worker will try again: %s", one_line(error))
            time.sleep(_RECOVERY_SECONDS)


def _in_background(step: Callable[[], object], seconds: float) -> None:
    threading.Thread(target=_repeat, args=[step, seconds], daemon=True).start()


def _show_life(queue: str) -> None:
    with writing("one row") as db:
        heartbeat.show_life(db, queue)


def _recover_if_idle() -> None:
    if not busy.locked():
        recover()


def _help_with_a_shard() -> bool:
    with busy:
        return shards.help_once()


def _answer_short_requests() -> None:
    try:
        warm_up()  # So that the first request is as quick as the rest.
    except Exception as error:
        log.warning("The model will be loaded at the first request: %s", one_line(error))
    _repeat(short.answer_next, short.POLLING_SECONDS)


def _perform_jobs() -> None:
    _in_background(_recover_if_idle, _RECOVERY_SECONDS)
    _in_background(_help_with_a_shard, _HELPING_SECONDS)
    _in_background(partial(short.answer_next, _STAND_IN_SECONDS), _HELPING_SECONDS)
    # The prefork pool breaks numba's and torch's threads. For more at once, start more workers.
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    # Celery's warning about root concerns pickle, which is not accepted.
    os.environ.setdefault("C_FORCE_ROOT", "1")
    # With a receiver for this signal, Celery leaves our logging alone.
    setup_logging.connect(lambda **_: None, weak=False)
    celery().worker_main(["--quiet", "worker", *options])


def run(queue: str) -> None:
    start_logging(f"{queue} worker")
    engine()
    _in_background(partial(_show_life, queue), heartbeat.SIGN_OF_LIFE_SECONDS)
    _in_background(short.clear_forsaken, short.PATIENCE_SECONDS)
    if queue == "short":
        _answer_short_requests()
    else:
        _perform_jobs()
