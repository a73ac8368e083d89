"""What REST is asked about a study, and what it answers."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from app.database import Json
from app.names import Name
from app.studies.design import Design
from app.web.rest import Record


class CandidateRecord(Record):
    name: str
    cluster: int | None
    p1: Json
    p2: Json
    notes: list[str]


class StudyRecord(BaseModel):
    id: int
    name: str
    state: str
    link: str | None
    synthetic: bool
    source: Json
    design: Design
    minutes: int
    listeners_needed: int
    frozen_at: datetime | None
    candidates: list[CandidateRecord]


class ClipRecord(BaseModel):
    id: int
    code: str
    candidate: str
    role: str
    practice: bool
    synthetic: bool
    dropped: bool
    token_id: int | None
    label: str
    votes: dict[str, int]


class InviteRequest(BaseModel):
    labels: list[Name] = Field(
        min_length=1, max_length=1000, description="One personal link is made for each"
    )


class Invitation(BaseModel):
    id: int
    label: str
    link: str


class StateChange(BaseModel):
    state: Literal["open", "closed"]


class ClipChange(BaseModel):
    dropped: bool


class ExclusionRequest(BaseModel):
    reason: str = Field(min_length=1)
