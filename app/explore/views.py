"""Pages that look into a run."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.accounts.tables import Account
from app.database import get
from app.explore import comparing, listing, overview, speakers
from app.explore.api import Colouring, Threshold
from app.explore.cluster_profile import ClusterProfile
from app.explore.groups import learner_groups
from app.explore.search import matching
from app.runs import service as runs
from app.runs.tables import Run
from app.web.pages import Db, page
from app.web.rest import Paging, sliced
from phonoscope.errors import PhonoscopeError

router = APIRouter(prefix="/runs/{run_id}")
Asked = Annotated[listing.TokenQuery, Query()]


def _found(db: Session, run: Run, query: listing.TokenQuery) -> dict[str, Any]:
    chosen = matching(db, run, query)
    return {
        "query": query,
        "tokens": listing.token_page(db, run, query, chosen),
        "summary": listing.summarise(db, run, query, chosen),
    }


@router.get("/map")
def map_page(
    request: Request,
    db: Db,
    run_id: int,
    colour: Colouring = "group",
    natives: bool = False,
    area: str = "",
) -> Response:
    run = get(db, Run, run_id)
    found = _found(db, run, listing.TokenQuery(area=area)) if area else {}
    return page(
        request, "explore/map.html", run=run, colour=colour, natives=natives, area=area, **found
    )


@router.get("/charts")
def charts_page(request: Request, db: Db, run_id: int) -> Response:
    return page(request, "explore/charts.html", run=get(db, Run, run_id))


@router.get("/groups")
def groups_page(request: Request, db: Db, run_id: int, threshold: Threshold = None) -> Response:
    run = get(db, Run, run_id)
    return page(request, "explore/groups.html", run=run, grouping=overview.regroup(run, threshold))


@router.get("/tokens")
def search_page(request: Request, db: Db, run_id: int, query: Asked) -> Response:
    run = get(db, Run, run_id)
    try:
        found = _found(db, run, query)
    except PhonoscopeError as error:
        found = {"query": query, "problem": error}
    return page(
        request,
        "explore/search.html",
        422 if "problem" in found else 200,
        run=run,
        groups=learner_groups(db, run).groups,
        annotators=db.scalars(select(Account.name).order_by(Account.name)).all(),
        **found,
    )


@router.get("/clusters/{number}")
def cluster_page(request: Request, db: Db, run_id: int, number: int, query: Asked) -> Response:
    run = get(db, Run, run_id)
    finding = runs.finding(run, number)
    return page(
        request,
        "explore/cluster.html",
        run=run,
        finding=finding,
        profile=ClusterProfile(run, finding),
        **_found(db, run, query.model_copy(update={"cluster": number})),
    )


@router.get("/speakers")
def speakers_page(request: Request, db: Db, run_id: int, paging: Paging) -> Response:
    run = get(db, Run, run_id)
    rows = sliced(speakers.speaker_rows(db, run), paging)
    return page(request, "explore/speakers.html", run=run, speakers=rows)


@router.get("/speaker")
def speaker_page(request: Request, db: Db, run_id: int, name: str) -> Response:
    run = get(db, Run, run_id)
    query = listing.TokenQuery(speaker=name, candidates=True)
    return page(
        request,
        "explore/speaker.html",
        run=run,
        speaker=speakers.profile(db, run, name),
        tokens=listing.token_page(db, run, query, matching(db, run, query)),
    )


@router.get("/compare")
def compare_page(
    request: Request,
    db: Db,
    run_id: int,
    other: int | None = None,
    first: str = "",
    second: str = "",
) -> Response:
    run = get(db, Run, run_id)
    found: dict[str, object] = {}
    try:
        if other is not None or first or second:
            found["comparison"] = comparing.compare(db, run, other, first, second)
    except PhonoscopeError as error:
        found["problem"] = error
    return page(
        request,
        "explore/compare.html",
        422 if "problem" in found else 200,
        run=run,
        others=db.scalars(select(Run).where(Run.id != run_id).order_by(Run.id.desc())).all(),
        groups=list(learner_groups(db, run).groups),
        chosen=(other, first, second),
        **found,
    )
