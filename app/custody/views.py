"""The page that says what would go, and asks."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from app.custody import removing
from app.web.pages import page

router = APIRouter(prefix="/remove")


@router.get("/{kind}/{key}")
def removal_page(request: Request, kind: removing.Kind, key: int) -> Response:
    return page(request, "removal.html", removal=removing.foresee(kind, key), done=False)


@router.post("/{kind}/{key}")
def confirm_removal(
    request: Request, kind: removing.Kind, key: int, confirm: Annotated[Literal["true"], Form()]
) -> Response:
    return page(request, "removal.html", removal=removing.remove(kind, key), done=True)
