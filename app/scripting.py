"""The data folder from Python, with no server. The command line calls these same functions."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

import app.tables  # noqa: F401
from app.assessments.patterns import Patterns, patterns_of
from app.assessments.records import AssessReport, CorpusRequest, PathRequest, UtteranceResult
from app.assessments.tables import CorpusAssessment
from app.corpora import importing
from app.corpora import service as corpora_service
from app.corpora.requests import ImportReport, ImportRequest
from app.corpora.tables import Corpus
from app.custody.locks import files_in_use
from app.database import get, reading, writing
from app.detectors.requests import DetectorRecord, DetectorRequest
from app.detectors.tables import Detector
from app.experiments.report import ExperimentReport, report_of
from app.experiments.requests import ExperimentRequest, design_of
from app.experiments.tables import Experiment
from app.explore import listing
from app.explore.search import Search, matching
from app.jobs.work import Publish
from app.models import catalogue
from app.models.requests import PosteriorgramsRequest, SweepRequest, TrainRequest
from app.models.table1 import Table1, table1
from app.models.tables import Model, Sweep
from app.phoneme_sets import publishing, review
from app.phoneme_sets.labelling import LabelRequest
from app.phoneme_sets.tables import Eps
from app.runs import service as runs
from app.runs.requests import RunReport, RunRequest
from app.runs.tables import Run
from phonoscope.progress import Progress, unreported
from phonoscope.trainable.recipe import Recipe


@files_in_use("a command")
def import_corpus(
    path: str | Path, name: str, progress: Progress = unreported, **options: Any
) -> ImportReport:
    """`options`: native, synthetic, lexicon, pronunciations, phone_set, tiers."""
    corpus_id = _commit(
        importing.import_corpus(ImportRequest(path=Path(path), name=name, **options), progress)
    )
    with reading() as db:
        return ImportReport(**get(db, Corpus, corpus_id).report)


@files_in_use("a command")
def discover(corpus: str, progress: Progress = unreported, **options: Any) -> RunReport:
    """`options`: native, model, and any of `Parameters`."""
    from app.runs.discovering import run_discovery

    run_id = _commit(run_discovery(RunRequest(corpus=corpus, **options), progress))
    with reading() as db:
        return runs.report(get(db, Run, run_id))


@files_in_use("a command")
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


@files_in_use("a command")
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


@files_in_use("a command")
def sweep(corpus: str, progress: Progress = unreported, **options: Any) -> Table1:
    """`options`: models, ks, n_best, restarts, max_frames, seed."""
    from app.models import sweeping

    sweep_id = _commit(sweeping.sweep(SweepRequest(corpus=corpus, **options), progress))
    with reading() as db:
        return table1(get(db, Sweep, sweep_id))


def search(run: int, **filters: Any) -> list[listing.TokenRecord]:
    """`filters`: any of `Search`. The most typical tokens come first."""
    asked = Search(**filters)
    with reading() as db:
        found = get(db, Run, run)
        chosen = matching(db, found, asked)
        return listing.records_of(db, found, listing.in_order(found, asked, chosen, len(chosen)))


def decide(run: int, cluster: int, decision: str, by: str, **details: Any) -> review.DecisionRecord:
    """`details`: name, into, note."""
    request = review.DecisionRequest.model_validate({"decision": decision, **details})
    return review.DecisionRecord.model_validate(review.decide(run, cluster, request, by))


def publish(run: int, name: str, by: str) -> publishing.EpsRecord:
    made = publishing.publish(publishing.PublishRequest(run=run, name=name), by)
    with reading() as db:
        return publishing.describe(get(db, Eps, made.id))


@files_in_use("a command")
def label(
    name: str, corpus: str, version: int | None = None, progress: Progress = unreported
) -> None:
    from app.phoneme_sets.placing import label_corpus

    with reading() as db:
        request = LabelRequest(set_id=publishing.named(db, name, version).id, corpus=corpus)
    _commit(label_corpus(request, progress))


def export_set(
    name: str, file: str, corpus: str | None = None, version: int | None = None
) -> bytes:
    from app.phoneme_sets import exports

    wanted: exports.ExportName = TypeAdapter(exports.ExportName).validate_python(file)
    with reading() as db:
        content = exports.export(db, publishing.named(db, name, version), wanted, corpus)
    return content.encode() if isinstance(content, str) else content


@files_in_use("a command")
def assess(path: str | Path, progress: Progress = unreported, **options: Any) -> AssessReport:
    """`options`: text, lexicon, pronunciations, phoneme_set, set_version, detector, teachers."""
    from app.assessments.assessing import assess_path

    results: list[UtteranceResult] = []
    remarks = assess_path(PathRequest(path=Path(path), **options), results.append, progress)
    return AssessReport(utterances=results, **dict(remarks))


@files_in_use("a command")
def assess_corpus(corpus: str, progress: Progress = unreported, **options: Any) -> Patterns:
    """`options`: phoneme_set, set_version, detector."""
    from app.assessments import whole_corpus

    made = _commit(whole_corpus.assess_corpus(CorpusRequest(corpus=corpus, **options), progress))
    with reading() as db:
        return patterns_of(db, get(db, CorpusAssessment, made))


@files_in_use("a command")
def train_detector(
    name: str, labels: str | Path, progress: Progress = unreported, **options: Any
) -> DetectorRecord:
    """`options`: corpus or path, and any other of `DetectorRequest`."""
    from app.detectors import training

    request = DetectorRequest(name=name, labels=Path(labels), **options)
    made = _commit(training.train_detector(request, progress))
    with reading() as db:
        return DetectorRecord.model_validate(get(db, Detector, made))


@files_in_use("a command")
def experiment(
    training: str,
    test: str,
    natives: list[str],
    labels: str | Path,
    progress: Progress = unreported,
    **design: Any,
) -> ExperimentReport:
    """`design`: any of Lee et al.'s `Design`. If stopped, it goes on from its finished stages."""
    from app.experiments.running import run_experiment

    request = ExperimentRequest(
        training=training, test=test, natives=natives, labels=Path(labels), design=design_of(design)
    )
    made = _commit(run_experiment(request, progress))
    with reading() as db:
        return report_of(get(db, Experiment, made))


def _commit(publish: Publish) -> int:
    with writing() as db:
        return publish(db)


def _model(model_id: int) -> catalogue.ModelInfo:
    with reading() as db:
        return catalogue.describe(get(db, Model, model_id))
