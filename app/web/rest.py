"""What every REST list shares: pages."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session


class Record(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Window(BaseModel):
    offset: int = Field(0, ge=0, lt=2**31)
    limit: int = Field(100, ge=1, le=10_000)


Paging = Annotated[Window, Query()]


class Page[Item](BaseModel):
    items: list[Item]
    total: int
    offset: int
    limit: int


def paged[Item](
    db: Session,
    query: Select[*tuple[Any, ...]],
    window: Window,
    describe: Callable[[Any], Item],
    scalars: bool = True,
) -> Page[Item]:
    total = db.scalar(select(func.count()).select_from(query.order_by(None).subquery())) or 0
    rows = db.execute(query.offset(window.offset).limit(window.limit)).all()
    return Page(
        items=[describe(row[0] if scalars else row) for row in rows],
        total=total,
        **window.model_dump(),
    )


def sliced[Item](items: Sequence[Item], window: Window) -> Page[Item]:
    return Page(
        items=list(items[window.offset : window.offset + window.limit]),
        total=len(items),
        **window.model_dump(),
    )
