"""Real posteriorgrams, and large synthetic inputs made by tiling and repeating."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import insert, select

import app.tables  # noqa: F401
from app.corpora import service as corpora
from app.corpora.tables import Corpus, Speaker, Token, Utterance
from app.database import Table, reading, writing
from app.models import catalogue
from app.models.posteriorgrams import posteriorgrams
from phonoscope.discovery.units import Spoken
from phonoscope.progress import unreported

NOISE = 0.3  # the standard deviation added to each log posterior


def spoken_in(corpus: str) -> list[Spoken]:
    with reading() as db:
        utterances = corpora.aligned_utterances(db, corpora.named(db, corpus).id)
    return list(posteriorgrams(utterances, catalogue.shipped("default"), unreported))


def with_noise(rows: NDArray[Any], random: np.random.Generator) -> NDArray[np.float32]:
    noisy = rows * np.exp(NOISE * random.standard_normal(rows.shape, np.float32))
    return np.asarray(noisy / noisy.sum(axis=1, keepdims=True), np.float32)


def tiled_frames(corpus: str, count: int) -> NDArray[np.float32]:
    """`count` rows: the corpus's frames over and over, each time with new noise."""
    frames = np.concatenate([each.posteriorgram for each in spoken_in(corpus)])
    return with_noise(np.resize(frames, (count, frames.shape[1])), np.random.default_rng(0))


def repeat_corpus(name: str, new_name: str, copies: int) -> int:
    """The id of a corpus, labelled synthetic, that holds each speaker `copies` times."""

    def columns(row: Table) -> dict[str, object]:
        keys = (attribute.key for attribute in row.__mapper__.column_attrs)
        return {key: getattr(row, key) for key in keys if key != "id"}

    with writing() as db:
        if existing := db.scalar(select(Corpus.id).filter_by(name=new_name)):
            return existing
        source = corpora.named(db, name)
        counted = ("utterances", "speakers", "seconds", "tokens")
        report = source.report | {key: source.report[key] * copies for key in counted}
        corpus = Corpus(**columns(source) | {"name": new_name, "synthetic": True, "report": report})
        db.add(corpus)
        db.flush()
        of_source = Utterance.corpus_id == source.id
        utterances = db.scalars(select(Utterance).where(of_source)).all()
        tokens = list(
            map(
                columns,
                db.scalars(select(Token).join(Token.utterance).where(of_source).order_by(Token.id)),
            )
        )

        def add(
            table: type[Speaker | Utterance], rows: dict[int, dict[str, object]]
        ) -> dict[object, int]:
            made = [
                table(**row | {"corpus_id": corpus.id, "name": f"{row['name']}-{copy}"})
                for row in rows.values()
            ]
            db.add_all(made)
            db.flush()
            return {old: new.id for old, new in zip(rows, made, strict=True)}

        for copy in range(copies):  # noqa: B007
            speakers = add(
                Speaker, {each.id: columns(each) for each in corpora.speakers_of(db, source.id)}
            )
            ids = add(
                Utterance,
                {u.id: columns(u) | {"speaker_id": speakers[u.speaker_id]} for u in utterances},
            )
            db.connection().execute(
                insert(Token), [t | {"utterance_id": ids[t["utterance_id"]]} for t in tokens]
            )
        return corpus.id
