"""Finding a run's tokens. Pages, REST, queues and the command line all ask with a `Search`."""

import re
from fnmatch import translate
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.accounts.tables import Account
from app.annotation.service import Label, meaning
from app.annotation.standing import Standing, standings
from app.errors import NotFound
from app.explore.groups import learner_groups
from app.runs import service as runs
from app.runs.tables import Run
from phonoscope.errors import PhonoscopeError
from phonoscope.exploring import token_map
from phonoscope.exploring.token_table import Mask

EDGE = "#"


class Search(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    word: str | None = Field(None, max_length=500, description="Words; * stands for any letters")
    phone: str | None = Field(None, description="The canonical phone")
    before: str | None = Field(None, description="The phone before; # for the utterance's edge")
    after: str | None = Field(None, description="The phone after; # for the utterance's edge")
    speaker: str | None = None
    learners: str | None = Field(None, description="A group by metadata, such as 'gender: f'")
    cluster: int | None = None
    candidates: bool = Field(False, description="Only tokens of candidates")
    p1: str | None = Field(None, description="With p2: the model hears both phones in the token")
    p2: str | None = None
    label: Label | Literal["any", "none", "disputed", "commented"] | None = None
    annotator: str | None = Field(None, description="Only this account's annotations count")
    area: str | None = Field(
        None,
        max_length=4000,
        pattern=r"^(\d{1,4},\d{1,4} ){2,}\d{1,4},\d{1,4}$",
        description="A polygon on the map: x,y x,y x,y",
    )
    like: int | None = Field(None, description="Order by likeness to this token")

    @model_validator(mode="before")
    @classmethod
    def _empty_means_any(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v != ""} if isinstance(given, dict) else given

    @property
    def pair(self) -> tuple[str, str] | None:
        if bool(self.p1) != bool(self.p2) or (self.p1 and self.p1 == self.p2):
            raise PhonoscopeError("choose two different phones for a sound to lie between")
        return (self.p1, self.p2) if self.p1 and self.p2 else None


def as_meant(db: Session, run: Run, search: Search) -> Mask:
    """The tokens that match in what was meant and by whom, however they came out."""
    table = run.tokens
    chosen = np.ones(len(table), np.bool_)
    for name in ("phone", "before", "after"):
        if phone := getattr(search, name):
            chosen &= getattr(table, name) == (-1 if phone == EDGE else run.phone_set.column(phone))
    if search.word:
        patterns = re.findall(r"[^\s,;]+", search.word.lower().replace("’", "'"))
        if not patterns:
            raise PhonoscopeError(f"{search.word!r} holds no word to look for")
        wanted = re.compile("|".join(map(translate, patterns)))
        chosen &= np.array([bool(wanted.match(word)) for word in table.words.tolist()])[table.word]
    if search.speaker:
        chosen &= table.speaker == runs.speaker_code(run, search.speaker)
    if search.learners:
        chosen &= learner_groups(db, run).members(search.learners)[table.speaker]
    return chosen


def matching(db: Session, run: Run, search: Search) -> Mask:
    table, chosen = run.tokens, as_meant(db, run, search)
    if search.cluster is not None:
        chosen &= table.cluster == runs.finding(run, search.cluster).id
    if search.candidates:
        chosen &= np.array([finding.candidate for finding in run.findings])[table.cluster]
    for phone in search.pair or ():
        height = table.peaks.column(run.phone_set.column(phone))
        chosen &= (height > 0) & (height >= run.parameters["min_second_peak"])
    if search.area:
        corners = np.array([corner.split(",") for corner in search.area.split()], np.float64)
        chosen &= token_map.inside(table.point, corners)
    if search.label or search.annotator:
        chosen &= _annotated(db, run, search)
    return chosen


def _annotated(db: Session, run: Run, search: Search) -> Mask:
    table, label = run.tokens, search.label or "any"
    author = search.annotator and search.annotator.lower()
    if author and not db.scalar(select(Account.id).filter_by(name=author)):
        raise NotFound(f"there is no account {search.annotator!r}")
    asked = search.pair and tuple(map(run.phone_set.spelt, search.pair))

    def fits(each: Standing) -> bool:
        if label == "commented":
            return author in each.commenters if author else bool(each.commenters)
        heard = [text for name, text in each.labels.items() if author in (None, name)]
        heard = [each.settled] if each.settled and not author else heard
        if label in ("p1", "p2", "between"):
            p1, p2 = asked or each.pair
            return bool(p1 and p2) and meaning(label, p1, p2) in heard
        if label == "disputed":
            return bool(heard) and each.is_disputed
        start = {"any": "", "none": "", "other": "["}.get(label, label)
        return any(text.startswith(start) for text in heard)

    found = standings(db, run.corpus_id)
    chosen = np.zeros(len(table), np.bool_)
    chosen[table.rows_of([token_id for token_id, each in found.items() if fits(each)])] = True
    return ~chosen if label == "none" else chosen
