"""Checking and queueing the experiments."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.corpora import service as corpora
from app.corpora.tables import Corpus, Utterance
from app.database import reading
from app.experiments.requests import ExperimentRequest
from app.jobs import service as jobs
from app.jobs.tables import Job
from phonoscope.errors import PhonoscopeError


def corpora_of(db: Session, request: ExperimentRequest) -> tuple[Corpus, Corpus, list[Corpus]]:
    """The learners who train, the learners who test, and the natives."""
    training, test = corpora.named(db, request.training), corpora.named(db, request.test)
    natives = [corpora.named(db, name) for name in dict.fromkeys(request.natives)]
    for corpus in natives:
        if not corpus.native:
            raise PhonoscopeError(f"{corpus.name} was not imported as native speech")
    for corpus in (training, test):
        if corpus.native:
            raise PhonoscopeError(f"{corpus.name} was imported as native speech, not as learners'")
    seen = {speaker.name for speaker in corpora.speakers_of(db, training.id)}
    if shared := [s.name for s in corpora.speakers_of(db, test.id) if s.name in seen]:
        raise PhonoscopeError(
            f"the speaker {shared[0]} is in both {training.name} and {test.name}; test on speakers"
            " who train nothing"
        )
    if _sounds(db, training) & _sounds(db, test):
        raise PhonoscopeError(
            f"{training.name} and {test.name} hold the same recording; test on speakers who train"
            " nothing"
        )
    return training, test, natives


def _sounds(db: Session, corpus: Corpus) -> set[tuple[object, ...]]:
    query = select(Utterance.recording, Utterance.channel, Utterance.start)
    return set(map(tuple, db.execute(query.filter_by(corpus_id=corpus.id))))


def submit(request: ExperimentRequest) -> Job:
    with reading() as db:
        corpora_of(db, request)
    return jobs.submit("experiment", f"Lee et al.'s experiments on {request.test}", request)
