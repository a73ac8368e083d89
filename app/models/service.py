"""Checking and queueing the jobs on models."""

from dataclasses import replace

from sqlalchemy.orm import Session

from app.corpora import service as corpora
from app.corpora.tables import Corpus
from app.database import reading
from app.jobs import service as jobs
from app.jobs.tables import Job
from app.models import catalogue
from app.models.requests import SweepRequest, TrainRequest
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import PhoneSet


def training_corpora(db: Session, request: TrainRequest) -> list[Corpus]:
    """The corpora, natives first: the first one's phone set becomes the model's."""
    catalogue.require_unused(db, request.name)
    chosen = sorted(
        (corpora.named(db, name) for name in dict.fromkeys(request.corpora)),
        key=lambda c: not c.native,
    )
    if not chosen[0].native:
        raise PhonoscopeError(
            "training needs at least one native corpus, to learn the native phones from"
        )
    return chosen


def trainable_phones(corpus: Corpus) -> PhoneSet:
    """The corpus's phones, and a pause if they have none."""
    own = corpus.phone_set
    return own if own.silences else replace(own, phones=(*own.phones, "sil"), silences=("sil",))


def sweep_inputs(db: Session, request: SweepRequest) -> tuple[Corpus, list[catalogue.ModelInfo]]:
    corpus = corpora.named(db, request.corpus)
    models = [catalogue.named(db, name) for name in dict.fromkeys(request.models)]
    for model in models:
        catalogue.require_available(db, corpus, model)
    return corpus, models


def submit_training(request: TrainRequest) -> Job:
    with reading() as db:
        training_corpora(db, request)
    return jobs.submit("train", f"Train {request.name}", request)


def submit_sweep(request: SweepRequest) -> Job:
    with reading() as db:
        sweep_inputs(db, request)
    return jobs.submit("sweep", f"Table 1 for {request.corpus}", request)
