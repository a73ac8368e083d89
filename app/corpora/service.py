"""Looking corpora up, and reading their tokens and audio."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.corpora.tables import Corpus, Speaker, Token, Utterance
from app.errors import Conflict, NotFound
from phonoscope import alignment, audio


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


def require_unused(db: Session, name: str) -> None:
    if db.scalar(select(Corpus.id).where(Corpus.name == name)):
        raise Conflict(f"there is already a corpus named {name!r}; choose another name")


def speakers_of(db: Session, corpus_id: int) -> Sequence[Speaker]:
    return db.scalars(
        select(Speaker).where(Speaker.corpus_id == corpus_id).order_by(Speaker.name)
    ).all()


def aligned_utterances(db: Session, corpus_id: int) -> list[AlignedUtterance]:
    in_corpus = Utterance.corpus_id == corpus_id
    utterances = {
        utterance.id: utterance for utterance in db.scalars(select(Utterance).where(in_corpus))
    }
    columns = (getattr(Token, name) for name in alignment.Token._fields)
    rows = db.execute(
        select(Token.utterance_id, Token.id, *columns)
        .join(Utterance)
        .where(in_corpus)
        .order_by(Token.id)
    )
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


def word_of(db: Session, token: Token) -> Sequence[Token]:
    same_word = select(Token).where(
        Token.utterance_id == token.utterance_id, Token.word_index == token.word_index
    )
    return db.scalars(same_word.order_by(Token.id)).all()


def samples_of(utterance: Utterance, rate: int | None = None) -> tuple[audio.Samples, int]:
    """The utterance's audio and its rate, which is the recording's own unless one is asked for."""
    rate = rate or audio.measure(utterance.path)[1]
    return audio.read(utterance.path, rate, utterance.start, utterance.end, utterance.channel), rate
