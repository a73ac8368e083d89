"""What every page needs: templates, links, redirects, cookies and downloads."""

import math
from base64 import b64encode
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from pathlib import PurePath
from typing import Annotated, Any

import jinja2
from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from sqlalchemy.orm import Session

from app.corpora.service import PLAYER_LEAD_SECONDS
from app.database import reading
from app.errors import one_line
from app.web import formats
from phonoscope import ipa

_MEDIA_TYPES = {
    ".csv": "text/csv", ".tsv": "text/tab-separated-values", ".txt": "text/plain",
    ".tex": "text/x-tex", ".svg": "image/svg+xml", ".zip": "application/zip",
    ".json": "application/json", ".html": "text/html",
}  # fmt: skip

templates = jinja2.Environment(
    loader=jinja2.PackageLoader("phonoscope_templates", "."),
    autoescape=jinja2.select_autoescape(("html", "svg")),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters |= {
    name: getattr(formats, name)
    for name in ("percent", "decimal", "duration", "times", "sentence", "ipa", "inputs", "tex")
}
templates.filters |= {"counted": formats.count, "one_line": one_line}
templates.filters["base64"] = lambda content: b64encode(content).decode()
templates.globals |= {
    "math": math,
    "zip": zip,
    "ipa_chart": ipa,
    "player_lead": PLAYER_LEAD_SECONDS,
}


def _session() -> Iterator[Session]:
    with reading() as db:
        yield db


# For reading only. Writes use `writing()`, which commits before the response is made.
Db = Annotated[Session, Depends(_session)]


def url(request: Request, route: str, **parameters: Any) -> str:
    path = _path_pattern(request.app, route, *parameters).format(**parameters)
    return f"{request.scope.get('root_path', '')}{path}"


@cache
def _path_pattern(app: FastAPI, route: str, *names: str) -> str:
    """Looked up once: a page holds hundreds of links, and each search walks every route."""
    return app.url_path_for(route, **{name: f"{{{name}}}" for name in names})


def render(template: str, **context: Any) -> str:
    return templates.get_template(template).render(context)


def page(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    shared = {
        "request": request,
        "account": getattr(request.state, "account", None),
        "url": lambda route, **parameters: url(request, route, **parameters),
        "static": lambda path: f"{request.scope.get('root_path', '')}/static/{path}",
    }
    return HTMLResponse(render(template, **shared, **context), status)


def redirect(request: Request, route: str, suffix: str = "", **parameters: Any) -> Response:
    return redirect_to(request, url(request, route, **parameters) + suffix)


def redirect_to(request: Request, destination: str) -> Response:
    if "HX-Request" in request.headers:
        return Response(headers={"HX-Redirect": destination})
    return RedirectResponse(destination, 303)


def set_cookie(
    request: Request,
    response: Response,
    name: str,
    value: str,
    lifetime: timedelta,
    path: str | None = None,
) -> None:
    is_https = request.url.scheme == "https"
    response.set_cookie(
        name,
        value,
        int(lifetime.total_seconds()),
        # Under a prefix, the host's other applications are not sent our cookies.
        path=path or url(request, "home"),
        secure=is_https,
        httponly=True,
        samesite="lax",
    )


def wav(content: bytes) -> Response:
    return Response(content, media_type="audio/wav")


def download(content: str | bytes, filename: str) -> Response:
    """`filename` is ours, never a user's."""
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(content, media_type=_MEDIA_TYPES[PurePath(filename).suffix], headers=headers)
