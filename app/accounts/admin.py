"""The admin's page of people."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from app.accounts import people, service
from app.accounts.tables import ROLES, Role
from app.database import reading
from app.names import Name
from app.web.pages import page, redirect

router = APIRouter(prefix="/people")
Named = Annotated[Name, Form()]


@router.get("")
def people_page(request: Request) -> Response:
    return _people_page(request, invited=None)


@router.post("/invitations")
def invite_person(
    request: Request, name: Named, role: Annotated[Role | None, Form()] = None
) -> Response:
    account, secret = people.invite(name, role)
    link = request.url_for("invitation_page", secret=secret)
    return _people_page(request, invited=account, link=link)


@router.post("/role")
def change_role(request: Request, name: Named, role: Annotated[Role, Form()]) -> Response:
    people.set_role(name, role)
    return redirect(request, "people_page")


@router.post("/revoke")
def revoke_person(request: Request, name: Named) -> Response:
    people.revoke_all(name)
    return redirect(request, "people_page")


def _people_page(request: Request, **context: object) -> Response:
    with reading() as db:
        shown = [(each, len(service.tokens_of(db, each))) for each in people.everyone(db)]
    days = service.LIFETIMES["invitation"].days
    return page(
        request, "accounts/people.html", 200, people=shown, roles=ROLES, days=days, **context
    )
