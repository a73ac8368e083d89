"""What goes with a corpus, a run, a study or a model, and what outlives it."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from app.annotation.tables import Annotation, Queue
from app.assessments.tables import Assessment
from app.corpora.tables import Corpus, Preview, Speaker
from app.custody.plans import Plan, among
from app.custody.traces import learnt_from
from app.database import get
from app.detectors.tables import Detector
from app.errors import Conflict
from app.experiments.tables import Experiment
from app.jobs.tables import Job
from app.models.tables import Model, PosteriorgramSet
from app.runs.tables import Run
from app.studies.tables import Candidate, Clip, Study
from app.web.formats import count


def of_corpus(db: Session, corpus_id: int) -> Plan:
    corpus = get(db, Corpus, corpus_id)
    plan = Plan(f"Delete the corpus {corpus.name}", {Corpus: Corpus.id == corpus_id})
    plan.clears_caches = True
    add_uploads(db, plan, [corpus])
    add_runs(db, plan, (Run.corpus_id == corpus_id) | (Run.native_id == corpus_id))
    plan.changes += [
        f"Run {run.id} of {run.corpus.name} goes too, since this is its native reference."
        for run in db.scalars(select(Run).filter_by(native_id=corpus_id).order_by(Run.id))
        if run.corpus_id != corpus_id
    ]
    with_clips = select(Study, func.count()).join(Candidate).join(Clip).join(Speaker)
    with_clips = with_clips.where(Speaker.corpus_id == corpus_id).group_by(Study.id)
    plan.stays += [
        f"Study {study.id} ({study.name}) keeps its votes, and {count(clips, 'clip')} of these"
        " voices, from which a speaker can then no longer be erased."
        for study, clips in db.execute(with_clips.order_by(Study.id))
    ]
    plan.stays += learnt_from(db, corpus)
    return plan


def of_run(db: Session, run_id: int) -> Plan:
    run = get(db, Run, run_id)
    plan = Plan(f"Delete run {run.id} of {run.corpus.name}", {})
    add_runs(db, plan, Run.id == run_id)
    plan.stays += [
        f"Study {study.id} ({study.name}) keeps its clips and votes."
        for study in db.scalars(select(Study).filter_by(run_id=run_id).order_by(Study.id))
    ]
    in_queues = select(func.count(Annotation.id)).join(Queue).where(Queue.run_id == run_id)
    if made := db.scalar(in_queues):
        plan.stays.append(f"The corpus keeps the {count(made, 'annotation')} from its queues.")
    return plan


def add_runs(db: Session, plan: Plan, is_doomed: ColumnElement[bool]) -> None:
    plan.roots[Run] = among(Run.id, db.scalars(select(Run.id).where(is_doomed)))
    queues = select(Queue.id).join(Run).where(plan.roots[Run])

    def release_annotations(writer: Session) -> None:
        in_queues = update(Annotation).where(Annotation.queue_id.in_(queues))
        writer.execute(in_queues.values(queue_id=None))

    plan.edits.append(release_annotations)


def add_uploads(db: Session, plan: Plan, corpora: Sequence[Corpus]) -> None:
    """Those sent for these corpora. A finished job has only its files' names, which go too."""
    names = [corpus.name for corpus in corpora]
    for table in (Job, Preview):
        found = {
            key: request["upload"]
            for key, request in db.execute(select(table.id, table.request))
            if request.get("upload") and any(name in request.values() for name in names)
        }
        plan.roots[table] = among(table.id, found)
        plan.uploads += found.values()


def of_study(db: Session, study_id: int) -> Plan:
    study = get(db, Study, study_id)
    plan = Plan(f"Delete study {study.id} ({study.name})", {Study: Study.id == study_id})
    if study.run_id:
        plan.changes.append(f"The review of run {study.run_id} no longer shows its verdicts.")
    if study.state == "open":
        plan.changes.append("It is open, and its listeners' links stop working.")
    return plan


def of_model(db: Session, model_id: int) -> Plan:
    model = get(db, Model, model_id)
    runs = db.scalars(select(Run.id).filter_by(model=model.name).order_by(Run.id))
    detectors = db.scalars(select(Detector.name).filter_by(frames=model.name))
    if users := [f"run {each}" for each in runs] + [f"the detector {each}" for each in detectors]:
        raise Conflict(f"{model.name} is used by {', '.join(users)}; delete that first")
    is_its_own = (PosteriorgramSet.fingerprint == model.fingerprint) & PosteriorgramSet.id.not_in(
        select(Run.posteriorgram_set_id)  # Another model may have the very same weights.
    )
    plan = Plan(f"Delete the model {model.name}", {Model: Model.id == model_id})
    plan.roots[PosteriorgramSet] = is_its_own
    if model.kind == "external":
        plan.changes.append("Its posteriorgrams go, and Phonoscope cannot compute them again.")
    return plan


def of_experiment(db: Session, key: int) -> Plan:
    get(db, Experiment, key)
    return Plan(f"Delete experiment {key}", {Experiment: Experiment.id == key})


def of_detector(db: Session, key: int) -> Plan:
    name = get(db, Detector, key).name
    return Plan(
        f"Delete the detector {name}",
        {Detector: Detector.id == key},
        stays=["Assessments keep the flags that it gave."],
    )


def of_assessment(db: Session, key: int) -> Plan:
    get(db, Assessment, key)
    return Plan(f"Delete assessment {key} and its audio", {Assessment: Assessment.id == key})
