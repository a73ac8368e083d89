"""Looking corpora up, and reading their tokens and audio."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from app.corpora.tables import Corpus, Speaker, Token, Utterance
from app.errors import NotFound
from phonoscope import alignment, audio
from phonoscope.listening import clips

PLAYER_LEAD_SECONDS = 0.1


@dataclass(frozen=True)
class AlignedUtterance:
    utterance: Utterance
    token_ids: list[int]
    alignment: alignment.Alignment


def all_corpora(db: Session) -> Sequence[Corpus]:
    return db.scalars(select(Corpus).order_by(Corpus.id.desc())).all()


def named(db: Session, name: str) -> Corpus:
    corpus = db.scalar(select(Corpus).where(Corpus.name == name))
    if corpus is None:
        known = ", ".join(db.scalars(select(Corpus.name).order_by(Corpus.name))) or "none yet"
        raise NotFound(f"there is no corpus named {name!r} (imported: {known})")
    return corpus


def speakers_of(db: Session, corpus_id: int) -> Sequence[Speaker]:
    return db.scalars(
        select(Speaker).where(Speaker.corpus_id == corpus_id).order_by(Speaker.name)
    ).all()


def recount(db: Session, corpus: Corpus) -> None:
    """Bring the totals in the corpus's report up to date with its rows."""
    own = Utterance.corpus_id == corpus.id
    utterances, speakers, seconds = db.execute(
        select(
            func.count(),
            func.count(Utterance.speaker_id.distinct()),
            func.sum(Utterance.end - Utterance.start),
        ).where(own)
    ).one()
    corpus.report = corpus.report | {
        "utterances": utterances,
        "speakers": speakers,
        "seconds": round(seconds or 0, 3),
        "tokens": db.scalar(select(func.count(Token.id)).join(Utterance).where(own)),
    }


def aligned_utterances(
    db: Session, corpus_id: int, tokens: int | None = None
) -> list[AlignedUtterance]:
    """A corpus grows at its end. `tokens` gives it as it was when it had that many."""
    return _aligned(db, Utterance.corpus_id == corpus_id, tokens)


def _aligned(
    db: Session, is_wanted: ColumnElement[bool], limit: int | None = None
) -> list[AlignedUtterance]:
    columns = (getattr(Token, name) for name in alignment.Token._fields)
    rows = db.execute(
        select(Token.utterance_id, Token.id, *columns)
        .join(Utterance)
        .where(is_wanted)
        .order_by(Token.id)
        .limit(limit)
    )
    # Read second, so that an import between the two leaves no token without its utterance.
    utterances = {
        utterance.id: utterance for utterance in db.scalars(select(Utterance).where(is_wanted))
    }
    aligned = []
    for utterance_id, group in groupby(rows, key=lambda row: row[0]):
        tokens = list(group)
        aligned.append(
            AlignedUtterance(
                utterances[utterance_id],
                [t[1] for t in tokens],
                [alignment.Token(*t[2:]) for t in tokens],
            )
        )
    return aligned


def utterance_of(db: Session, token: Token) -> AlignedUtterance:
    (whole,) = _aligned(db, Utterance.id == token.utterance_id)
    return whole


def tokens_by_id(db: Session, ids: Sequence[int]) -> list[Token]:
    # Databases limit the number of parameters in one statement.
    parts = (ids[first : first + 10_000] for first in range(0, len(ids), 10_000))
    found = {t.id: t for part in parts for t in db.scalars(select(Token).where(Token.id.in_(part)))}
    return [found[token_id] for token_id in ids]


def formants_of(db: Session, corpus_id: int) -> NDArray[np.float32]:
    """F1 and F2 of every token in order; NaN where there are none."""
    query = select(Token.f1, Token.f2).join(Utterance).where(Utterance.corpus_id == corpus_id)
    return np.array(list(map(tuple, db.execute(query.order_by(Token.id)))), np.float32)


def word_of(db: Session, token: Token) -> Sequence[Token]:
    same_word = select(Token).where(
        Token.utterance_id == token.utterance_id, Token.word_index == token.word_index
    )
    return db.scalars(same_word.order_by(Token.id)).all()


def samples_of(
    utterance: Utterance, rate: int | None = None, start: float = 0.0, end: float = math.inf
) -> tuple[audio.Samples, int]:
    """The utterance's audio, or a stretch of it, and its rate: the recording's, unless given."""
    rate = rate or audio.measure(utterance.path)[1]
    span = utterance.start + start, min(utterance.start + end, utterance.end)
    return audio.read(utterance.path, rate, *span, utterance.channel), rate


def stretch_of(utterance: Utterance, start: float, end: float) -> bytes:
    """A WAV file for researchers' players, levelled as listeners' clips are."""
    samples, rate = samples_of(utterance)
    return clips.cut(samples, rate, start, end, clips.gain_for(samples, rate), PLAYER_LEAD_SECONDS)


def clip_of(db: Session, token: Token, context: Literal["phone", "word"]) -> bytes:
    tokens = word_of(db, token) if context == "word" else [token]
    return stretch_of(token.utterance, tokens[0].start, tokens[-1].end)
