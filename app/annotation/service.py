"""Adding annotations, undoing one's own, and applying moved boundaries."""

import unicodedata
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from app.accounts.access import Forbidden
from app.accounts.tables import Account
from app.annotation.tables import Annotation, Queue
from app.corpora.service import AlignedUtterance, utterance_of
from app.corpora.tables import Corpus, Token, Utterance
from app.database import get, now, writing
from app.errors import Conflict
from app.names import Name
from app.runs.tables import Run
from phonoscope.alignment import SHORTEST_PHONE, Alignment, with_edges
from phonoscope.errors import PhonoscopeError

Label = Literal["p1", "p2", "between", "other", "misaligned", "noise"]
STANDS = Annotation.undone_at.is_(None)
# Times are shown to the millisecond, so one that is sent back as shown has not moved.
_UNMOVED = 0.00051


class NewAnnotation(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    kind: Literal["label", "settlement", "comment", "boundary"] = "label"
    label: Label | None = None
    p1: Name | None = Field(None, description="The phones that p1, p2 and between refer to")
    p2: Name | None = None
    text: str = Field(
        "", max_length=2000, pattern=r"^[^\x00]*$", description="A comment, or the IPA for other"
    )
    start: float | None = Field(None, description="A new edge, in the recording's seconds")
    end: float | None = None
    queue: int | None = Field(None, description="The queue in which the token was heard")


def annotate(token_id: int, account: Account, new: NewAnnotation) -> Annotation:
    if not account.is_researcher and (new.queue is None or new.kind == "settlement"):
        raise Forbidden("an annotator labels the tokens of a queue, and a researcher settles them")
    with writing() as db:
        token = get(db, Token, token_id)
        row = Annotation(
            token_id=token.id, account=get(db, Account, account.id), kind=new.kind, text=""
        )
        if new.queue is not None:
            if token.id not in get(db, Queue, new.queue).token_ids:
                raise PhonoscopeError(f"queue {new.queue} does not hold token {token.id}")
            row.queue_id = new.queue
        if new.kind == "boundary":
            row.start, row.end = _new_edges(db, token, account, new)
        elif new.kind == "comment":
            if not new.text:
                raise PhonoscopeError("the comment is empty")
            row.text = new.text
        else:
            if new.label == "other":
                row.text = unicodedata.normalize("NFC", new.text).strip("[]/ ")
            row.label = new.label
            row.p1, row.p2 = _spelt(db, token, new.p1, new.p2)
            row.heard = meaning(new.label, row.p1, row.p2, row.text)
        db.add(row)
    return row


def _spelt(db: Session, token: Token, *phones: str | None) -> list[str | None]:
    """One spelling for each phone, or equal labels would disagree. Runs may add phone sets."""
    corpus = get(db, Corpus, token.utterance.corpus_id)
    runs = db.scalars(select(Run).filter_by(corpus_id=corpus.id).order_by(Run.id))
    phone_sets = [corpus.phone_set, *(run.phone_set for run in runs)]
    known = {phone for each in phone_sets for phone in each.phones}
    return [p if p is None or p in known else phone_sets[-1].spelt(p) for p in phones]


def meaning(label: str | None, p1: str | None, p2: str | None, ipa: str = "") -> str:
    if label in ("misaligned", "noise"):
        return label
    if label == "other" and ipa:
        return f"[{ipa}]"
    if label in ("p1", "p2", "between") and p1 and p2 and p1 != p2:
        return {"p1": f"/{p1}/", "p2": f"/{p2}/"}.get(label) or "between /{}/ and /{}/".format(
            *sorted((p1, p2))
        )
    raise PhonoscopeError(
        "type the sound in IPA to label it as other"
        if label == "other"
        else "give a label, and two different phones as p1 and p2"
    )


def undo(account: Account, annotation_id: int) -> Annotation:
    with writing() as db:
        row = get(db, Annotation, annotation_id)
        if row.account_id != account.id:
            raise Conflict("only its author can undo an annotation")
        row.undone_at = row.undone_at or now()
    return row


def latest_own(db: Session, account: Account, token_ids: Sequence[int]) -> Annotation | None:
    own = select(Annotation).where(
        Annotation.account_id == account.id, Annotation.token_id.in_(token_ids), STANDS
    )
    return db.scalar(own.order_by(Annotation.id.desc()).limit(1))


def history(db: Session, token_id: int) -> Sequence[Annotation]:
    return db.scalars(select(Annotation).filter_by(token_id=token_id).order_by(Annotation.id)).all()


def in_corpus(corpus_id: int) -> Select[Annotation]:
    # As a join, SQLite would walk all the corpus's tokens to find the few that are annotated.
    corpus = select(Utterance.corpus_id).where(Utterance.id == Token.utterance_id).correlate(Token)
    annotated = select(Annotation).join(Token).where(corpus.scalar_subquery() == corpus_id)
    return annotated.order_by(Annotation.id)


def moves_among(db: Session, query: Select[Annotation]) -> Sequence[Annotation]:
    return db.scalars(query.where(Annotation.kind == "boundary", STANDS)).all()


def with_moves(
    aligned: AlignedUtterance, moves: Sequence[Annotation]
) -> tuple[Alignment, set[int]]:
    """The alignment after each of `moves` in turn, and the ids of those that no longer fit."""
    alignment, places = aligned.alignment, {t: at for at, t in enumerate(aligned.token_ids)}
    unfit = set()
    for move in moves:
        if moved := with_edges(alignment, places[move.token_id], move.start, move.end):
            alignment = moved
        else:
            unfit.add(move.id)
    return alignment, unfit


def passed_over(db: Session, aligned: AlignedUtterance) -> set[int]:
    """The ids of the moves that exports leave out, because others' moves took their room."""
    return with_moves(aligned, _moves_in(db, aligned))[1]


def _moves_in(db: Session, aligned: AlignedUtterance) -> Sequence[Annotation]:
    query = select(Annotation).where(Annotation.token_id.in_(aligned.token_ids))
    return moves_among(db, query.order_by(Annotation.id))


def as_seen_by(db: Session, aligned: AlignedUtterance, account: Account) -> Alignment:
    """With everyone's moves. An account's own come last, so nobody can move them away."""
    moves = sorted(_moves_in(db, aligned), key=lambda move: move.account_id == account.id)
    return with_moves(aligned, moves)[0]


def _new_edges(
    db: Session, token: Token, account: Account, new: NewAnnotation
) -> tuple[float | None, float | None]:
    aligned, utterance = utterance_of(db, token), token.utterance
    alignment, at = as_seen_by(db, aligned, account), aligned.token_ids.index(token.id)
    start, end = (
        None
        if time is None or abs(time - utterance.start - old) < _UNMOVED
        else round(time - utterance.start, 6)
        for time, old in ((new.start, alignment[at].start), (new.end, alignment[at].end))
    )
    if start is None and end is None:
        raise PhonoscopeError("neither edge was moved")
    is_inside = (start or 0) >= 0 and (end or 0) <= utterance.end - utterance.start
    if not (is_inside and with_edges(alignment, at, start, end)):
        raise PhonoscopeError(
            f"the phone and its neighbours must each keep {SHORTEST_PHONE * 1000:.0f} ms,"
            " inside the utterance"
        )
    return start, end
