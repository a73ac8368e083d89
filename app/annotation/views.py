"""Pages for labelling: a token by itself or in a queue, and where the labels stand."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.accounts.access import Annotator, Researcher
from app.accounts.tables import Account
from app.annotation import queues, service, standing
from app.annotation.tables import Queue
from app.corpora.api import Seconds
from app.corpora.service import stretch_of, tokens_by_id, utterance_of
from app.corpora.tables import Token
from app.database import get
from app.errors import NotFound
from app.explore.search import Search
from app.explore.token_picture import picture_of
from app.runs.tables import Run
from app.web.forms import Fields, values_for
from app.web.pages import Db, page, redirect, wav
from phonoscope.listening.pools import pair_of

router = APIRouter()
for_annotators = APIRouter()
Start = Annotated[int, Query(ge=0)]
_DISPUTES_A_PAGE = 40


@router.get("/runs/{run_id}/labels")
def labels_page(
    request: Request,
    db: Db,
    account: Researcher,
    run_id: int,
    offset: Start = 0,
    spoil: bool = False,
) -> Response:
    run = get(db, Run, run_id)
    found = standing.standings(db, run.corpus_id)
    hidden = set() if spoil else queues.still_blind_to(db, run.corpus_id, account.name)
    every = standing.disputes(found)
    disputes = [each for each in every if each.token_id not in hidden]
    shown = disputes[offset : offset + _DISPUTES_A_PAGE]
    return page(
        request,
        "annotation/labels.html",
        run=run,
        queues=queues.queues_of(db, run),
        hidden=len(every) - len(disputes),
        agreement=standing.agreement(found),
        disputes=zip(shown, tokens_by_id(db, [each.token_id for each in shown]), strict=True),
        window=(offset, _DISPUTES_A_PAGE, len(disputes)),
    )


@router.post("/runs/{run_id}/queues")
def make_queue(request: Request, run_id: int, form: Fields) -> Response:
    given = values_for(queues.QueueRequest, form) | {"search": values_for(Search, form)}
    queues.make(run_id, queues.QueueRequest(**given))
    return redirect(request, "labels_page", run_id=run_id)


@for_annotators.get("/queues")
def queues_page(request: Request, db: Db, account: Annotator) -> Response:
    every = db.scalars(select(Queue).order_by(Queue.id.desc())).all()
    left = [(queue, len(queues.awaiting(db, queue, account.name))) for queue in every]
    return page(request, "annotation/queues.html", queues=left)


@for_annotators.get("/queues/{queue_id}")
def resume_queue(
    request: Request,
    db: Db,
    account: Annotator,
    queue_id: int,
    after: Annotated[int, Query(ge=-1)] = -1,
) -> Response:
    queue = get(db, Queue, queue_id)
    if not (places := queues.awaiting(db, queue, account.name)):
        if not account.is_researcher:
            return redirect(request, "queues_page")
        return redirect(request, "labels_page", run_id=queue.run_id)
    place = next((at for at in places if at > after), places[0])
    return redirect(request, "queue_page", queue_id=queue_id, place=place)


@for_annotators.get("/queues/{queue_id}/{place}/utterance.wav")
def queue_audio(
    db: Db, queue_id: int, place: int, start: Seconds = 0, end: Seconds = 1e6
) -> Response:
    """All that an annotator can hear."""
    token_id, *_ = _item(get(db, Queue, queue_id), place)
    return wav(stretch_of(get(db, Token, token_id).utterance, start, end))


def _item(queue: Queue, place: int) -> list[Any]:
    if not 0 <= place < len(queue.items):
        raise NotFound(f"the queue has no token {place + 1}")
    return list(queue.items[place])


@for_annotators.get("/queues/{queue_id}/{place}")
def queue_page(
    request: Request, db: Db, account: Annotator, queue_id: int, place: int, whole: bool = False
) -> Response:
    queue = get(db, Queue, queue_id)
    token_id, *pair = _item(queue, place)
    latest = service.latest_own(db, account, queue.token_ids)
    return page(
        request,
        "annotation/token.html",
        **_token_context(db, queue.run, token_id, account, whole, queue.blind),
        pair=sorted(pair) if queue.blind else pair,
        kind="label",
        queue=queue,
        place=place,
        undoable=latest,
        undo_place=latest and queue.token_ids.index(latest.token_id),
    )


@router.get("/runs/{run_id}/tokens/{token_id}")
def token_page(
    request: Request,
    db: Db,
    account: Researcher,
    run_id: int,
    token_id: int,
    whole: bool = False,
    p1: str = "",
    p2: str = "",
    settle: bool = False,
) -> Response:
    run = get(db, Run, run_id)
    context = _token_context(db, run, token_id, account, whole, blind=False)
    return page(
        request,
        "annotation/token.html",
        **context,
        pair=Search(p1=p1, p2=p2).pair or pair_of(context["picture"].finding, run.phone_set),
        kind="settlement" if settle else "label",
        queue=None,
        undoable=service.latest_own(db, account, [token_id]),
    )


def _token_context(
    db: Session, run: Run, token_id: int, account: Account, whole: bool, blind: bool
) -> dict[str, Any]:
    picture = picture_of(db, run, token_id, account, whole, blind)
    history = service.history(db, token_id)
    return {
        "run": run,
        "picture": picture,
        "passed_over": service.passed_over(db, utterance_of(db, picture.token)),
        "history": [each for each in history if not blind or each.account_id == account.id],
    }


@for_annotators.post("/tokens/{token_id}/annotations", status_code=204)
def annotate(account: Annotator, token_id: int, form: Fields) -> None:
    new = service.NewAnnotation(**values_for(service.NewAnnotation, form))
    service.annotate(token_id, account, new)


@for_annotators.post("/annotations/{annotation_id}/undo", status_code=204)
def undo(account: Annotator, annotation_id: int) -> None:
    service.undo(account, annotation_id)
