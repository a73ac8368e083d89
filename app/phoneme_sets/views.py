"""Pages for the review and for phoneme sets."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from sqlalchemy import select

from app.accounts.access import Researcher
from app.corpora.service import all_corpora
from app.database import get
from app.phoneme_sets import labelling, publishing, review
from app.phoneme_sets.tables import Eps, Labelling
from app.runs.tables import Run
from app.web.forms import Fields, values_for
from app.web.pages import Db, page, redirect

router = APIRouter()


@router.get("/runs/{run_id}/review")
def review_page(request: Request, db: Db, run_id: int, cluster: int | None = None) -> Response:
    run = get(db, Run, run_id)
    sets = db.scalars(select(Eps).filter_by(run_id=run_id).order_by(Eps.id.desc())).all()
    reviewed = review.under_review(db, run, cluster)
    return page(request, "phoneme_sets/review.html", run=run, reviewed=reviewed, sets=sets)


@router.post("/runs/{run_id}/clusters/{number}/decision")
def decide(account: Researcher, run_id: int, number: int, form: Fields) -> Response:
    given = review.DecisionRequest(**values_for(review.DecisionRequest, form))
    review.decide(run_id, number, given, account.name)
    return Response(status_code=204)


@router.get("/phoneme-sets")
def sets_page(request: Request, db: Db) -> Response:
    sets = db.scalars(select(Eps).order_by(Eps.name, Eps.version.desc()))
    return page(request, "phoneme_sets/list.html", sets=list(map(publishing.describe, sets)))


@router.post("/phoneme-sets")
def publish(request: Request, account: Researcher, form: Fields) -> Response:
    given = publishing.PublishRequest(**values_for(publishing.PublishRequest, form))
    return redirect(request, "set_page", set_id=publishing.publish(given, account.name).id)


@router.get("/phoneme-sets/{set_id}")
def set_page(request: Request, db: Db, set_id: int) -> Response:
    eps = get(db, Eps, set_id)
    others = [each.corpus for each in db.scalars(select(Labelling).filter_by(set_id=set_id))]
    labelled = list(dict.fromkeys([eps.run.corpus, *others]))
    return page(
        request,
        "phoneme_sets/set.html",
        eps=publishing.describe(eps),
        author=eps.author,
        labelled=labelled,
        unlabelled=[corpus for corpus in all_corpora(db) if corpus not in labelled],
    )


@router.post("/phoneme-sets/{set_id}/labellings")
def start_labelling(request: Request, set_id: int, corpus: Annotated[str, Form()]) -> Response:
    job = labelling.submit(labelling.LabelRequest(set_id=set_id, corpus=corpus))
    return redirect(request, "job_page", job_id=job.id)
