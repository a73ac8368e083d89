"""The listener's page and its requests. A link is all the authority that they need."""

import re
from datetime import timedelta
from functools import cache
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import JSONResponse
from sqlalchemy import select

from app import store
from app.database import reading, writing
from app.errors import NotFound
from app.listening import enrolment, service
from app.listening.screens import step_of
from app.listening.tables import Trial
from app.listening.together import Together
from app.web.pages import Db, page, redirect, set_cookie, url, wav
from phonoscope.listening import huggins

router = APIRouter(prefix="/listen")
Secret = Annotated[str, Path(pattern=r"^[^\x00]*$")]

_COOKIE, _COOKIE_LIFETIME = "listener", timedelta(days=365)
_PROLIFIC = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
_volume_sample = cache(huggins.volume_sample)
_answers = Together(service.answer)


def _prolific(request: Request) -> dict[str, str]:
    given = {name.upper(): value.strip() for name, value in request.query_params.items()}
    # An unfilled placeholder such as {{%PROLIFIC_PID%}} would make every listener the same one.
    return {
        name: given[name]
        for name in _PROLIFIC
        if re.fullmatch(r"[\w.@-]{1,100}", given.get(name, ""))
    }


@router.get("/{link}")
def listen_page(request: Request, db: Db, link: Secret) -> Response:
    """`link` is a study's open link, or one listener's own."""
    if study := enrolment.by_open_link(db, link):
        listener = enrolment.returning(
            db, study, request.cookies.get(_COOKIE, ""), _prolific(request).get("PROLIFIC_PID")
        )
    else:
        listener = enrolment.by_key(db, link)
        study = listener.study
    minutes = study.design.minutes(len(study.candidates))
    return page(
        request,
        "listening/listen.html",
        study=study,
        listener=listener,
        minutes=minutes,
        by_cookie=link == study.link and "PROLIFIC_PID" not in _prolific(request),
        training=service.TRAINING,
    )


@router.post("/{link}/join")
def join(request: Request, link: Secret) -> Response:
    """Consent, through the open link. Nothing is stored before it."""
    prolific = _prolific(request)
    with writing("listening") as db:
        if (study := enrolment.by_open_link(db, link)) is None:
            raise NotFound(enrolment.UNKNOWN_LINK)
        known = enrolment.returning(
            db, study, request.cookies.get(_COOKIE, ""), prolific.get("PROLIFIC_PID")
        )
        listener = known or enrolment.join(db, study, prolific)
        (screen,) = service.take(db, [(listener, service.Consent(step="consent"))])
    response = JSONResponse(screen)
    set_cookie(
        request,
        response,
        _COOKIE,
        screen["key"],
        _COOKIE_LIFETIME,
        path=url(request, "listen_page", link=link),
    )
    return response


@router.post("/{link}/leave")
def leave(request: Request, link: Secret) -> Response:
    """Forget who used this browser, so that the next person starts afresh."""
    response = redirect(request, "listen_page", link=link)
    response.delete_cookie(_COOKIE, path=quote(url(request, "listen_page", link=link), "/%"))
    return response


@router.post("/{key}/answers")
async def answer(key: Secret, given: service.Answer) -> Response:
    if (screen := await _answers.submit((key, given))) is None:
        raise NotFound(enrolment.UNKNOWN_LINK)
    return JSONResponse(screen)


@router.post("/{key}/withdraw")
def withdraw(key: Secret) -> Response:
    enrolment.withdraw(key)
    return JSONResponse({"step": "withdrawn"})


@router.get("/{key}/clips/{trial}")
def clip(key: Secret, trial: Secret) -> Response:
    # Not `Db`, which would keep a connection until a slow listener has received the clip.
    with reading() as db:
        listener = enrolment.by_key(db, key)
        own = db.scalar(select(Trial).filter_by(key=trial, listener_id=listener.id))
        if own is None or step_of(listener) != "trial":
            raise NotFound("there is no such clip")
    # Sent as bytes: a file response's ETag and date would show which clips were cut together.
    return wav(store.path_of("clips", own.clip.audio).read_bytes())


@router.get("/{key}/headphones/{index}")
def headphone_trial(
    db: Db, key: Secret, index: Annotated[int, Path(ge=0, lt=huggins.TRIALS * huggins.ATTEMPTS)]
) -> Response:
    return wav(huggins.stimulus(enrolment.by_key(db, key).seed, index))


@router.get("/{key}/volume")
def volume(db: Db, key: Secret) -> Response:
    enrolment.by_key(db, key)
    return wav(_volume_sample())
