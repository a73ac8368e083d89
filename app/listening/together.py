"""Group commit: requests that arrive while one transaction is being written share the next."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

from app.errors import Unavailable

_LARGEST_GROUP = 500


class Together[Item, Result]:
    """A lone request waits for nothing, and one that waits holds none of the server's threads."""

    def __init__(self, write: Callable[[Sequence[Item]], Sequence[Result]]) -> None:
        """`write` commits all of its items or none."""
        self._write = write
        self._waiting: SimpleQueue[tuple[Item, Future[Result]]] = SimpleQueue()
        self._writer = ThreadPoolExecutor(1)

    async def submit(self, item: Item) -> Result:
        result: Future[Result] = Future()
        result.set_running_or_notify_cancel()  # A request that is given up is still written.
        self._waiting.put((item, result))
        self._writer.submit(self._write_what_waits)
        return await asyncio.wrap_future(result)

    def _write_what_waits(self) -> None:
        if size := min(self._waiting.qsize(), _LARGEST_GROUP):
            self._write_group([self._waiting.get() for _ in range(size)])

    def _write_group(self, group: list[tuple[Item, Future[Result]]]) -> None:
        try:
            results = self._write([item for item, _ in group])
        except Exception as error:
            for each in group:
                if len(group) == 1 or isinstance(error, Unavailable):
                    each[1].set_exception(error)
                else:
                    self._write_group([each])  # One request's fault must not fail the others.
        else:
            for (_, promised), result in zip(group, results, strict=True):
                promised.set_result(result)
