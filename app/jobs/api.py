from datetime import datetime

from fastapi import APIRouter
from sqlalchemy import select

from app.database import get
from app.jobs import service
from app.jobs.tables import Job
from app.web.pages import Db
from app.web.rest import Page, Paging, Record, paged

router = APIRouter(prefix="/jobs", tags=["jobs"])


class JobRecord(Record):
    id: int
    kind: str
    title: str
    state: str
    stage: str
    done: int
    total: int
    seconds_left: float | None
    error: str | None
    result_id: int | None
    created_at: datetime


@router.get("")
def list_jobs(db: Db, paging: Paging) -> Page[JobRecord]:
    return paged(db, select(Job).order_by(Job.id), paging, JobRecord.model_validate)


@router.get("/{job_id}")
def get_job(db: Db, job_id: int) -> JobRecord:
    return JobRecord.model_validate(get(db, Job, job_id))


@router.post("/{job_id}/cancel")
def post_cancel(job_id: int) -> JobRecord:
    return JobRecord.model_validate(service.cancel(job_id))


@router.post("/{job_id}/retry")
def post_retry(job_id: int) -> JobRecord:
    return JobRecord.model_validate(service.retry(job_id))


@router.delete("/{job_id}", status_code=204)
def delete_job(job_id: int) -> None:
    service.discard(job_id)
