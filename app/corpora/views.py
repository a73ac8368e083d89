"""Pages for corpora."""

from fastapi import APIRouter, Request, Response

from app.corpora import growth, previews, service
from app.corpora.api import request_of
from app.corpora.requests import Findings, ImportReport
from app.corpora.tables import Corpus, Preview
from app.database import get
from app.jobs.service import unfinished
from app.jobs.tables import Job
from app.runs.service import with_candidate_counts
from app.settings import settings
from app.web.forms import MAX_FILES, Fields, Uploaded
from app.web.pages import Db, page, redirect
from phonoscope.corpus.listing import TierUse
from phonoscope.corpus.roles import ROLES, parse_choice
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
        request,
        "corpora/list.html",
        corpora=service.all_corpora(db),
        previews=previews.waiting(db),
        phone_sets=BUILT_IN,
        **limits,
    )


@router.post("/corpora")
def upload_corpus(request: Request, upload: Uploaded) -> Response:
    return redirect(request, "job_page", job_id=previews.start(request_of(upload)).id)


@router.get("/corpora/previews/{preview_id}")
def preview_page(request: Request, db: Db, preview_id: int) -> Response:
    preview = get(db, Preview, preview_id)
    findings = Findings(**preview.findings) if preview.findings else None
    return page(
        request,
        "corpora/preview.html",
        preview=preview,
        findings=findings,
        tiers=_offered(findings) if findings else [],
        roles=ROLES,
        typed=_typed_speakers(preview),
        job=db.get(Job, preview.job_id) if preview.job_id else None,
        is_addition=growth.corpus_named(db, preview.request["name"]) is not None,
    )


@router.post("/corpora/previews/{preview_id}")
def choose_tiers(request: Request, db: Db, preview_id: int, form: Fields) -> Response:
    preview, chosen = get(db, Preview, preview_id), {}
    findings, typed = preview.findings, _typed_speakers(preview)
    # Only what was changed is a choice: the rest is still understood file by file.
    for at, tier in enumerate(_offered(Findings(**findings)) if findings else []):
        shown = tier.role, typed.get(tier.name, "")
        role, speaker = form.get(f"role-{at}", shown[0]), form.get(f"speaker-{at}", shown[1])
        if (role, speaker) != shown:
            chosen[tier.name] = f"{role}:{speaker}"
    act = previews.look_again if "again" in form else previews.import_it
    return redirect(request, "job_page", job_id=act(preview_id, chosen).id)


@router.post("/corpora/previews/{preview_id}/discard")
def discard_preview(request: Request, preview_id: int) -> Response:
    previews.discard(preview_id)
    return redirect(request, "corpora_page")


def _typed_speakers(preview: Preview) -> dict[str, str]:
    """A speaker that was only guessed from a tier's name must not outlast a change of its role."""
    return {name: parse_choice(choice).speaker for name, choice in preview.request["tiers"].items()}


def _offered(findings: Findings) -> list[TierUse]:
    """A form holds at most 1,000 fields."""
    return sorted(findings.tiers, key=lambda tier: -tier.files)[:400]


@router.get("/corpora/{corpus_id}")
def corpus_page(request: Request, db: Db, corpus_id: int) -> Response:
    corpus = get(db, Corpus, corpus_id)
    return page(
        request,
        "corpora/corpus.html",
        corpus=corpus,
        report=ImportReport(**corpus.report),
        speakers=service.speakers_of(db, corpus_id),
        runs=with_candidate_counts(db, corpus_id),
    )
