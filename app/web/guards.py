"""What is checked of every request, and added to every response."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.settings import settings

_UPLOAD_PATHS = re.compile(r"/(corpora|posteriorgrams|from-clips)$")
_FORM_MB = 1
_HEADERS = {
    # Pico draws its ticks and arrows with data: images.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src"
    " 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # A listener's link is their key.
    "Referrer-Policy": "same-origin",
}


class Guards:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit_mb = settings().max_upload_mb if _UPLOAD_PATHS.search(scope["path"]) else _FORM_MB
        answer: ASGIApp = RequestBodyLimitMiddleware(self._app, limit_mb * 2**20)
        if scope["method"] not in ("GET", "HEAD") and _is_from_elsewhere(headers):
            answer = JSONResponse({"detail": "the request came from another site's page"}, 403)
        elif int(headers.get("content-length", 0)) > limit_mb * 2**20:
            answer = JSONResponse(
                {"detail": f"the request is over the limit of {limit_mb} MB"}, 413
            )

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                is_static = scope["path"].removeprefix(root_path).startswith("/static/")
                MutableHeaders(scope=message).update(
                    _HEADERS | {"Cache-Control": "no-cache" if is_static else "no-store"}
                )
            await send(message)

        root_path = scope.get("root_path", "")
        return await answer(scope, receive, send_with_headers)


def _is_from_elsewhere(headers: Headers) -> bool:
    """SameSite cookies would still be sent from another port of the same host."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")
