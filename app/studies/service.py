"""Making a study, changing it until its first vote, and opening and closing it."""

import secrets
from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from app.corpora import service as corpora
from app.corpora.tables import Corpus
from app.custody.locks import files_in_use
from app.database import Json, get, reading, writing
from app.errors import Conflict, NotFound
from app.listening.tables import Listener, Trial
from app.names import Name
from app.runs.tables import Run
from app.studies import practice
from app.studies.cutting import candidates_from_run
from app.studies.design import Design
from app.studies.own_clips import candidates_from_zip
from app.studies.tables import Candidate, Clip, Study
from phonoscope.errors import PhonoscopeError
from phonoscope.listening.votes import ROLES


class StudyBasics(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: Name
    state: Literal["draft", "open"] = "open"
    design: Design = Design()
    practice_corpus: Name | None = Field(
        None, description="A native corpus; by default the run's, or else synthesis"
    )


class StudyRequest(StudyBasics):
    run: int
    clusters: list[int] = Field(min_length=1, max_length=100, description="Ids of Group 3 clusters")


@files_in_use("a study in the making")
def from_run(request: StudyRequest) -> Study:
    with reading() as db:
        run = get(db, Run, request.run)
        candidates = candidates_from_run(db, run, request.clusters, request.design)
        source = {
            "run": run.id,
            "corpus": run.corpus.name,
            "model": run.model,
            "parameters": run.parameters,
        }
        return _create(db, request, candidates, source, run)


@files_in_use("a study in the making")
def from_clips(basics: StudyBasics, archive: Path, synthetic: bool) -> Study:
    candidates = candidates_from_zip(archive)
    for clip in (clip for candidate in candidates for clip in candidate.clips):
        clip.synthetic = synthetic
    with reading() as db:
        return _create(db, basics, candidates, {"archive": archive.name}, None)


def _create(
    db: Session, basics: StudyBasics, candidates: list[Candidate], source: Json, run: Run | None
) -> Study:
    corpus = (
        corpora.named(db, basics.practice_corpus)
        if basics.practice_corpus
        else run.native
        if run
        else None
    )
    if corpus and not corpus.native:
        raise PhonoscopeError(
            f"{corpus.name} is not a native corpus, so it has no clear examples to practise on"
        )
    study = Study(
        name=basics.name,
        link=secrets.token_hex(12),
        state=basics.state,
        design_record=basics.design.model_dump(),
        run_id=run.id if run else None,
        practice_corpus_id=corpus.id if corpus else None,
        source=source,
        synthetic=candidates[0].clips[0].synthetic,
        candidates=candidates,
    )
    for candidate in candidates if basics.design.practice else ():
        examples, notes = practice.examples_for(db, candidate, corpus, basics.design)
        candidate.clips += examples
        candidate.notes += notes
    with writing() as writer:
        writer.add(study)
    return study


@files_in_use("a study in the making")
def redesign(study_id: int, design: Design) -> None:
    with writing() as db:
        if (study := get(db, Study, study_id)).design.differs_only_in_entry(design):
            study.design_record = design.model_dump()
            return
    # Clips are cut before the write begins, so that other studies' votes do not wait for them.
    with reading() as db:
        study = _changeable(db, study_id)
        recut = None
        if design.clip_settings != study.design.clip_settings and not study.has_own_clips:
            numbers = [
                candidate.cluster for candidate in study.candidates if candidate.cluster is not None
            ]
            recut = candidates_from_run(db, get(db, Run, study.source["run"]), numbers, design)
        corpus = db.get(Corpus, study.practice_corpus_id) if study.practice_corpus_id else None
        unpractised = [
            c
            for c in recut or study.candidates
            if design.practice and not any(clip.practice for clip in c.clips)
        ]
        examples = {c.name: practice.examples_for(db, c, corpus, design) for c in unpractised}
    with writing() as db:
        study = _changeable(db, study_id)
        _take_back_batches(db, study)
        study.design_record = design.model_dump()
        if recut:
            study.candidates.clear()
            db.flush()
            study.candidates = recut
        for candidate in study.candidates:
            clips, notes = examples.get(candidate.name, ([], []))
            candidate.clips += clips
            candidate.notes = [
                note for note in candidate.notes if not note.startswith(practice.NO_PRACTICE)
            ] + notes


def set_dropped(study_id: int, clip_id: int, dropped: bool) -> Clip:
    with writing() as db:
        study, clip = _changeable(db, study_id), clip_of(db, study_id, clip_id)
        if (
            dropped
            and not (clip.dropped or clip.practice)
            and pool_sizes(clip.candidate)[clip.role] == 1
        ):
            raise Conflict(f"that is the last {clip.role} clip of {clip.candidate.name}")
        _take_back_batches(db, study)
        clip.dropped = dropped
    return clip


def set_state(study_id: int, state: Literal["open", "closed"]) -> None:
    with writing() as db:
        get(db, Study, study_id).state = state


def clip_of(db: Session, study_id: int, clip_id: int) -> Clip:
    clip = get(db, Clip, clip_id)
    if clip.candidate.study_id != study_id:
        raise NotFound(f"study {study_id} has no clip {clip_id}")
    return clip


def pool_sizes(candidate: Candidate) -> Counter[str]:
    return Counter(clip.role for clip in candidate.clips if not (clip.dropped or clip.practice))


def notes_on(candidate: Candidate, design: Design) -> list[str]:
    """Wherever this candidate's test departs from the design."""
    sizes = pool_sizes(candidate)
    short = [
        f"Its {role if role == 'candidate' else role.upper()} pool has only {sizes[role]} of the"
        f" {design.clips_per_role} clips that a batch should hold."
        for role in ROLES
        if sizes[role] < design.clips_per_role
    ]
    return [*candidate.notes, *short]


def _changeable(db: Session, study_id: int) -> Study:
    study = get(db, Study, study_id)
    db.refresh(study, with_for_update=True)
    if study.frozen_at:
        raise Conflict("the design froze at the first vote; make a new study to change it")
    return study


def _take_back_batches(db: Session, study: Study) -> None:
    """Listeners who have been dealt clips, but cast no vote, are dealt anew."""
    db.execute(
        delete(Trial).where(
            Trial.listener_id.in_(select(Listener.id).where(Listener.study_id == study.id))
        )
    )
    db.execute(
        update(Listener).where(Listener.study_id == study.id).values(answered=0, finished_at=None)
    )
