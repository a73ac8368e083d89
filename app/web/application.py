"""The FastAPI application: which routes are public, and how failures are answered."""

from urllib.parse import quote

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from app.accounts import access, admin
from app.accounts import views as accounts
from app.annotation import api as annotation_api
from app.annotation import views as annotation
from app.assessments import api as assessments_api
from app.assessments import views as assessments
from app.corpora import api as corpora_api
from app.corpora import views as corpora
from app.custody import api as custody_api
from app.custody import views as custody
from app.detectors import api as detectors_api
from app.detectors import views as detectors
from app.errors import Conflict, NotFound, Unavailable, one_line
from app.experiments import api as experiments_api
from app.experiments import views as experiments
from app.explore import api as explore_api
from app.explore import views as explore
from app.jobs import api as jobs_api
from app.jobs import views as jobs
from app.listening import views as listening
from app.models import api as models_api
from app.models import views as models
from app.operations import views as operations
from app.phoneme_sets import api as sets_api
from app.phoneme_sets import views as sets
from app.runs import api as runs_api
from app.runs import views as runs
from app.studies import api as studies_api
from app.studies import views as studies
from app.web.guards import Guards
from app.web.pages import page, redirect, url
from phonoscope import __version__
from phonoscope.errors import PhonoscopeError

_STATUSES: dict[type[Exception], int] = {
    access.NotSignedIn: 401,
    access.Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    Unavailable: 503,
}


def create_app(pages_in_schema: bool = False) -> FastAPI:
    """OpenAPI describes REST alone, unless a fuzzer is to learn of the pages too."""
    app = FastAPI(
        title="Phonoscope",
        version=__version__,
        openapi_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.add_middleware(Guards, answer=_answer_failure)
    for kind in (PhonoscopeError, ValidationError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _answer_failure)
    for folder in ("css", "js", "vendor"):
        app.mount(f"/static/{folder}", StaticFiles(packages=[("phonoscope_static", folder)]))
    for public in (listening.router, accounts.public, operations.public):
        app.include_router(
            public, dependencies=[Depends(access.anyone)], include_in_schema=pages_in_schema
        )
    app.include_router(
        admin.router, dependencies=[Depends(access.admin)], include_in_schema=pages_in_schema
    )
    any_account = [Depends(access.annotator)]
    for router in (accounts.router, annotation.for_annotators):
        app.include_router(router, dependencies=any_account, include_in_schema=pages_in_schema)
    app.include_router(annotation_api.for_annotators, prefix="/api/v1", dependencies=any_account)

    private = APIRouter(dependencies=[Depends(access.researcher)])
    for feature in (
        corpora,
        runs,
        explore,
        annotation,
        sets,
        studies,
        models,
        jobs,
        assessments,
        detectors,
        experiments,
        custody,
        operations,
    ):
        private.include_router(feature.router, include_in_schema=pages_in_schema)
    for feature in (
        corpora_api,
        runs_api,
        explore_api,
        annotation_api,
        sets_api,
        studies_api,
        models_api,
        jobs_api,
        assessments_api,
        detectors_api,
        experiments_api,
        custody_api,
    ):
        private.include_router(feature.router, prefix="/api/v1")

    @private.get("/openapi.json", include_in_schema=False)
    def openapi() -> Response:
        return JSONResponse(app.openapi())

    app.include_router(private)
    return app


def _answer_failure(request: Request, error: Exception) -> Response:
    response = _failure(request, error)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _failure(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    else:
        status, message = _STATUSES.get(type(error), 422), one_line(error)
    is_htmx = "HX-Request" in request.headers
    if not (is_htmx or "text/html" in request.headers.get("Accept", "")):
        return JSONResponse(
            {"detail": message}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None
        )
    if status == 401:
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return redirect(
            request,
            "sign_in_page",
            f"?next={quote(wanted)}" if request.method == "GET" and not is_htmx else "",
        )
    if isinstance(error, access.Forbidden) and request.url.path == url(request, "home"):
        return redirect(request, "queues_page")
    if is_htmx:
        return JSONResponse({"detail": message}, status)
    return page(request, "error.html", status, message=message)
