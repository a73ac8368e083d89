from fastapi import APIRouter, Response
from pydantic import BaseModel
from sqlalchemy import select

from app.accounts.access import Researcher
from app.database import get
from app.jobs.api import JobRecord
from app.names import Name
from app.phoneme_sets import exports, labelling, publishing, review
from app.phoneme_sets.tables import Eps
from app.runs.tables import Run
from app.web.pages import Db, download
from app.web.rest import Page, Paging, paged, sliced

router = APIRouter(tags=["phoneme sets"])


class CorpusChoice(BaseModel):
    corpus: Name


@router.get("/runs/{run_id}/review")
def list_under_review(db: Db, run_id: int, paging: Paging) -> Page[review.UnderReview]:
    return sliced(review.under_review(db, get(db, Run, run_id)), paging)


@router.put("/runs/{run_id}/clusters/{number}/decision")
def put_decision(
    account: Researcher, run_id: int, number: int, body: review.DecisionRequest
) -> review.DecisionRecord:
    return review.DecisionRecord.model_validate(review.decide(run_id, number, body, account.name))


@router.get("/phoneme-sets")
def list_sets(db: Db, paging: Paging) -> Page[publishing.EpsRecord]:
    return paged(db, select(Eps).order_by(Eps.id), paging, publishing.describe)


@router.post("/phoneme-sets", status_code=201)
def post_set(db: Db, account: Researcher, body: publishing.PublishRequest) -> publishing.EpsRecord:
    return get_set(db, publishing.publish(body, account.name).id)


@router.get("/phoneme-sets/{set_id}")
def get_set(db: Db, set_id: int) -> publishing.EpsRecord:
    return publishing.describe(get(db, Eps, set_id))


@router.post("/phoneme-sets/{set_id}/labellings", status_code=202)
def post_labelling(set_id: int, body: CorpusChoice) -> JobRecord:
    request = labelling.LabelRequest(set_id=set_id, corpus=body.corpus)
    return JobRecord.model_validate(labelling.submit(request))


@router.get("/phoneme-sets/{set_id}/{name}", response_class=Response)
def set_file(db: Db, set_id: int, name: exports.ExportName, corpus: str | None = None) -> Response:
    return download(exports.export(db, get(db, Eps, set_id), name, corpus), f"eps-{set_id}-{name}")
