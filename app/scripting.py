"""The data folder from Python, with no server. The command line calls these same functions."""

from pathlib import Path
from typing import Any

import app.tables  # noqa: F401
from app.corpora import importing
from app.corpora import service as corpora_service
from app.corpora.requests import ImportReport, ImportRequest
from app.corpora.tables import Corpus
from app.database import get, reading, writing
from app.jobs.work import Publish
from app.models import catalogue
from app.models.requests import PosteriorgramsRequest, SweepRequest, TrainRequest
from app.models.table1 import Table1, table1
from app.models.tables import Model, Sweep
from app.runs import service as runs
from app.runs.requests import RunReport, RunRequest
from app.runs.tables import Run
from phonoscope.progress import Progress, unreported
from phonoscope.trainable.recipe import Recipe


def import_corpus(
    path: str | Path, name: str, progress: Progress = unreported, **options: Any
) -> ImportReport:
    """`options`: native, synthetic, lexicon, pronunciations, phone_set."""
    corpus_id = _commit(
        importing.import_corpus(ImportRequest(path=Path(path), name=name, **options), progress)
    )
    with reading() as db:
        return ImportReport(**get(db, Corpus, corpus_id).report)


def discover(corpus: str, progress: Progress = unreported, **options: Any) -> RunReport:
    """`options`: native, model, and any of `Parameters`."""
    from app.runs.discovering import run_discovery

    run_id = _commit(run_discovery(RunRequest(corpus=corpus, **options), progress))
    with reading() as db:
        return runs.report(get(db, Run, run_id))


def train(
    name: str, corpora: list[str], progress: Progress = unreported, **recipe: Any
) -> catalogue.ModelInfo:
    """`recipe`: any of `Recipe`. After an interruption it goes on from the last epoch."""
    from app.models import training

    return _model(
        _commit(
            training.train(
                TrainRequest(name=name, corpora=corpora, recipe=Recipe(**recipe)), progress
            )
        )
    )


def import_posteriorgrams(
    corpus: str,
    path: str | Path,
    model: str,
    phones: str | Path,
    frame_rate: float,
    progress: Progress = unreported,
) -> list[str]:
    """Returns the names of the arrays that belong to no utterance of the corpus."""
    from app.models import external

    request = PosteriorgramsRequest(
        corpus=corpus, path=Path(path), model=model, phones=str(phones), frame_rate=frame_rate
    )
    made = _model(_commit(external.import_posteriorgrams(request, progress)))
    with writing() as db:
        return list(
            catalogue.record_set(db, corpora_service.named(db, request.corpus).id, made).unused
        )


def sweep(corpus: str, progress: Progress = unreported, **options: Any) -> Table1:
    """`options`: models, ks, n_best, restarts, max_frames, seed."""
    from app.models import sweeping

    sweep_id = _commit(sweeping.sweep(SweepRequest(corpus=corpus, **options), progress))
    with reading() as db:
        return table1(get(db, Sweep, sweep_id))


def _commit(publish: Publish) -> int:
    with writing() as db:
        return publish(db)


def _model(model_id: int) -> catalogue.ModelInfo:
    with reading() as db:
        return catalogue.describe(get(db, Model, model_id))
