"""From `phonoscope serve`, with its workers, until a page has been answered."""

import statistics
import time

import httpx2

from benchmarks.lab import DATABASES, Lab, new_lab, until

_RESTARTS = 5


def timed_start(lab: Lab) -> tuple[float, float]:
    def page() -> bool:
        try:
            return client.get(f"{lab.address}/sign-in").is_success
        except httpx2.ConnectError:
            return False

    with httpx2.Client(trust_env=False, timeout=60) as client:
        started = time.perf_counter()
        lab.start("web")
        until(page, seconds=60, pause=0.02)
        times = time.perf_counter() - started, lab.cpu_seconds("web")
    lab.kill("web")
    time.sleep(2)  # Its workers end when they notice.
    return times


def main() -> None:
    for database in DATABASES:
        with new_lab(database) as lab:
            lab.services["web"]["command"].remove("--no-worker")
            first, *later = (timed_start(lab) for _ in range(1 + _RESTARTS))
        for kind, starts in {"an empty database": [first], "a restart": later}.items():
            seconds, cpu = map(statistics.median, zip(*starts, strict=True))
            print(f"{database}, {kind}: {seconds:.2f} s ({cpu:.2f} s of the server's CPU time)")


if __name__ == "__main__":
    main()
