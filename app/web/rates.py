"""Limits on how often a thing may be asked. Each web process counts in its own memory."""

import math
import time
from functools import cache
from pathlib import Path

from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.exceptions import HTTPException
from starlette.requests import Request

from app.settings import settings


class Rate:
    def __init__(self, limit: str, of: str) -> None:
        """`limit` is such as "10 per 15 minutes"."""
        self._item, self._of, self._limit = parse(limit), of, limit

    def spend(self, *who: str) -> None:
        if not _counts(settings().home).hit(self._item, self._of, *who):
            raise self._refusal(who)

    def require_room(self, *who: str) -> None:
        if not _counts(settings().home).test(self._item, self._of, *who):
            raise self._refusal(who)

    def forget(self, *who: str) -> None:
        _counts(settings().home).clear(self._item, self._of, *who)

    def _refusal(self, who: tuple[str, ...]) -> HTTPException:
        window = _counts(settings().home).get_window_stats(self._item, self._of, *who)
        seconds = max(math.ceil(window.reset_time - time.time()), 1)
        wait = f"{seconds} s" if seconds <= 90 else f"{math.ceil(seconds / 60)} minutes"
        return HTTPException(
            429,
            f"too many {self._of}: the limit is {self._limit}; try again in {wait}",
            {"Retry-After": str(seconds)},
        )


@cache
def _counts(_home: Path) -> FixedWindowRateLimiter:
    return FixedWindowRateLimiter(MemoryStorage())


def address_of(request: Request) -> str:
    """Behind a trusted proxy, the server has put the visitor's address here."""
    return request.client.host if request.client else ""
