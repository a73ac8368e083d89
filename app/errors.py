"""Failures that the service answers with a status of their own."""

from phonoscope.errors import PhonoscopeError


class NotFound(PhonoscopeError):
    pass


class Conflict(PhonoscopeError):
    """The request is sound, but the thing is in no state to take it."""


class Unavailable(PhonoscopeError):
    """The request is sound, but the server cannot take it now. It may be sent again."""


def one_line(error: BaseException) -> str:
    # pydantic's and FastAPI's validation errors share this method, and no base class.
    if callable(problems := getattr(error, "errors", None)):
        return "; ".join(
            f"{problem['loc'][-1]}: {problem['msg']}" if problem["loc"] else problem["msg"]
            for problem in problems()
        ).replace("Value error, ", "")
    text = next(iter(str(error).splitlines()), "")
    return (
        text if isinstance(error, PhonoscopeError | OSError) else f"{type(error).__name__}: {text}"
    )
