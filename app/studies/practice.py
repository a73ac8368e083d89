"""Clear examples to practise on: from a native corpus, or else synthesised."""

from functools import cache

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app import store
from app.corpora.tables import Corpus, Token, Utterance
from app.studies.cutting import cut_tokens
from app.studies.design import Design
from app.studies.tables import Candidate, Clip
from phonoscope import synthesis
from phonoscope.errors import PhonoscopeError
from phonoscope.listening import clips
from phonoscope.phones import ARPABET

NO_PRACTICE = "It has no practice"


def examples_for(
    db: Session, candidate: Candidate, corpus: Corpus | None, design: Design
) -> tuple[list[Clip], list[str]]:
    """One example of each anchor; or none, and a note that says why."""
    try:
        examples = [
            (corpus and _native(db, corpus, role, sound["phone"], design))
            or _synthesised(role, sound["phone"], sound["ipa"])
            for role, sound in (("p1", candidate.p1), ("p2", candidate.p2))
        ]
    except PhonoscopeError as error:
        return [], [f"{NO_PRACTICE}: {error}."]
    for example in examples:
        example.practice = True
    return examples, []


def _native(db: Session, corpus: Corpus, role: str, phone: str, design: Design) -> Clip | None:
    of_phone = (
        select(Token.id)
        .join(Token.utterance)
        .where(Utterance.corpus_id == corpus.id, Token.phone == phone)
    )
    by_length = db.scalars(of_phone.order_by(Token.end - Token.start, Token.id)).all()
    # Long tokens are clear ones, but the very longest are often misaligned.
    clear = by_length[len(by_length) * 3 // 4 : len(by_length) * 19 // 20 + 1]
    if not clear:
        return None
    token = db.get_one(Token, int(np.random.default_rng(design.seed).choice(clear)))
    return cut_tokens(db, [(role, token)], design, corpus)[0]


def _synthesised(role: str, phone: str, ipa: str) -> Clip:
    if phone not in ARPABET.examples or ARPABET.ipa[phone] != ipa:
        raise PhonoscopeError(
            f"no native example of /{phone}/ was found, and only English phones can be synthesised"
        )
    return Clip(
        role=role,
        audio=store.put_bytes("clips", _spoken(phone)),
        synthetic=True,
        label=f"synthetic /{phone}/",
    )


@cache
def _spoken(phone: str) -> bytes:
    voice = synthesis.voice(synthesis.VOICES[0])
    return clips.whole(voice.say([synthesis.carrier(phone)], slowness=1.2), voice.rate, level=True)
