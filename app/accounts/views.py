"""Signing in and out, and one's own account."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy.orm import Session

from app.accounts import service
from app.accounts.access import Researcher, session_cookie
from app.accounts.tables import Account
from app.database import get, reading, writing
from app.web.pages import page, redirect, set_cookie, url
from phonoscope.errors import PhonoscopeError

public = APIRouter()
router = APIRouter()
Text = Annotated[str, Form()]


@public.get("/sign-in")
def sign_in_page(request: Request, next: str = "") -> Response:
    return page(request, "accounts/sign_in.html", next=next)


@public.post("/sign-in")
def sign_in(request: Request, name: Text = "", password: Text = "", next: Text = "") -> Response:
    with reading() as db:
        account = service.with_password(db, name, password)
    if account is None:
        return page(
            request, "accounts/sign_in.html", status=401, next=next, name=name, refused=True
        )
    is_our_page = re.fullmatch(r"/(?![/\\])[!-~]*", next)
    with writing() as db:
        return _with_session(db, request, account, next if is_our_page else url(request, "home"))


@public.get("/sign-in/{secret}")
def sign_in_by_link(request: Request, secret: str) -> Response:
    """The one-time link that `serve` and `demo` print."""
    with writing() as db:
        account = service.holder(db, secret, "link")
        if account is None:
            return redirect(request, "home")
        service.revoke(db, secret)
        return _with_session(db, request, account, url(request, "home"))


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    with writing() as db:
        service.revoke(db, request.cookies.get(session_cookie(), ""))
    return redirect(request, "sign_in_page")


@router.get("/account")
def account_page(request: Request) -> Response:
    return page(request, "accounts/account.html", shortest=service.SHORTEST_PASSWORD)


@router.post("/account/password")
def change_password(
    request: Request, account: Researcher, password: Text = "", current: Text = ""
) -> Response:
    with writing() as db:
        if account.password_hash and not service.with_password(db, account.name, current):
            raise PhonoscopeError("the current password is wrong")
        service.set_password(db, get(db, Account, account.id), password)
        return _with_session(db, request, account, url(request, "home"))


@router.post("/account/token")
def make_token(request: Request, account: Researcher) -> Response:
    with writing() as db:
        token = service.issue(db, account, "token")
    return page(request, "accounts/account.html", shortest=service.SHORTEST_PASSWORD, token=token)


def _with_session(db: Session, request: Request, account: Account, destination: str) -> Response:
    response = RedirectResponse(destination, 303)
    set_cookie(
        request,
        response,
        session_cookie(),
        service.issue(db, account, "session"),
        service.LIFETIMES["session"],
    )
    return response
