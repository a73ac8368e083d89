"""Taking in posteriorgrams that were made elsewhere."""

from dataclasses import asdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from app import store
from app.corpora import service as corpora
from app.database import reading
from app.errors import Conflict
from app.jobs.work import Publish
from app.models import catalogue
from app.models.posteriorgrams import require_phones
from app.models.requests import PosteriorgramsRequest
from app.models.tables import Model
from app.provenance import versions
from phonoscope.acoustics.card import Card
from phonoscope.corpus.posteriorgrams import check_posteriorgram, read_posteriorgrams
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import find_phone_set
from phonoscope.progress import Progress


def import_posteriorgrams(request: PosteriorgramsRequest, progress: Progress) -> Publish:
    phone_set = find_phone_set(request.phones)
    fingerprint = store.key_of(request.model, phone_set.phones, request.frame_rate)
    model = catalogue.ModelInfo(
        request.model, "external", fingerprint, phone_set, 1 / request.frame_rate, Card()
    )
    with reading() as db:
        corpus = corpora.named(db, request.corpus)
        _require_new(db, corpus.id, model)
        utterances = corpora.aligned_utterances(db, corpus.id)
    require_phones(utterances, phone_set)
    by_name = {each.utterance.name: each for each in utterances}
    seen: set[str] = set()
    unused = []
    for name, array in read_posteriorgrams(request.path):
        progress("Checking posteriorgrams", len(seen), len(by_name))
        if name in seen:
            raise PhonoscopeError(f"{name} has two posteriorgrams")
        if (each := by_name.get(name)) is None:
            unused.append(name)
            continue
        check_posteriorgram(
            name,
            array,
            len(phone_set.phones),
            request.frame_rate,
            each.utterance.end - each.utterance.start,
        )
        store.put_posteriorgram(model.key_for(each.utterance, each.alignment), array)
        seen.add(name)
    if missing := sorted(by_name.keys() - seen):
        found = f"; the files name others, such as {unused[0]}" if unused else ""
        raise PhonoscopeError(
            f"{len(missing)} utterances of {corpus.name} have no posteriorgram, such as"
            f" {missing[0]}{found}"
        )

    def publish(db: Session) -> int:
        row = _require_new(db, corpus.id, model) or Model(
            name=model.name,
            kind="external",
            fingerprint=fingerprint,
            frame_step=model.frame_step,
            synthetic=False,
            phone_set_record=asdict(phone_set),
            recipe={},
            card={},
            versions=versions(),
        )
        db.add(row)
        catalogue.record_set(db, corpus.id, model).unused = unused
        return row.id

    return publish


def _require_new(db: Session, corpus_id: int, model: catalogue.ModelInfo) -> Model | None:
    """The model's row, if an earlier corpus made one."""
    row = db.scalar(select(Model).where(Model.name == model.name, Model.kind == "external"))
    if row is None:
        catalogue.require_unused(db, model.name)
    elif row.fingerprint != model.fingerprint:
        raise Conflict(f"{model.name} was first brought with other phones or another frame rate")
    if catalogue.find_set(db, corpus_id, model):
        raise Conflict(
            f"this corpus already has posteriorgrams of {model.name}; use another model name"
        )
    return row
