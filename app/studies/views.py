"""Pages for making and running a study."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from sqlalchemy import select

from app.accounts.access import Researcher
from app.corpora.service import all_corpora
from app.database import get
from app.errors import NotFound
from app.listening import enrolment
from app.runs import service as runs
from app.runs.tables import Run
from app.studies import monitoring, service
from app.studies.api import study_from_upload
from app.studies.design import Design
from app.studies.method import method_paragraph
from app.studies.records import InviteRequest
from app.studies.results import clip_votes, results_of
from app.studies.tables import Candidate, Study
from app.web.forms import Fields, Uploaded, values_for
from app.web.pages import Db, page, redirect
from phonoscope.errors import PhonoscopeError

router = APIRouter(prefix="/studies")


@router.get("")
def studies_page(request: Request, db: Db) -> Response:
    return page(
        request,
        "studies/list.html",
        studies=db.scalars(select(Study).order_by(Study.id.desc())).all(),
    )


@router.get("/new")
def new_study_page(
    request: Request,
    db: Db,
    run: int | None = None,
    cluster: Annotated[list[int] | None, Query()] = None,
) -> Response:
    source = None if run is None else get(db, Run, run)
    if source and not cluster:
        raise PhonoscopeError("tick at least one Group 3 cluster to make a study of")
    findings = [runs.finding(source, number) for number in cluster or ()] if source else []
    natives = [corpus for corpus in all_corpora(db) if corpus.native]
    return page(
        request, "studies/new.html", run=source, findings=findings, design=Design(), natives=natives
    )


@router.post("/estimate")
def estimate(request: Request, form: Fields, candidates: int = Query(ge=1)) -> Response:
    try:
        design = Design(**values_for(Design, form))
    except ValueError as error:
        return page(request, "studies/estimate.html", problem=error)
    return page(request, "studies/estimate.html", design=design, candidates=candidates)


@router.post("")
def create_study(request: Request, form: Fields) -> Response:
    given = values_for(service.StudyRequest, form) | {
        "design": values_for(Design, form),
        "clusters": form.getlist("cluster"),
    }
    return redirect(
        request, "study_page", study_id=service.from_run(service.StudyRequest(**given)).id
    )


@router.post("/from-clips")
def create_study_from_clips(request: Request, upload: Uploaded) -> Response:
    return redirect(request, "study_page", study_id=study_from_upload(upload).id)


@router.get("/{study_id}")
def study_page(request: Request, db: Db, study_id: int) -> Response:
    study = get(db, Study, study_id)
    listeners = monitoring.listeners_of(db, study_id)
    return page(
        request,
        "studies/study.html",
        study=study,
        listeners=listeners,
        results=results_of(db, study),
        too_fast_ms=monitoring.TOO_FAST_MS,
    )


@router.get("/{study_id}/results")
def results_page(request: Request, db: Db, study_id: int) -> Response:
    study = get(db, Study, study_id)
    results = results_of(db, study)
    return page(
        request,
        "studies/results.html",
        study=study,
        results=results,
        method=method_paragraph(db, study, results),
    )


@router.get("/{study_id}/design")
def design_page(request: Request, db: Db, study_id: int) -> Response:
    study = get(db, Study, study_id)
    return page(request, "studies/design.html", study=study, design=study.design)


@router.post("/{study_id}/design")
def change_design(request: Request, db: Db, study_id: int, form: Fields) -> Response:
    # The form of a frozen study holds only the fields that can still change.
    kept = get(db, Study, study_id).design.model_dump(exclude=set(form))
    service.redesign(study_id, Design(**kept, **values_for(Design, form)))
    return redirect(request, "study_page", study_id=study_id)


@router.get("/{study_id}/clips")
def clips_page(request: Request, db: Db, study_id: int, candidate: int | None = None) -> Response:
    study = get(db, Study, study_id)
    shown = study.candidates[0] if candidate is None else get(db, Candidate, candidate)
    if shown.study_id != study_id:
        raise NotFound(f"study {study_id} has no candidate {candidate}")
    return page(
        request, "studies/clips.html", study=study, candidate=shown, votes=clip_votes(db, study_id)
    )


@router.post("/{study_id}/clips/{clip_id}")
def drop_clip(
    request: Request, study_id: int, clip_id: int, dropped: Annotated[bool, Form()]
) -> Response:
    clip = service.set_dropped(study_id, clip_id, dropped)
    return redirect(
        request, "clips_page", f"?candidate={clip.candidate_id}#clip-{clip_id}", study_id=study_id
    )


@router.post("/{study_id}/state")
def change_state(
    request: Request, study_id: int, state: Annotated[Literal["open", "closed"], Form()]
) -> Response:
    service.set_state(study_id, state)
    return redirect(request, "study_page", study_id=study_id)


@router.post("/{study_id}/preview")
def preview(request: Request, study_id: int) -> Response:
    return redirect(request, "listen_page", link=enrolment.preview(study_id).key)


@router.post("/{study_id}/listeners")
def invite(request: Request, study_id: int, labels: Annotated[str, Form()] = "") -> Response:
    enrolment.invite(
        study_id,
        InviteRequest(labels=[line for line in labels.splitlines() if line.strip()]).labels,
    )
    return redirect(request, "study_page", "#listeners", study_id=study_id)


@router.post("/{study_id}/listeners/{listener_id}/exclude")
def exclude(
    request: Request,
    account: Researcher,
    study_id: int,
    listener_id: int,
    reason: Annotated[str, Form()] = "",
) -> Response:
    monitoring.exclude(study_id, listener_id, reason, account.name)
    return redirect(request, "study_page", "#listeners", study_id=study_id)


@router.post("/{study_id}/listeners/{listener_id}/include")
def include(request: Request, study_id: int, listener_id: int) -> Response:
    monitoring.include(study_id, listener_id)
    return redirect(request, "study_page", "#listeners", study_id=study_id)
