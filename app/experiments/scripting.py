"""The experiments from Python, with no server."""

from pathlib import Path
from typing import Any

import app.tables  # noqa: F401
from app.custody.locks import files_in_use
from app.database import get, writing
from app.experiments.report import ExperimentReport, report_of
from app.experiments.requests import ExperimentRequest, design_of
from app.experiments.tables import Experiment
from phonoscope.progress import Progress, unreported


@files_in_use("a command")
def experiment(
    training: str,
    test: str,
    natives: list[str],
    labels: str | Path,
    progress: Progress = unreported,
    **design: Any,
) -> ExperimentReport:
    """`design`: any of `Design`. After an interruption it goes on from its finished stages."""
    from app.experiments.running import run_experiment

    request = ExperimentRequest(
        training=training, test=test, natives=natives, labels=Path(labels), design=design_of(design)
    )
    publish = run_experiment(request, progress)
    with writing() as db:
        return report_of(get(db, Experiment, publish(db)))
