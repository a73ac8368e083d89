"""Start a worker: `phonoscope worker` runs this."""

import logging
import os
import sys
import threading
import time

import app.tables  # noqa: F401
import worker.tasks  # noqa: F401
from app.database import engine
from app.jobs.broker import celery
from app.jobs.lease import recover
from worker.registry import busy

_RECOVERY_SECONDS = 3


def _recover_while_idle() -> None:
    while True:
        try:
            if not busy.locked():
                recover()
        except Exception:
            logging.exception("Looking for abandoned jobs failed")
        time.sleep(_RECOVERY_SECONDS)


def _exit_with_parent() -> None:
    # The pipe closes however the server ends, SIGKILL included. The lease looks after the job.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def main() -> None:
    engine()
    threading.Thread(target=_recover_while_idle, daemon=True).start()
    if "--with-parent" in sys.argv:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The prefork pool breaks numba's and torch's threads. For more at once, start more workers.
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    # Celery's warning about root concerns pickle, which is not accepted.
    os.environ.setdefault("C_FORCE_ROOT", "1")
    celery().worker_main(["--quiet", "worker", "--loglevel=WARNING", *options])


if __name__ == "__main__":
    main()
