"""Spreading work that releases the GIL over the cores."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from joblib import cpu_count

from phonoscope.progress import Progress

# Each thread may hold a long utterance's activations; this bounds memory on large machines.
MAX_THREADS = 8


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], stage: str, progress: Progress
) -> Iterator[Result]:
    """Yield `work(item)` in order. Few items run ahead, so stopping is prompt and memory flat."""
    threads = min(cpu_count(), MAX_THREADS)
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        progress(stage, 0, len(items))
        for done in range(len(items)):
            ahead = items[done + len(running) : done + 4 * threads]
            running.extend(pool.submit(work, item) for item in ahead)
            yield running.popleft().result()
            progress(stage, done + 1, len(items))
    finally:
        pool.shutdown(cancel_futures=True)
