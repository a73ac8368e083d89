"""Drawing a study's pools from a run, and cutting their clips."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sqlalchemy.orm import Session

from app import store
from app.corpora.service import samples_of, tokens_by_id, word_of
from app.corpora.tables import Corpus, Token, Utterance
from app.database import Json
from app.runs import service as runs
from app.runs.tables import Run
from app.studies.design import Design
from app.studies.tables import Candidate, Clip
from phonoscope.discovery.findings import Finding
from phonoscope.errors import PhonoscopeError
from phonoscope.listening import clips, pools
from phonoscope.parallel import in_threads
from phonoscope.phones import PhoneSet
from phonoscope.progress import unreported


def describe_phone(phone: str, phone_set: PhoneSet) -> Json:
    return {
        "phone": phone,
        "ipa": phone_set.symbol(phone),
        "example": phone_set.examples.get(phone, ""),
    }


def candidates_from_run(
    db: Session, run: Run, numbers: Sequence[int], design: Design
) -> list[Candidate]:
    seen: Counter[str] = Counter()
    candidates = []
    for number in dict.fromkeys(numbers):
        finding = runs.finding(run, number)
        if finding.group != 3:
            raise PhonoscopeError(
                f"cluster {number} is in Group {finding.group}; a study tests Group 3 clusters"
            )
        candidate = _candidate(db, run, finding, design)
        seen[candidate.name.lower()] += 1
        if seen[candidate.name.lower()] > 1:
            candidate.name += f"-{seen[candidate.name.lower()]}"
        candidates.append(candidate)
    return candidates


def _candidate(db: Session, run: Run, finding: Finding, design: Design) -> Candidate:
    random = np.random.default_rng([design.seed, finding.id])
    p1, p2 = pools.pair_of(finding, run.phone_set)
    notes = []
    if finding.name != f"{p1}_{p2}":
        notes.append(
            f"Cluster {finding.id} is {finding.name}. Silence cannot be an anchor, so it is"
            f" compared with /{p1}/ and /{p2}/."
        )
    table = run.tokens
    members = {"candidate": table.cluster == finding.id}
    for role, phone in (("p1", p1), ("p2", p2)):
        anchor = pools.require_anchor(phone, finding, run.findings, table, run.phone_set)
        members[role] = anchor.tokens
        members["candidate"] &= ~anchor.tokens
        notes += [anchor.note] if anchor.note else []
    if not members["candidate"].any():
        raise PhonoscopeError(
            f"cluster {finding.id} ({finding.name}) holds no whole phone that a listener could hear"
        )
    drawn = {
        role: tokens_by_id(db, pools.draw(table, chosen, design.pool, random))
        for role, chosen in members.items()
    }
    return Candidate(
        name=f"{p1}_{p2}",
        cluster=finding.id,
        p1=describe_phone(p1, run.phone_set),
        p2=describe_phone(p2, run.phone_set),
        notes=notes,
        clips=cut_tokens(
            db,
            [(role, token) for role, tokens in drawn.items() for token in tokens],
            design,
            run.corpus,
        ),
    )


def cut_tokens(
    db: Session, tokens: Sequence[tuple[str, Token]], design: Design, corpus: Corpus
) -> list[Clip]:
    """A clip for each (role, token), in the design's context."""

    def cut(item: tuple[str, Token, Utterance, Sequence[Token]]) -> Clip:
        role, token, utterance, word = item
        margin = design.margin_ms / 1000 if design.context == "margin" else 0
        start, end = (
            (word[0].start, word[-1].end) if word else (token.start - margin, token.end + margin)
        )
        samples, rate = samples_of(utterance)
        return Clip(
            role=role,
            audio=store.put_bytes(
                "clips", clips.cut(samples, rate, start, end, clips.gain_for(samples, rate))
            ),
            synthetic=corpus.synthetic,
            token_id=token.id,
            speaker_id=utterance.speaker_id,
            label=f"/{token.phone}/ in “{token.word}”, {utterance.speaker.name}, {utterance.name}",
            phone_index=token.phone_index if word else None,
            phone_count=len(word) or None,
        )

    # The threads must not touch the session, so everything is loaded first.
    items = [
        (role, token, token.utterance, word_of(db, token) if design.context == "word" else ())
        for role, token in tokens
    ]
    return list(in_threads(cut, items, "Cutting clips", unreported))
