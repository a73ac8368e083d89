"""The default assessor, with the phoneme set and the detector that a user chose."""

from collections.abc import Iterator
from itertools import groupby

from app.assessments.members import Members
from app.assessments.records import PhoneResult, UtteranceResult, WordResult
from app.detectors import service as detectors
from app.detectors.tables import Detector
from phonoscope.acoustics import viterbi
from phonoscope.acoustics.aligner import Aligned, Aligner
from phonoscope.assessment import evidence, learning, scoring
from phonoscope.corpus.listing import Listing
from phonoscope.progress import Progress

_DECIMALS = 3
# Less may be a breath, or the edge of a word.
_MOST_UNSCORED_SECONDS = 1.0


def scored(aligned: Aligned) -> scoring.Assessment:
    from phonoscope.assessor.model import Hearing  # It brings torch.

    assert isinstance(aligned.hearing, Hearing), "only a corpus in ARPAbet is heard"
    return scoring.assess(aligned.hearing, aligned.alignment)


class Assessor:
    def __init__(
        self, aligner: Aligner, members: Members | None = None, detector: Detector | None = None
    ) -> None:
        self._aligner, self._members = aligner, members
        self._svm = detectors.svm_of(detector) if detector else None
        self._unit = detector.unit if detector else None

    def assess(self, listing: Listing, progress: Progress) -> Iterator[UtteranceResult]:
        """What gets no scores is added to `listing.problems`."""

        def assessing(_stage: str, done: int, total: int) -> None:
            progress("Assessing", done, total)

        for aligned in self._aligner.align_corpus(listing, assessing):
            assert aligned.hearing
            unscored = viterbi.speech_outside(aligned.hearing.states(), aligned.alignment)
            if unscored > _MOST_UNSCORED_SECONDS:
                listing.caution(
                    aligned.utterance,
                    f"{unscored:.1f} s of its speech is not in the text, and gets no scores",
                )
            yield self._result(aligned)

    def _result(self, aligned: Aligned) -> UtteranceResult:
        assessment, tokens, source = scored(aligned), aligned.alignment, aligned.utterance
        heard = assessment.heard_as
        if self._members:
            between = self._members.heard_in(aligned)
            # A phone that was left out lies on its neighbours' sound, which may pass for a member.
            heard = [phone and (own or phone) for own, phone in zip(between, heard, strict=True)]
        word_flags, phone_flags = assessment.word_flags, [None] * len(tokens)
        if self._svm and self._unit == "word":
            word_flags = learning.flags(self._svm, evidence.word_features(assessment)[None])
        elif self._svm:
            features = evidence.phone_features(assessment)
            phone_flags = learning.flags(self._svm, features[None]).tolist()
        words = []
        for index, places in groupby(range(len(tokens)), lambda at: tokens[at].word_index):
            own = list(places)
            phones = [
                PhoneResult(
                    phone_index=tokens[at].phone_index,
                    phone=tokens[at].phone,
                    start=round(source.start + tokens[at].start, 6),
                    end=round(source.start + tokens[at].end, 6),
                    score=round(float(assessment.scores[at]), _DECIMALS),
                    heard_as=heard[at],
                    mispronounced=phone_flags[at],
                )
                for at in own
            ]
            by_phones = any(phone.mispronounced for phone in phones)
            words.append(
                WordResult(
                    word_index=index,
                    word=tokens[own[0]].word,
                    start=phones[0].start,
                    end=phones[-1].end,
                    mispronounced=by_phones if self._unit == "phone" else bool(word_flags[index]),
                    phones=phones,
                )
            )
        return UtteranceResult(utterance=source.name, speaker=source.speaker, words=words)
