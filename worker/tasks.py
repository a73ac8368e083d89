"""One task for each kind of job."""

import threading
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from app.corpora.importing import import_corpus
from app.corpora.requests import ImportRequest
from app.jobs.broker import celery
from app.jobs.lease import perform
from app.jobs.work import Publish
from app.models.external import import_posteriorgrams
from app.models.requests import PosteriorgramsRequest, SweepRequest, TrainRequest
from app.models.sweeping import sweep
from app.models.training import train
from app.phoneme_sets.labelling import LabelRequest
from app.phoneme_sets.placing import label_corpus
from app.runs.discovering import run_discovery
from app.runs.requests import RunRequest
from phonoscope.progress import Progress

# Held while a job runs.
busy = threading.Lock()


def _register(
    kind: str, request: type[BaseModel], work: Callable[[Any, Progress], Publish]
) -> None:
    def task(job_id: int) -> None:
        with busy:
            perform(job_id, lambda stored, progress: work(request.model_validate(stored), progress))

    celery().task(task, name=kind)


_register("import", ImportRequest, import_corpus)
_register("discover", RunRequest, run_discovery)
_register("train", TrainRequest, train)
_register("posteriorgrams", PosteriorgramsRequest, import_posteriorgrams)
_register("label", LabelRequest, label_corpus)
_register("sweep", SweepRequest, sweep)
