"""Erasing people and deleting things: say what would go, and once confirmed, remove it."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Literal

from sqlalchemy.orm import Session

from app import uploads
from app.custody import deletions, listeners, speakers, unused
from app.custody.locks import files_to_ourselves
from app.custody.plans import Consequences, Plan
from app.database import forget_old_pages, reading, writing

Kind = Literal[
    "speakers", "listeners", "corpora", "runs", "studies", "models", "experiments", "detectors",
    "assessments",
]  # fmt: skip

_PLANNERS: dict[Kind, Callable[[Session, int], Plan]] = {
    "speakers": speakers.erasure,
    "listeners": listeners.erasure,
    "corpora": deletions.of_corpus,
    "runs": deletions.of_run,
    "studies": deletions.of_study,
    "models": deletions.of_model,
    "experiments": deletions.of_experiment,
    "detectors": deletions.of_detector,
    "assessments": deletions.of_assessment,
}


def foresee(kind: Kind, key: int) -> Consequences:
    with reading() as db:
        return _PLANNERS[kind](db, key).consequences(db)


def remove(kind: Kind, key: int) -> Consequences:
    """The rows go in one transaction, and the files after it, so a kill leaves nothing broken."""
    has_files = kind not in ("listeners", "experiments")
    with files_to_ourselves() if has_files else nullcontext():
        with reading() as db:
            plan = _PLANNERS[kind](db, key)
            edits = [prepare(db) for prepare in plan.preparations] + plan.edits
        with writing() as db:
            consequences = plan.consequences(db)
            for edit in edits:
                edit(db)
            db.flush()
            plan.delete_rows(db)
            for edit in plan.afterwards:
                edit(db)
        for upload in plan.uploads:
            uploads.remove(upload)
        if has_files:
            with reading() as db:
                found = unused.unused_files(db, plan.clears_caches)
            unused.remove_files(found)
    forget_old_pages()
    return consequences
