"""Assessing whatever is listed, by the method that a user's choices call for."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext

from app.assessments.assessor import Assessor
from app.assessments.choices import chosen, provenance_of
from app.assessments.listings import one_student, open_students
from app.assessments.members import Members
from app.assessments.records import Choices, PathRequest, UtteranceResult
from app.corpora.requests import Remarks
from app.corpora.sources import make_aligner, remarks_on
from app.database import reading
from app.models.loading import assessor_model
from phonoscope.acoustics.aligner import Aligner
from phonoscope.assessment.recorded import GivenTeachers, open_teachers
from phonoscope.corpus.listing import Listing
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress


class Method:
    def __init__(self, choices: Choices) -> None:
        self.detector = self._members = None
        self.provenance = provenance_of(None, None)
        # The default needs no database, and so makes none.
        if choices.phoneme_set or choices.set_version or choices.detector:
            with reading() as db:
                eps, self.detector = chosen(db, choices)
                self._members = Members(db, eps) if eps else None
                self.provenance = provenance_of(eps, self.detector)
        self.compares = self.detector is not None and self.detector.kind == "comparison"

    def assess(
        self,
        listing: Listing,
        aligner: Aligner,
        progress: Progress,
        given: GivenTeachers | None = None,
    ) -> Iterator[UtteranceResult]:
        """What gets no scores is added to `listing.problems`."""
        if not (self.detector and self.compares):
            return Assessor(aligner, self._members, self.detector).assess(listing, progress)
        from app.assessments.teachers import Teachers
        from app.detectors import comparer, frames

        # The voices speak English, which a detector that never heard them may not be for.
        teachers = Teachers(given, self.detector.report["synthetic_teachers"] > 0)
        ready = comparer.Comparer(frames.of_detector(self.detector), teachers)
        return comparer.detect(self.detector, ready, listing, progress)


def assess_path(
    request: PathRequest, take: Callable[[UtteranceResult], object], progress: Progress
) -> Remarks:
    """Hands over each utterance as soon as it is assessed, and stores nothing."""
    method, path, text = Method(request), request.path, request.text
    if request.teachers and not method.compares:
        raise PhonoscopeError("teachers are only for a detector of the kind comparison")
    if method.compares and (request.lexicon or request.pronunciations):
        raise PhonoscopeError(f"{request.detector} needs no pronunciations, only teachers")
    aligner = make_aligner(request.lexicon, request.pronunciations, assessor_model)
    with (
        open_teachers(request.teachers) as given,
        open_students(path) if text is None else nullcontext(one_student(path, text)) as listing,
    ):
        for result in method.assess(listing, aligner, progress, given):
            take(result)
    return remarks_on(listing, aligner)
