from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from app import store, uploads
from app.accounts.access import Researcher
from app.database import get, reading
from app.listening import enrolment
from app.studies import exports, monitoring, results, service
from app.studies.design import Design
from app.studies.records import (
    CandidateRecord,
    ClipChange,
    ClipRecord,
    ExclusionRequest,
    Invitation,
    InviteRequest,
    StateChange,
    StudyRecord,
)
from app.studies.tables import Candidate, Clip, Study
from app.web.forms import Upload, Uploaded, upload_schema, values_for
from app.web.pages import Db, download, wav
from app.web.rest import Page, Paging, paged, sliced
from phonoscope.errors import PhonoscopeError

router = APIRouter(prefix="/studies", tags=["studies"])


def study_from_upload(upload: Upload) -> Study:
    try:
        if (archive := upload.file("clips")) is None:
            raise PhonoscopeError("choose a zip of clips")
        basics = service.StudyBasics(
            **values_for(service.StudyBasics, upload.form), design=values_for(Design, upload.form)
        )
        return service.from_clips(basics, archive, synthetic=upload.flag("synthetic"))
    finally:
        uploads.remove(upload.name)


def _describe(request: Request, study: Study) -> StudyRecord:
    design, count = study.design, len(study.candidates)
    return StudyRecord(
        **{
            name: getattr(study, name)
            for name in ("id", "name", "state", "synthetic", "source", "frozen_at")
        },
        link=str(request.url_for("listen_page", link=study.link)) if design.open_link else None,
        design=design,
        minutes=design.minutes(count),
        listeners_needed=design.listeners(count)[0],
        candidates=[CandidateRecord.model_validate(candidate) for candidate in study.candidates],
    )


@router.get("")
def list_studies(request: Request, db: Db, paging: Paging) -> Page[StudyRecord]:
    return paged(
        db, select(Study).order_by(Study.id), paging, lambda study: _describe(request, study)
    )


@router.post("", status_code=201)
def post_study(request: Request, body: service.StudyRequest) -> StudyRecord:
    return get_study(request, service.from_run(body).id)


@router.post(
    "/from-clips",
    status_code=201,
    openapi_extra=upload_schema(
        {"clips": "A zip with a table of candidate, role and file"},
        "name",
        "state",
        "synthetic",
        "practice_corpus",
        *Design.model_fields,
    ),
)
def post_study_from_clips(request: Request, upload: Uploaded) -> StudyRecord:
    return get_study(request, study_from_upload(upload).id)


@router.get("/{study_id}")
def get_study(request: Request, study_id: int) -> StudyRecord:
    with reading() as db:
        return _describe(request, get(db, Study, study_id))


@router.put("/{study_id}/design")
def put_design(request: Request, study_id: int, design: Design) -> StudyRecord:
    service.redesign(study_id, design)
    return get_study(request, study_id)


@router.put("/{study_id}/state")
def put_state(request: Request, study_id: int, change: StateChange) -> StudyRecord:
    service.set_state(study_id, change.state)
    return get_study(request, study_id)


@router.post("/{study_id}/preview", status_code=201)
def post_preview(request: Request, study_id: int) -> Invitation:
    listener = enrolment.preview(study_id)
    return Invitation(
        id=listener.id, label="preview", link=str(request.url_for("listen_page", link=listener.key))
    )


@router.get("/{study_id}/results")
def get_results(db: Db, study_id: int) -> results.Results:
    return results.results_of(db, get(db, Study, study_id))


@router.get("/{study_id}/votes")
def list_votes(db: Db, study_id: int, paging: Paging) -> Page[results.VoteRecord]:
    return paged(
        db,
        results.vote_query(get(db, Study, study_id).id),
        paging,
        results.record_of,
        scalars=False,
    )


@router.get("/{study_id}/clips")
def list_clips(db: Db, study_id: int, paging: Paging) -> Page[ClipRecord]:
    votes = results.clip_votes(db, get(db, Study, study_id).id)

    def describe(clip: Clip) -> ClipRecord:
        copied = ("id", "role", "practice", "synthetic", "dropped", "token_id", "label")
        return ClipRecord(
            **{name: getattr(clip, name) for name in copied},
            code=f"C{clip.id}",
            candidate=clip.candidate.name,
            votes=votes[clip.id],
        )

    return paged(
        db,
        select(Clip).join(Candidate).where(Candidate.study_id == study_id).order_by(Clip.id),
        paging,
        describe,
    )


@router.get("/{study_id}/clips/{clip_id}.wav", response_class=Response)
def clip_audio(db: Db, study_id: int, clip_id: int) -> Response:
    return wav(store.path_of("clips", service.clip_of(db, study_id, clip_id).audio).read_bytes())


@router.patch("/{study_id}/clips/{clip_id}", status_code=204)
def patch_clip(study_id: int, clip_id: int, change: ClipChange) -> None:
    service.set_dropped(study_id, clip_id, change.dropped)


@router.get("/{study_id}/listeners")
def list_listeners(db: Db, study_id: int, paging: Paging) -> Page[monitoring.ListenerRecord]:
    return sliced(monitoring.listeners_of(db, get(db, Study, study_id).id), paging)


@router.post("/{study_id}/listeners", status_code=201)
def post_listeners(request: Request, study_id: int, body: InviteRequest) -> list[Invitation]:
    return [
        Invitation(
            id=listener.id,
            label=listener.label,
            link=str(request.url_for("listen_page", link=listener.key)),
        )
        for listener in enrolment.invite(study_id, body.labels)
    ]


@router.put("/{study_id}/listeners/{listener_id}/exclusion", status_code=204)
def put_exclusion(
    account: Researcher, study_id: int, listener_id: int, body: ExclusionRequest
) -> None:
    monitoring.exclude(study_id, listener_id, body.reason, account.name)


@router.delete("/{study_id}/listeners/{listener_id}/exclusion", status_code=204)
def delete_exclusion(study_id: int, listener_id: int) -> None:
    monitoring.include(study_id, listener_id)


@router.get("/{study_id}/{name}", response_class=Response)
def study_file(db: Db, study_id: int, name: exports.ExportName) -> Response:
    return download(exports.export(db, get(db, Study, study_id), name), f"study-{study_id}-{name}")
