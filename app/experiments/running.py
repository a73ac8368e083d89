"""The job that runs the experiments. If stopped, it goes on from its finished stages."""

from collections.abc import Sequence

from sqlalchemy import event
from sqlalchemy.orm import Session

from app import store
from app.corpora.service import aligned_utterances
from app.database import reading
from app.experiments import service
from app.experiments.gathering import Gatherer, Part
from app.experiments.report import ExperimentReport, SetUse
from app.experiments.requests import ExperimentRequest
from app.experiments.tables import Experiment
from app.jobs.work import Publish
from app.models.service import trainable_phones
from app.provenance import versions
from phonoscope.assessment.labels import read_labels
from phonoscope.comparison.design import PAPER_PHONES, Design, Material, Student
from phonoscope.comparison.results import summarise
from phonoscope.progress import Progress
from phonoscope.trainable.recipe import MFCC_STEP


def run_experiment(request: ExperimentRequest, progress: Progress) -> Publish:
    with reading() as db:
        first, second, others = service.corpora_of(db, request)
        parts = [(c, aligned_utterances(db, c.id)) for c in (first, second, *others)]
    (training, test, *natives), design = parts, request.design
    labels, phone_set = read_labels(request.labels), trainable_phones(others[0])
    gatherer = Gatherer(training, test, natives, labels, phone_set)
    material = gatherer.material(progress)
    from phonoscope.comparison import experiment

    stages = store.checkpoint_of(gatherer.fingerprint, design.model_dump(exclude={"shares"}))
    outcomes = experiment.run(material, design, stages, progress)
    results = summarise(outcomes, material.test, design.seed)
    report = ExperimentReport(
        **dict(results),
        natives=_use(natives, (), material),
        training=_use([training], material.training, material),
        test=_use([test], material.test, material),
        synthetic=any(corpus.synthetic for corpus, _ in parts),
        design=design,
        departures=[],
        labelled_elsewhere=gatherer.labelled_elsewhere,
        problems=gatherer.problems,
    )
    report.departures = _departures(report, len(phone_set.phones))

    def forget_stages(_: Session) -> None:
        for file in stages.parent.glob(f"{stages.name}-*"):
            file.unlink(missing_ok=True)

    def publish(db: Session) -> int:
        row = Experiment(
            training_id=first.id,
            test_id=second.id,
            report=report.model_dump(mode="json", exclude={"id"}),
            versions=versions(),
        )
        db.add(row)
        db.flush()
        event.listen(db, "after_commit", forget_stages)
        return row.id

    return publish


def _use(parts: Sequence[Part], students: Sequence[Student], material: Material) -> SetUse:
    utterances = [each.utterance for _, own in parts for each in own]
    return SetUse(
        corpora=[corpus.name for corpus, _ in parts],
        speakers=len({utterance.speaker_id for utterance in utterances}),
        utterances=len(utterances),
        hours=sum(utterance.end - utterance.start for utterance in utterances) / 3600,
        words=sum(len(student.mispronounced) for student in students),
        mispronounced=sum(sum(student.mispronounced.values()) for student in students),
        synthetic_teachers=sum(
            any(material.teachers[at].synthetic for at in student.teachers) for student in students
        ),
    )


def _departures(report: ExperimentReport, phones: int) -> list[str]:
    """What was synthesised, scaled down or otherwise not as in the paper."""
    design, paper, said = report.design, Design(), []
    if report.synthetic:
        said.append("The corpora hold synthetic speech.")
    if count := report.training.synthetic_teachers + report.test.synthetic_teachers:
        said.append(f"The teachers of {count:,} utterances are synthetic.")
    for name in ("layers", "units", "baseline_units", "mixtures", "pretraining_epochs", "epochs"):
        if (ours := getattr(design, name)) != (theirs := getattr(paper, name)):
            said.append(f"{name.replace('_', ' ').capitalize()}: {ours}, for the paper's {theirs}.")
    if any(
        (row.pretraining_epochs, row.epochs) != (design.pretraining_epochs, design.epochs)
        for row in report.rows
        if row.epochs is not None
    ):
        said.append(
            f"Training stopped after {design.max_batches:,} batches, short of"
            f" {design.pretraining_epochs} epochs a layer and {design.epochs} of back-propagation."
        )
    if report.natives.hours * 3600 / MFCC_STEP > design.mixture_frames:
        said.append(f"Gaussian mixtures were fitted to {design.mixture_frames:,} frames.")
    if phones != PAPER_PHONES:
        said.append(f"The networks know {phones} phones, for the paper's {PAPER_PHONES}.")
    return said
