"""Finding and clearing the stored files that no row names."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlalchemy import SQLColumnExpression, delete, select
from sqlalchemy.orm import Session

from app import store, uploads
from app.assessments.tables import Assessment
from app.corpora.service import aligned_utterances
from app.corpora.tables import Corpus, Preview, Utterance
from app.custody.folders import files_in, require_no_audio
from app.custody.locks import files_to_ourselves
from app.custody.plans import Consequences
from app.database import reading, writing
from app.detectors.tables import Detector
from app.jobs.tables import Errand, Job
from app.models import catalogue
from app.models.tables import Model, PosteriorgramSet
from app.phoneme_sets.tables import Labelling
from app.runs.tables import Run
from app.studies.tables import Clip, Study
from app.web.formats import count

# No row names these, and whoever wants one makes it again.
CACHES = ("sweeps", "teachers", "checkpoints")
# A younger upload may belong to a request that has not yet made its job.
_FORSAKEN_SECONDS = 24 * 3600


def models_heard(db: Session, corpus_id: int) -> list[catalogue.ModelInfo]:
    """Those whose posteriorgrams of a corpus are kept: the default's, a run's, and any brought."""
    default = catalogue.shipped("default")
    brought = set(db.scalars(select(Model.fingerprint).filter_by(kind="external")))
    own = select(PosteriorgramSet.fingerprint).filter_by(corpus_id=corpus_id)
    of_runs = set(db.scalars(own.where(PosteriorgramSet.id.in_(select(Run.posteriorgram_set_id)))))
    # Only the kind and the fingerprint go into a key.
    return [
        replace(default, fingerprint=each, kind="external" if each in brought else default.kind)
        for each in {default.fingerprint} | of_runs | brought.intersection(db.scalars(own))
    ]


def _posteriorgrams(db: Session) -> Iterator[str]:
    for corpus_id in db.scalars(select(Corpus.id)).all():
        models = models_heard(db, corpus_id)
        for each in aligned_utterances(db, corpus_id):
            yield from (model.key_for(each.utterance, each.alignment) for model in models)


def _values(*columns: SQLColumnExpression[Any]) -> Callable[[Session], Iterable[str]]:
    return lambda db: (key for column in columns for key in db.scalars(select(column)))


IN_USE: dict[store.Shelf, Callable[[Session], Iterable[str]]] = {
    "recordings": _values(Utterance.recording),
    "posteriorgrams": _posteriorgrams,
    "clips": _values(Clip.audio),
    "models": _values(Model.fingerprint, Detector.weights, Detector.mixture),
    "runs": _values(Run.tokens_key),
    "labellings": _values(Labelling.key),
    "assessments": _values(Assessment.audio, Assessment.teacher_audio),
}


def unused_files(db: Session, caches: bool) -> dict[str, list[Path]]:
    """By folder."""
    found: dict[str, list[Path]] = {cache: list(files_in(cache)) for cache in CACHES if caches}
    for shelf, keys_of in IN_USE.items():
        keys = set(keys_of(db))
        found[shelf] = [path for path in files_in(shelf) if path.name not in keys]
    waiting = db.scalars(select(Job.request).where(Job.state != "done")).all()
    named = {each.get("upload") for each in (*waiting, *db.scalars(select(Preview.request)))}
    found["uploads"] = []
    for folder in uploads.folder_of("").glob("*"):
        with suppress(FileNotFoundError):  # Its request has just ended.
            is_old = folder.stat().st_mtime < time.time() - _FORSAKEN_SECONDS
            if is_old and folder.name not in named:
                found["uploads"] += files_in(f"uploads/{folder.name}")
    return found


def remove_files(found: dict[str, list[Path]]) -> None:
    """Call it inside `files_to_ourselves`, as `unused_files` was."""
    with writing() as db:
        # An interrupted job's finished shards name files that no row does yet.
        db.execute(delete(Errand).where(Errand.job_id.is_not(None)))
    for paths in found.values():
        for path in paths:
            path.unlink(missing_ok=True)
    for path in found["uploads"]:
        uploads.remove(path.relative_to(uploads.folder_of("")).parts[0])


def clear(confirmed: bool) -> Consequences:
    """Unless confirmed, it only says what would go."""
    with files_to_ourselves():
        with reading() as db:
            found = unused_files(db, caches=True)
            is_empty = not any(db.scalar(select(t.id).limit(1)) for t in (Corpus, Study, Job))
        if is_empty:
            require_no_audio()
        goes = [
            f"{count(len(paths), 'file')} in {folder}"
            f" ({sum(path.stat().st_size for path in paths) / 1e6:,.1f} MB)"
            for folder, paths in found.items()
            if paths
        ]
        if confirmed:
            remove_files(found)
    restarts = ["An interrupted training or experiment starts anew."] * bool(found["checkpoints"])
    return Consequences(title="Clear unused files", goes=goes, changes=restarts)
