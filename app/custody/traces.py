"""An erased speaker's name and words in reports, and what was learnt from their corpus."""

import re
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.assessments.tables import CorpusAssessment
from app.corpora.tables import Corpus, Token, Utterance
from app.database import Json, get
from app.detectors.tables import Detector
from app.experiments.tables import Experiment
from app.jobs.tables import Job
from app.models.tables import Model, PosteriorgramSet, Sweep

ERASED = "(erased)"


@dataclass(frozen=True)
class Names:
    speakers: set[str]
    utterances: set[str]
    files: set[str]  # that hold nobody else

    def are_in(self, text: str) -> bool:
        """A file that was never imported gives them away too, as in `ana/bad.wav`."""
        return (
            text in self.files
            or text.partition(": ")[0] in self.utterances
            or any(
                re.search(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", text)
                for name in self.speakers
            )
        )

    def others(self, problems: list[Json]) -> list[Json]:
        return [p for p in problems if not (self.are_in(p["file"]) or self.are_in(p["reason"]))]


def remove(db: Session, corpus_id: int, names: Names) -> None:
    corpus = get(db, Corpus, corpus_id)
    report = dict(corpus.report)
    for part in ("problems", "warnings"):
        report[part] = names.others(report.get(part, []))
    for part in ("not_in_pronunciations", "other_files"):
        report[part] = [each for each in report[part] if not names.are_in(each)]
    # A tier's examples do not say who spoke them.
    report["tiers"] = [
        tier | {"examples": []}
        for tier in report.get("tiers", [])
        if not (names.are_in(tier["name"]) or tier["speaker"] in names.speakers)
    ]
    corpus.report = report
    for each in db.scalars(select(PosteriorgramSet).filter_by(corpus_id=corpus_id)):
        each.unused = [name for name in each.unused if not names.are_in(name)]
    for model in _models(db, corpus):
        uses = [
            use | {"held_out": [ERASED if s in names.speakers else s for s in use["held_out"]]}
            if use["corpus"] == corpus.name
            else use
            for use in model.card["data"]
        ]
        model.card = model.card | {"data": uses}
    reporters: list[Detector | Experiment] = [*_detectors(db, corpus), *_experiments(db, corpus)]
    for row in reporters:
        row.report = row.report | {"problems": names.others(row.report["problems"])}
    for job in db.scalars(select(Job).where(Job.error.is_not(None))):
        if names.are_in(job.error or ""):
            job.error = "its cause named a speaker who has been erased"


def forget_unspoken_words(db: Session, corpus: Corpus) -> None:
    """A word that the dictionary lacks is often somebody's name."""
    words = select(Token.word).join(Utterance).where(Utterance.corpus_id == corpus.id).distinct()
    spoken = {word.casefold() for word in db.scalars(words)}
    unknown = {w: p for w, p in corpus.report["unknown_words"].items() if w.casefold() in spoken}
    corpus.report = corpus.report | {"unknown_words": unknown}


def anonymous(finding: Json, speakers: set[str], spoken: set[str]) -> Json:
    """A cluster's record with its figures, and without these speakers or the words of no other."""
    evidence, reason = dict(finding["evidence"]), finding["reason"]

    def blanked(counts: list[Json], labels: set[str]) -> list[Any]:
        return [each | {"label": ERASED} if each["label"] in labels else each for each in counts]

    words = {each["label"] for each in evidence["top_words"]} - spoken
    evidence["top_speakers"] = blanked(evidence["top_speakers"], speakers)
    evidence["top_words"] = blanked(evidence["top_words"], words)
    for name in speakers:
        reason = reason.replace(f", {name},", f", {ERASED},")
    for word in words:
        reason = reason.replace(f"“{word}”", ERASED)
    return finding | {"evidence": evidence, "reason": reason}


def learnt_from(db: Session, corpus: Corpus) -> list[str]:
    learners = [f"model {model.name}" for model in _models(db, corpus)]
    learners += [f"detector {detector.name}" for detector in _detectors(db, corpus)]
    return [
        f"The {learner} keeps what it learnt from {corpus.name}; delete it to be rid of that."
        for learner in learners
    ]


def measured_on(db: Session, corpus: Corpus) -> list[str]:
    sweeps = db.scalars(select(Sweep.id).filter_by(corpus_id=corpus.id).order_by(Sweep.id))
    results = [f"Sweep {key}" for key in sweeps]
    results += [f"Experiment {each.id}" for each in _experiments(db, corpus)]
    return [f"{result} keeps its figures, which include the speaker." for result in results]


def recounted(db: Session, corpus: Corpus) -> list[str]:
    assessments = select(CorpusAssessment.id).filter_by(corpus_id=corpus.id)
    return [
        f"The error patterns of {corpus.name} (assessment {key}) are counted without them."
        for key in db.scalars(assessments.order_by(CorpusAssessment.id))
    ]


def _models(db: Session, corpus: Corpus) -> list[Model]:
    return [
        model
        for model in db.scalars(select(Model).order_by(Model.id))
        if any(use["corpus"] == corpus.name for use in model.card.get("data", ()))
    ]


def _detectors(db: Session, corpus: Corpus) -> list[Detector]:
    detectors = db.scalars(select(Detector).order_by(Detector.id))
    return [each for each in detectors if each.provenance.get("corpus") == corpus.name]


def _experiments(db: Session, corpus: Corpus) -> list[Experiment]:
    return [
        each
        for each in db.scalars(select(Experiment).order_by(Experiment.id))
        if corpus.id in (each.training_id, each.test_id)
        or corpus.name in each.report["natives"]["corpora"]
    ]
