from fastapi import APIRouter, Response

from app.accounts.access import Annotator
from app.annotation import queues, service, standing
from app.annotation.records import AnnotationRecord, annotations_csv, record_of
from app.corpora.tables import Corpus, Token
from app.database import get
from app.runs.tables import Run
from app.web.pages import Db, download
from app.web.rest import Page, Paging, paged, sliced

router = APIRouter(tags=["annotation"])
for_annotators = APIRouter(tags=["annotation"])


@for_annotators.post("/tokens/{token_id}/annotations", status_code=201)
def post_annotation(
    db: Db, account: Annotator, token_id: int, body: service.NewAnnotation
) -> AnnotationRecord:
    return record_of(service.annotate(token_id, account, body), get(db, Token, token_id))


@for_annotators.post("/annotations/{annotation_id}/undo")
def post_undo(db: Db, account: Annotator, annotation_id: int) -> AnnotationRecord:
    undone = service.undo(account, annotation_id)
    return record_of(undone, get(db, Token, undone.token_id))


@router.get("/corpora/{corpus_id}/annotations")
def list_annotations(db: Db, corpus_id: int, paging: Paging) -> Page[AnnotationRecord]:
    query = service.in_corpus(get(db, Corpus, corpus_id).id).add_columns(Token)
    return paged(db, query, paging, lambda row: record_of(*row), scalars=False)


@router.get("/corpora/{corpus_id}/annotations.csv", response_class=Response)
def annotations_file(db: Db, corpus_id: int) -> Response:
    table = annotations_csv(db, get(db, Corpus, corpus_id))
    return download(table, f"corpus-{corpus_id}-annotations.csv")


@router.get("/corpora/{corpus_id}/agreement")
def get_agreement(db: Db, corpus_id: int) -> standing.Agreement:
    return standing.agreement(standing.standings(db, get(db, Corpus, corpus_id).id))


@router.get("/corpora/{corpus_id}/disputes")
def list_disputes(db: Db, corpus_id: int, paging: Paging) -> Page[standing.Dispute]:
    return sliced(standing.disputes(standing.standings(db, get(db, Corpus, corpus_id).id)), paging)


@router.get("/runs/{run_id}/queues")
def list_queues(db: Db, run_id: int, paging: Paging) -> Page[queues.QueueRecord]:
    return sliced(queues.queues_of(db, get(db, Run, run_id)), paging)


@router.post("/runs/{run_id}/queues", status_code=201)
def post_queue(db: Db, run_id: int, body: queues.QueueRequest) -> queues.QueueRecord:
    return queues.describe(db, queues.make(run_id, body))
