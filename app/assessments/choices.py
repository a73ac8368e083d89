"""Looking up what a user chose to assess with. Nothing here loads a model."""

from functools import cache

from sqlalchemy.orm import Session

from app.assessments.records import Choices, CorpusRequest, Provenance
from app.corpora import service as corpora
from app.corpora.tables import Corpus
from app.detectors import service as detectors
from app.detectors.tables import Detector
from app.phoneme_sets import publishing
from app.phoneme_sets.tables import Eps
from app.provenance import versions
from phonoscope.errors import PhonoscopeError

# Looking versions up takes a good part of the time that a short request has.
_versions = cache(versions)


def chosen(db: Session, choices: Choices) -> tuple[Eps | None, Detector | None]:
    if choices.set_version and not choices.phoneme_set:
        raise PhonoscopeError("a version needs a phoneme set")
    name = choices.phoneme_set
    eps = publishing.named(db, name, choices.set_version) if name else None
    detector = detectors.named(db, choices.detector) if choices.detector else None
    if eps and detector and detector.kind == "comparison":
        raise PhonoscopeError(
            f"{detector.name} judges whole words against a teacher, so it takes no phoneme set"
        )
    return eps, detector


def chosen_corpus(db: Session, request: CorpusRequest) -> Corpus:
    corpus = corpora.named(db, request.corpus)
    detectors.require_english(corpus)
    _, detector = chosen(db, request)
    if detector and detector.kind == "comparison":
        raise PhonoscopeError(f"{detector.name} names no phones, so it finds no error patterns")
    return corpus


def symbols_of(eps: Eps) -> dict[str, str]:
    return {each["name"]: each["ipa"] for each in eps.members if each["kind"] == "non-categorical"}


def provenance_of(eps: Eps | None, detector: Detector | None) -> Provenance:
    compares = detector and detector.kind == "comparison"
    return Provenance(
        assessor=None if compares else detectors.assessor_fingerprint(),
        phoneme_set=eps.name if eps else None,
        set_version=eps.version if eps else None,
        members=symbols_of(eps) if eps else {},
        detector=detector.name if detector else None,
        synthetic=any(each.synthetic for each in (eps and eps.run, detector) if each),
        versions=_versions(),
    )
