"""The job that trains a detector on a user's labels."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sqlalchemy.orm import Session

from app import store
from app.assessments.listings import listing_of, open_students
from app.assessments.teachers import Teachers
from app.corpora import service as corpora
from app.corpora.sources import make_aligner, nothing_usable
from app.database import reading
from app.detectors import examples, frames, service
from app.detectors.comparer import Comparer
from app.detectors.examples import Described
from app.detectors.requests import DetectorReport, DetectorRequest, DetectorSettings
from app.detectors.tables import Detector
from app.jobs.work import Publish
from app.models.loading import assessor_model
from app.provenance import versions
from phonoscope.assessment import matching
from phonoscope.assessment.judgements import Labels, WordLabel
from phonoscope.assessment.labels import read_labels
from phonoscope.assessment.learning import Examples, held_out_speakers, learn
from phonoscope.assessment.misfit import misfit_limit
from phonoscope.assessment.recorded import open_teachers
from phonoscope.corpus.listing import Listing, Problem
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress


def train_detector(request: DetectorRequest, progress: Progress) -> Publish:
    with reading() as db:
        service.check(db, request)
        synthetic = corpora.named(db, request.corpus).synthetic if request.corpus else False
    progress("Reading the labels", 0, 0)
    unread: list[Problem] = []
    labels = read_labels(request.labels, unread)
    if request.unit == "phone" and not any(w.phones for u in labels.values() for w in u.values()):
        raise PhonoscopeError(
            "the labels are of words alone, and a detector of phones needs phones'"
        )
    detector = Detector(
        name=request.name,
        kind=request.kind,
        unit=request.unit,
        frames=request.frames,
        synthetic=synthetic or request.synthetic,
        provenance={
            "corpus": request.corpus,
            "labels": request.labels.name,
            "settings": request.model_dump(include=set(DetectorSettings.model_fields)),
            "versions": versions(),
        },
    )
    with _students(request) as listing:
        everyone = len(listing.utterances)
        names = _keep_labelled(listing, labels)
        described = _describe(request, listing, detector, progress)
    prompts = {d.utterance.name: matching.Prompt(d.utterance.speaker, d.words) for d in described}
    matched = matching.match({name: labels[key] for key, name in names.items()}, prompts)
    listing.problems += matched.problems
    described = [each for each in described if each.utterance.name in matched.labels]
    if not described:
        raise nothing_usable(listing)
    labelled = [_labelled(each, matched.labels[each.utterance.name]) for each in described]
    labelled = [each for each in labelled if len(each.mispronounced)]
    unseen = held_out_speakers(labelled, request.held_out, request.seed)
    svm, measured = learn(labelled, unseen, request.seed, progress)
    detector.max_misfit, other_texts_refused = _misfit_limit(described, unseen)
    detector.weights = store.put_bytes("models", svm.to_bytes())
    judged = measured.training.examples + measured.held_out.examples
    detector.report = DetectorReport(
        measured=measured,
        threshold=svm.threshold,
        utterances=len(described),
        synthetic_teachers=sum(each.synthetic_teacher for each in described),
        other_texts_refused=other_texts_refused,
        elsewhere=len(labels) - len(names),
        unlabelled=everyone - len(names),
        unjudged=sum(each.features.shape[1] for each in described) - judged,
        problems=[*unread, *listing.problems],
    ).model_dump(mode="json")

    def publish(db: Session) -> int:
        service.require_unused(db, request.name)
        db.add(detector)
        db.flush()
        return detector.id

    return publish


@contextmanager
def _students(request: DetectorRequest) -> Iterator[Listing]:
    if request.path:
        with open_students(request.path, confined=request.upload is not None) as listing:
            yield listing
        return
    with reading() as db:
        listing, _ = listing_of(db, corpora.named(db, request.corpus or ""))
    yield listing


def _keep_labelled(listing: Listing, labels: Labels) -> dict[str, str]:
    """Drops the other utterances, and gives the corpus's name for each of the labels'."""
    if not listing.utterances:
        raise nothing_usable(listing)
    names = matching.corpus_names(labels, {each.name: each.speaker for each in listing.utterances})
    if not names:
        raise PhonoscopeError(
            f"the labels name no utterance of the corpus: they have {next(iter(labels))}, and it"
            f" has {listing.utterances[0].name}"
        )
    wanted = set(names.values())
    if len(wanted) < len(names):
        twice = next(name for name, count in Counter(names.values()).items() if count > 1)
        raise PhonoscopeError(f"the labels have {twice} under two names")
    listing.utterances = [each for each in listing.utterances if each.name in wanted]
    return names


def _describe(
    request: DetectorRequest, listing: Listing, detector: Detector, progress: Progress
) -> list[Described]:
    """Also notes in `detector` what the features came from."""
    if request.frames is None:
        detector.fingerprint = service.assessor_fingerprint()
        aligner = make_aligner(request.lexicon, request.pronunciations, assessor_model)
        return list(examples.by_assessor(listing, aligner, request.unit, progress))
    with reading() as db:
        model = service.model_for(db, request.frames)
    detector.fingerprint = model.fingerprint if model else None
    with open_teachers(request.teachers, confined=request.upload is not None) as given:
        teachers = Teachers(given, may_synthesise=True)
        if request.frames == "gaussian":
            mixture = examples.teachers_mixture(listing, teachers, request.seed, progress)
            detector.mixture = store.put_bytes("models", mixture.to_bytes())
        comparer = Comparer(frames.of_detector(detector), teachers)
        return list(examples.by_comparison(listing, comparer, progress))


def _misfit_limit(
    described: list[Described], unseen: set[str]
) -> tuple[float | None, float | None]:
    """The limit, and how often it refuses the `unseen` speakers against another text's teacher."""
    seen, tested = (
        [each for each in described if (each.utterance.speaker in unseen) == is_held_out]
        for is_held_out in (False, True)
    )
    other, unseen_other = (
        [each.misfit_with_other_text for each in part if each.misfit_with_other_text is not None]
        for part in (seen, tested)
    )
    limit = misfit_limit([each.misfit for each in seen if each.misfit is not None], other)
    if limit is None or not unseen_other:
        return limit, None
    return limit, float(np.mean(np.greater(unseen_other, limit)))


def _labelled(described: Described, words: dict[int, WordLabel]) -> Examples:
    if described.alignment:
        marks = matching.token_labels(words, described.alignment)
    else:
        marks = [
            words[at].mispronounced if at in words else None for at in range(len(described.words))
        ]
    judged = np.array([mark is not None for mark in marks])
    default = described.default_flags
    return Examples(
        described.utterance.speaker,
        described.features[:, judged],
        np.array(marks, np.bool_)[judged],
        None if default is None else default[judged],
    )
