"""Looking detectors up, and loading them."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from app import store
from app.corpora import service as corpora
from app.corpora.tables import Corpus
from app.detectors.requests import DetectorRequest
from app.detectors.tables import Detector
from app.errors import Conflict, NotFound
from app.models import catalogue
from phonoscope import shipped
from phonoscope.comparison.svm import Svm
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET

PLAIN_FRAMES = ("mfcc", "gaussian")


@cache
def assessor_fingerprint() -> str:
    """Changes whenever `Assessment.features` may mean something else."""
    return store.digest(shipped.ASSESSOR)


def all_detectors(db: Session) -> Sequence[Detector]:
    return db.scalars(select(Detector).order_by(Detector.id)).all()


def named(db: Session, name: str) -> Detector:
    detector = db.scalar(select(Detector).where(Detector.name == name))
    if detector is None:
        known = ", ".join(each.name for each in all_detectors(db)) or "none yet"
        raise NotFound(f"there is no detector named {name!r} (trained: {known})")
    if detector.kind == "assessor":
        require_model(detector, assessor_fingerprint())
    return detector


def require_model(detector: Detector, fingerprint: str | None) -> None:
    if detector.fingerprint != fingerprint:
        raise Conflict(
            f"{detector.name} learnt from an earlier {detector.frames or 'assessor'} model; train"
            " it again"
        )


def require_unused(db: Session, name: str) -> None:
    if db.scalar(select(Detector.id).where(Detector.name == name)):
        raise Conflict(f"there is already a detector named {name!r}; choose another name")


def svm_of(detector: Detector) -> Svm:
    return Svm.from_bytes(store.path_of("models", detector.weights).read_bytes())


def hears_unaided(model: catalogue.ModelInfo) -> bool:
    """Whether it runs here, and without being told the student's phones."""
    return model.name == "acoustic" or model.kind in ("dnn", "lstm", "dbn")


def model_for(db: Session, frames: str) -> catalogue.ModelInfo | None:
    if frames in PLAIN_FRAMES:
        return None
    model = catalogue.named(db, frames)
    if not hears_unaided(model):
        usable = [each.name for each in catalogue.all_models(db) if hears_unaided(each)]
        raise PhonoscopeError(
            f"{frames} needs the student's alignment; choose among"
            f" {', '.join([*PLAIN_FRAMES, *usable])}"
        )
    return model


def check(db: Session, request: DetectorRequest) -> None:
    """Whatever can be refused before any audio is read."""
    require_unused(db, request.name)
    if request.frames:
        model_for(db, request.frames)
    if request.corpus:
        corpus = corpora.named(db, request.corpus)
        if request.kind == "assessor":
            require_english(corpus)


def require_english(corpus: Corpus) -> None:
    if corpus.phone_set != ARPABET:
        raise PhonoscopeError(
            f"the assessor knows the phone set arpabet, and {corpus.name} has"
            f" {corpus.phone_set.name}"
        )
