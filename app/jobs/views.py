"""A job's page, which follows it to its result."""

from fastapi import APIRouter, Request, Response

from app.database import get
from app.jobs import service
from app.jobs.tables import Job
from app.web.pages import Db, page, redirect

router = APIRouter(prefix="/jobs")

_RESULT_PAGES = {
    "import": ("corpus_page", "corpus_id"),
    "discover": ("run_page", "run_id"),
    "train": ("model_page", "model_id"),
    "posteriorgrams": ("model_page", "model_id"),
    "label": ("set_page", "set_id"),
    "sweep": ("sweep_page", "sweep_id"),
    "preview": ("preview_page", "preview_id"),
    "experiment": ("experiment_page", "experiment_id"),
    "assess": ("patterns_page", "patterns_id"),
    "detector": ("detector_page", "detector_id"),
}


@router.get("/{job_id}")
def job_page(request: Request, db: Db, job_id: int) -> Response:
    job = get(db, Job, job_id)
    if job.state != "done":
        if "HX-Request" in request.headers and not job.is_active:
            return redirect(request, "job_page", job_id=job_id)  # Polling ends with the whole page.
        return page(request, "jobs/job.html", job=job)
    route, parameter = _RESULT_PAGES[job.kind]
    return redirect(request, route, "", **{parameter: job.result_id})


@router.post("/{job_id}/cancel")
def cancel_job(request: Request, job_id: int) -> Response:
    return redirect(request, "job_page", job_id=service.cancel(job_id).id)


@router.post("/{job_id}/retry")
def retry_job(request: Request, job_id: int) -> Response:
    return redirect(request, "job_page", job_id=service.retry(job_id).id)


@router.post("/{job_id}/discard")
def discard_job(request: Request, job_id: int) -> Response:
    service.discard(job_id)
    return redirect(request, "home")
