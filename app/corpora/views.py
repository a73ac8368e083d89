"""Pages for corpora."""

from fastapi import APIRouter, Request, Response

from app.corpora import service
from app.corpora.api import submit_upload
from app.corpora.tables import Corpus
from app.database import get
from app.jobs.service import unfinished
from app.runs.service import with_candidate_counts
from app.settings import settings
from app.web.forms import MAX_FILES, Uploaded
from app.web.pages import Db, page, redirect
from phonoscope.phones import BUILT_IN

router = APIRouter()


@router.get("/")
def home(request: Request, db: Db) -> Response:
    return page(
        request,
        "home.html",
        corpora=service.all_corpora(db),
        runs=with_candidate_counts(db),
        jobs=unfinished(db),
    )


@router.get("/corpora")
def corpora_page(request: Request, db: Db) -> Response:
    limits = {"max_files": MAX_FILES, "max_mb": settings().max_upload_mb}
    return page(
        request, "corpora/list.html", corpora=service.all_corpora(db), phone_sets=BUILT_IN, **limits
    )


@router.post("/corpora")
def upload_corpus(request: Request, upload: Uploaded) -> Response:
    return redirect(request, "job_page", job_id=submit_upload(upload).id)


@router.get("/corpora/{corpus_id}")
def corpus_page(request: Request, db: Db, corpus_id: int) -> Response:
    corpus = get(db, Corpus, corpus_id)
    return page(
        request,
        "corpora/corpus.html",
        corpus=corpus,
        speakers=service.speakers_of(db, corpus_id),
        runs=with_candidate_counts(db, corpus_id),
    )
