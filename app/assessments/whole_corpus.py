"""The job that assesses every utterance of an imported corpus."""

from sqlalchemy import insert
from sqlalchemy.orm import Session

from app.assessments.assessing import Method
from app.assessments.choices import chosen_corpus
from app.assessments.listings import listing_of
from app.assessments.records import CorpusRequest
from app.assessments.tables import CorpusAssessment, TokenScore
from app.corpora.sources import make_aligner
from app.database import reading
from app.jobs.work import Publish
from app.models.loading import assessor_model
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress

_ROWS_AT_ONCE = 10_000


def assess_corpus(request: CorpusRequest, progress: Progress) -> Publish:
    with reading() as db:
        corpus = chosen_corpus(db, request)
        listing, token_ids = listing_of(db, corpus)
    method = Method(request)
    scores: list[tuple[int, float, str | None, bool]] = []
    for result in method.assess(listing, make_aligner(None, None, assessor_model), progress):
        phones = [(p.score, p.heard_as, w.mispronounced) for w in result.words for p in w.phones]
        ids = token_ids[result.utterance]
        scores += [(token_id, *phone) for token_id, phone in zip(ids, phones, strict=True)]
    if listing.problems:
        raise PhonoscopeError(f"an utterance could not be heard: {listing.problems[0].reason}")

    def publish(db: Session) -> int:
        made = CorpusAssessment(corpus_id=corpus.id, provenance=method.provenance.model_dump())
        db.add(made)
        db.flush()
        names = ("assessment_id", "token_id", "score", "heard_as", "word_mispronounced")
        for first in range(0, len(scores), _ROWS_AT_ONCE):
            some = scores[first : first + _ROWS_AT_ONCE]
            rows = [dict(zip(names, (made.id, *row), strict=True)) for row in some]
            db.connection().execute(insert(TokenScore), rows)
        return made.id

    return publish
