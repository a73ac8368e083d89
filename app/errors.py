"""Failures that the service answers with a status of their own."""

import errno

from phonoscope.errors import PhonoscopeError

DISK_FULL = "the disk is full; free some space and try again"


class NotFound(PhonoscopeError):
    pass


class Conflict(PhonoscopeError):
    """The request is sound, but the thing is in no state to take it."""


class Unavailable(PhonoscopeError):
    """The request is sound, but the server cannot take it now. It may be sent again."""


def is_disk_full(error: BaseException | None) -> bool:
    while error and getattr(error, "errno", None) not in (errno.ENOSPC, errno.EDQUOT):
        error = error.__cause__
    return error is not None


def one_line(error: BaseException) -> str:
    if is_disk_full(error):
        return DISK_FULL
    # pydantic's and FastAPI's validation errors share this method, and no base class.
    if callable(problems := getattr(error, "errors", None)):
        return "; ".join(
            f"{problem['loc'][-1]}: {problem['msg']}" if problem["loc"] else problem["msg"]
            for problem in problems()
        ).replace("Value error, ", "")
    # It may quote a file, and must be fit to store.
    text = (
        next(iter(str(error).splitlines()), "").replace("\0", "").encode(errors="replace").decode()
    )
    return (
        text if isinstance(error, PhonoscopeError | OSError) else f"{type(error).__name__}: {text}"
    )
