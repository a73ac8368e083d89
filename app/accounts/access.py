"""Who is asking, and the rules that say who may. Every route has one of these rules."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from app import store
from app.accounts import service
from app.accounts.tables import Account
from app.database import reading
from app.settings import settings
from phonoscope.errors import PhonoscopeError

_bearer = HTTPBearer(auto_error=False, description="From `phonoscope token NAME`")


class NotSignedIn(PhonoscopeError):
    pass


class Forbidden(PhonoscopeError):
    pass


def session_cookie() -> str:
    # Browsers share cookies between ports, so two data folders on one machine need two names.
    return f"phonoscope_{store.key_of(str(settings().home))[:8]}"


async def anyone() -> None:
    """Needs no account. A secret in the address may be all the authority that there is."""


def annotator(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Account:
    """Any account: each role may do all that the one below it may."""
    with reading() as db:
        if bearer:
            account = service.holder(db, bearer.credentials, "token")
        else:
            account = service.holder(db, request.cookies.get(session_cookie(), ""), "session")
    if account is None:
        raise NotSignedIn("sign in, or send a token as 'Authorization: Bearer'")
    request.state.account = account
    return account


Annotator = Annotated[Account, Depends(annotator)]


async def researcher(account: Annotator) -> Account:
    if not account.is_researcher:
        raise Forbidden("this is for researchers; an annotator labels the tokens of queues")
    return account


async def admin(account: Annotator) -> Account:
    if account.role != "admin":
        raise Forbidden("only an admin can do this")
    return account


Researcher = Annotated[Account, Depends(researcher)]
