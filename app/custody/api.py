from collections.abc import Callable
from typing import Annotated, get_args

from fastapi import APIRouter, Query, Response

from app.custody import removing
from app.custody.plans import Consequences

router = APIRouter(tags=["removal"])


class Removal(Consequences):
    done: bool
    detail: str


def _remover(kind: removing.Kind) -> Callable[..., Removal]:
    def remove(
        response: Response,
        key: int,
        confirm: Annotated[bool, Query(description="Without it, nothing is removed")] = False,
    ) -> Removal:
        """Answers 409 with what would go, change and stay, unless `confirm` is true."""
        if confirm:
            return Removal(**dict(removing.remove(kind, key)), done=True, detail="removed")
        response.status_code = 409
        detail = "nothing was removed; to go ahead, send this again with ?confirm=true"
        return Removal(**dict(removing.foresee(kind, key)), done=False, detail=detail)

    return remove


for each in get_args(removing.Kind):
    router.delete(f"/{each}/{{key}}", name=f"delete_{each}", responses={409: {"model": Removal}})(
        _remover(each)
    )
