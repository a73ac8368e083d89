"""A corpus under the labels of a phoneme set."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import BaseModel
from sqlalchemy.orm import Session

from app import store
from app.annotation import service as annotation
from app.annotation.tables import Annotation
from app.corpora import service as corpora
from app.corpora.tables import Corpus, Utterance
from app.database import get, reading
from app.errors import Conflict, NotFound
from app.jobs import service as jobs
from app.jobs.tables import Job
from app.models import catalogue
from app.names import Name
from app.phoneme_sets.tables import Eps, Labelling
from phonoscope.alignment import Alignment

Labelled = tuple[Utterance, Alignment, list[str], Sequence[int]]


class LabelRequest(BaseModel):
    set_id: int
    corpus: Name


def inputs_of(db: Session, request: LabelRequest) -> tuple[Eps, Corpus, catalogue.ModelInfo]:
    eps, corpus = get(db, Eps, request.set_id), corpora.named(db, request.corpus)
    model = catalogue.named(db, eps.run.model)
    if model.fingerprint != eps.run.posteriorgram_set.fingerprint:
        raise Conflict(
            f"{eps.name} was made with an earlier {model.name} model; make a new run and set"
        )
    catalogue.require_available(db, corpus, model)
    return eps, corpus, model


def submit(request: LabelRequest) -> Job:
    with reading() as db:
        title = f"Label {request.corpus} with {inputs_of(db, request)[0].name}"
    return jobs.submit("label", title, request)


def clusters_of(db: Session, eps: Eps, corpus: Corpus) -> list[int]:
    """Of the corpus's first tokens: those that it had when it was clustered or labelled."""
    own = eps.run.tokens.cluster.tolist() if corpus.id == eps.run.corpus_id else []
    labelling = db.get(Labelling, (eps.id, corpus.id))
    if not (own or labelling):
        raise NotFound(f"{corpus.name} has not been labelled with this version of {eps.name}")
    placed = np.load(store.path_of("labellings", labelling.key)).tolist() if labelling else []
    return [*own, *placed[len(own) :]]


def labelled(db: Session, eps: Eps, corpus: Corpus) -> Iterator[Labelled]:
    """Each utterance with its annotators' boundaries, and each token's label and id."""
    placed = clusters_of(db, eps, corpus)
    clusters = iter(placed)
    moves: dict[int, list[Annotation]] = defaultdict(list)
    for move in annotation.moves_among(db, annotation.in_corpus(corpus.id)):
        moves[move.token_id].append(move)
    phones = eps.run.phone_set
    for each in corpora.aligned_utterances(db, corpus.id, len(placed)):
        own = sorted(
            (m for t in each.token_ids for m in moves.get(t, ())), key=lambda move: move.id
        )
        moved, _ = annotation.with_moves(each, own)
        # A corpus with its own labels may use a finer phone set than the model's.
        alignment = [t._replace(phone=phones.spelt(t.phone)) for t in moved]
        yield (
            each.utterance,
            alignment,
            [eps.cluster_labels[next(clusters)] or t.phone for t in alignment],
            each.token_ids,
        )
