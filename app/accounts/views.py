"""Signing in and out, and one's own account."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from sqlalchemy.orm import Session

from app.accounts import service, throttle
from app.accounts.access import Annotator, session_cookie
from app.accounts.tables import Account
from app.database import get, reading, writing
from app.errors import NotFound
from app.web.pages import Db, page, redirect, redirect_to, set_cookie, url
from phonoscope.errors import PhonoscopeError

public = APIRouter()
router = APIRouter()
Text = Annotated[str, Form(pattern=r"^[^\x00]*$")]


@public.get("/sign-in")
def sign_in_page(request: Request, next: str = "") -> Response:
    return page(request, "accounts/sign_in.html", next=next)


@public.post("/sign-in")
def sign_in(request: Request, name: Text = "", password: Text = "", next: Text = "") -> Response:
    with reading() as db:
        account = throttle.with_password(db, request, name, password)
    if account is None:
        return page(
            request, "accounts/sign_in.html", status=401, next=next, name=name, refused=True
        )
    is_our_page = re.fullmatch(re.escape(url(request, "home")) + r"(?![/\\])[!-~]+", next)
    with writing() as db:
        return _with_session(db, request, account, next if is_our_page else None)


@public.get("/sign-in/{secret}")
def sign_in_by_link(request: Request, secret: str) -> Response:
    """The one-time link that `serve` and `demo` print."""
    with writing() as db:
        account = service.holder(db, secret, "link")
        if account is None:
            return redirect(request, "home")
        service.revoke(db, secret)
        return _with_session(db, request, account)


@public.get("/invitations/{secret}")
def invitation_page(request: Request, db: Db, secret: str) -> Response:
    """Opening it spends nothing, since mail programs open links by themselves."""
    return page(
        request,
        "accounts/invitation.html",
        invited=_invited(db, secret),
        shortest=service.SHORTEST_PASSWORD,
    )


@public.post("/invitations/{secret}")
def accept_invitation(request: Request, db: Db, secret: str, password: Text = "") -> Response:
    _invited(db, secret)
    hashed = service.hashed(password)
    with writing() as writer:
        account = _invited(writer, secret)
        service.set_password(writer, account, hashed)
        return _with_session(writer, request, account)


def _invited(db: Session, secret: str) -> Account:
    if (account := service.holder(db, secret, "invitation")) is None:
        raise NotFound("this invitation has been used or has expired; ask an admin for another")
    return account


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    with writing() as db:
        service.revoke(db, request.cookies.get(session_cookie(), ""))
    response = redirect(request, "sign_in_page")
    response.delete_cookie(session_cookie(), path=url(request, "home"))
    return response


@router.get("/account")
def account_page(request: Request, account: Annotator) -> Response:
    return _account_page(request, account)


@router.post("/account/password")
def change_password(
    request: Request, db: Db, account: Annotator, password: Text = "", current: Text = ""
) -> Response:
    if account.password_hash and not throttle.with_password(db, request, account.name, current):
        raise PhonoscopeError("the current password is wrong")
    hashed = service.hashed(password)
    with writing() as writer:
        service.set_password(writer, get(writer, Account, account.id), hashed)
        return _with_session(writer, request, account)


@router.post("/account/token")
def make_token(request: Request, account: Annotator, label: Text = "") -> Response:
    with writing() as db:
        token = service.issue(db, account, "token", label)
    return _account_page(request, account, token)


@router.post("/account/tokens/{token_id}/revoke")
def revoke_token(request: Request, account: Annotator, token_id: str) -> Response:
    service.revoke_token(account, token_id)
    return redirect(request, "account_page")


def _account_page(request: Request, account: Account, token: str | None = None) -> Response:
    with reading() as db:
        return page(
            request,
            "accounts/account.html",
            shortest=service.SHORTEST_PASSWORD,
            tokens=service.tokens_of(db, account),
            token=token,
        )


def _with_session(
    db: Session, request: Request, account: Account, destination: str | None = None
) -> Response:
    start = url(request, "home" if account.is_researcher else "queues_page")
    response = redirect_to(request, destination or start)
    set_cookie(
        request,
        response,
        session_cookie(),
        service.issue(db, account, "session"),
        service.LIFETIMES["session"],
        path=url(request, "home"),  # Other services may lie under other prefixes of this host.
    )
    return response
