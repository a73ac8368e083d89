"""Serving behind a proxy, at the address that PHONOSCOPE_PUBLIC_URL gives."""

from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send


class AtPublicAddress:
    """Makes a request look as the browser sent it, so that links, cookies and redirects are right.

    It needs none of the proxy's headers, so none can be forged or forgotten.
    """

    def __init__(self, app: ASGIApp, public_url: str) -> None:
        self._app = app
        self._public = urlsplit(public_url)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            prefix = self._public.path
            # Some proxies take the prefix off, and some pass it on.
            if not f"{scope['path']}/".startswith(f"{prefix}/"):
                scope["path"] = prefix + scope["path"]
                scope["raw_path"] = prefix.encode() + scope["raw_path"]
            scope["root_path"], scope["scheme"] = prefix, self._public.scheme
            MutableHeaders(scope=scope)["host"] = self._public.netloc
        await self._app(scope, receive, send)
