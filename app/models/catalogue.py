"""Every model by name, whether shipped, trained or run elsewhere. Nothing here loads one."""

import json
from dataclasses import asdict, dataclass, field
from functools import cache

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from app import store
from app.corpora.tables import Corpus, Utterance
from app.database import Json
from app.errors import Conflict, NotFound
from app.models.tables import Model, PosteriorgramSet
from phonoscope import shipped as files
from phonoscope.acoustics.card import Card
from phonoscope.acoustics.frames import FRAME_STEP
from phonoscope.alignment import Alignment
from phonoscope.phones import ARPABET, PhoneSet
from phonoscope.trainable.recipe import Recipe

SHIPPED = {
    "default": "wav2vec 2.0 with canonical phones",
    "acoustic": "wav2vec 2.0, sound alone",
}


@dataclass(frozen=True)
class ModelInfo:
    name: str
    kind: str  # shipped, apm, dnn, lstm or external
    fingerprint: str
    phone_set: PhoneSet
    frame_step: float
    card: Card
    recipe: Json = field(default_factory=dict)
    synthetic: bool = False
    id: int | None = None

    @property
    def description(self) -> str:
        if self.kind in ("shipped", "external"):
            return SHIPPED.get(self.name, "posteriorgrams made elsewhere")
        layers, units = Recipe(**self.recipe).size
        return f"{self.kind.upper()}, {layers} × {units}"

    def key_for(self, utterance: Utterance, alignment: Alignment) -> str:
        """Where an utterance's posteriorgram is stored: under all that it was computed from."""
        if self.kind == "external":
            return store.key_of(self.fingerprint, utterance.id)
        phones = [(token.phone, float(token.start), float(token.end)) for token in alignment]
        span = float(utterance.start), float(utterance.end)
        return store.key_of(self.fingerprint, utterance.recording, utterance.channel, span, phones)


@cache
def shipped(name: str) -> ModelInfo:
    card = TypeAdapter(Card).validate_python(json.loads(files.CARD.read_text())[name])
    return ModelInfo(
        name, "shipped", store.key_of(name, store.digest(files.WEIGHTS)), ARPABET, FRAME_STEP, card
    )


def describe(model: Model) -> ModelInfo:
    card = TypeAdapter(Card).validate_python(model.card)
    return ModelInfo(
        model.name,
        model.kind,
        model.fingerprint,
        model.phone_set,
        model.frame_step,
        card,
        model.recipe,
        model.synthetic,
        model.id,
    )


def all_models(db: Session) -> list[ModelInfo]:
    return [*map(shipped, SHIPPED), *map(describe, db.scalars(select(Model).order_by(Model.id)))]


def named(db: Session, name: str) -> ModelInfo:
    models = {model.name: model for model in all_models(db)}
    if name not in models:
        raise NotFound(f"there is no model named {name!r} (there are: {', '.join(models)})")
    return models[name]


def require_unused(db: Session, name: str) -> None:
    if any(model.name == name for model in all_models(db)):
        raise Conflict(f"there is already a model named {name!r}; choose another name")


def find_set(db: Session, corpus_id: int, model: ModelInfo) -> PosteriorgramSet | None:
    return db.scalar(
        select(PosteriorgramSet).filter_by(corpus_id=corpus_id, fingerprint=model.fingerprint)
    )


def record_set(db: Session, corpus_id: int, model: ModelInfo) -> PosteriorgramSet:
    recorded = find_set(db, corpus_id, model) or PosteriorgramSet(
        corpus_id=corpus_id,
        fingerprint=model.fingerprint,
        frame_step=model.frame_step,
        phone_set_record=asdict(model.phone_set),
    )
    db.add(recorded)
    db.flush()
    return recorded


def require_available(db: Session, corpus: Corpus, model: ModelInfo) -> None:
    if model.kind == "external" and not find_set(db, corpus.id, model):
        raise NotFound(
            f"no posteriorgrams of {model.name} have been brought for the corpus {corpus.name}"
        )
