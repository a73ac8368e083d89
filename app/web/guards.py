"""What is checked of every request, and added to every response."""

from collections.abc import Callable
from functools import cache

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.settings import settings
from app.web.rates import Rate, address_of

_FORM_MB = 1
_HEADERS = {
    # Pico draws its ticks and arrows with data: images. A recording is played from a blob.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; media-src 'self' blob:;"
    " object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Permissions-Policy": "microphone=(self), camera=(), geolocation=()",
    "X-Content-Type-Options": "nosniff",
    # A listener's link is their key.
    "Referrer-Policy": "same-origin",
}


class Guards:
    def __init__(self, app: ASGIApp, answer: Callable[[Request, Exception], Response]) -> None:
        self._app, self._answer = app, answer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, app = Request(scope), self._app
        is_static = scope["path"].removeprefix(scope.get("root_path", "")).startswith("/static/")
        try:
            _check(request)
        except HTTPException as refusal:
            app = self._answer(request, refusal)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    _HEADERS | {"Cache-Control": "no-cache" if is_static else "no-store"}
                )
            await send(message)

        return await app(scope, _limited(request, receive), send_with_headers)


def _check(request: Request) -> None:
    if limit := settings().requests_a_minute:
        _requests(limit).spend(address_of(request))
    if request.method not in ("GET", "HEAD") and _is_from_elsewhere(request.headers):
        raise HTTPException(403, "the request came from another site's page")
    # PostgreSQL cannot hold or look for this character, nor a file's name contain it.
    if "\0" in request.scope["path"] or b"%00" in request.scope["query_string"]:
        raise HTTPException(422, "the address holds a NUL character")


@cache
def _requests(a_minute: int) -> Rate:
    return Rate(f"{a_minute} per minute", "requests from one address")


def _is_from_elsewhere(headers: Headers) -> bool:
    """SameSite cookies would still be sent from another port of the same host."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    # A proxy may rewrite Host. Another site's page cannot make a browser send the other header.
    hosts = headers.get("host"), headers.get("x-forwarded-host")
    return "origin" in headers and headers["origin"].partition("://")[2] not in filter(None, hosts)


def allow_upload(request: Request) -> None:
    """For the rest of this request. Call it only once the sender is known."""
    request.state.limit_mb = settings().max_upload_mb


def _limited(request: Request, receive: Receive) -> Receive:
    """Refuses before the first byte if the length is declared, and else at the limit."""
    declared, received = int(request.headers.get("content-length", 0)), 0
    request.state.limit_mb = _FORM_MB

    def require_room(size: int) -> None:
        if size > (limit := request.state.limit_mb) * 2**20:
            raise HTTPException(413, f"the request is over the limit of {limit} MB")

    async def receive_within_limit() -> Message:
        nonlocal received
        require_room(declared)
        message = await receive()
        received += len(message.get("body", b""))
        require_room(received)
        return message

    return receive_within_limit
