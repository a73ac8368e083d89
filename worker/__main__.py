"""Start a worker: `phonoscope worker` runs this."""

import os
import sys
import threading

from app.settings import settings


def _exit_with_parent() -> None:
    # The pipe closes however the server ends, SIGKILL included. The lease looks after the job.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


def main() -> None:
    queue = "short" if "--short" in sys.argv else "long"
    # Listeners and short requests come first. Threads that imports start must inherit this.
    if queue == "long" and hasattr(os, "nice"):
        os.nice(settings().worker_niceness)
    if "--with-parent" in sys.argv:
        threading.Thread(target=_exit_with_parent, daemon=True).start()
    from worker.running import run

    run(queue)


if __name__ == "__main__":
    main()
