"""Importing into a corpus that is already there: telling what is new from what it has."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app import store
from app.corpora import service
from app.corpora.requests import ImportRequest
from app.corpora.tables import Corpus, Utterance
from app.database import reading
from app.errors import Conflict
from phonoscope import audio
from phonoscope.alignment import Alignment
from phonoscope.corpus.listing import OVERRUN_SECONDS, Listing
from phonoscope.corpus.listing import Utterance as Listed
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import PhoneSet

_SAME_TIME = 0.001


@dataclass
class Growth:
    last_utterance: int | None = None  # the corpus's latest, when it was compared
    unchanged: int = 0
    changed: int = 0  # they are reported, and stay as they were
    # Utterances without tokens are tried again. By name, the row that each would replace.
    retried: dict[str, Utterance] = field(default_factory=dict)


def corpus_named(db: Session, name: str) -> Corpus | None:
    return db.scalar(select(Corpus).where(Corpus.name == name))


def last_utterance(db: Session, corpus: Corpus | None) -> int | None:
    query = select(func.max(Utterance.id))
    return db.scalar(query.where(Utterance.corpus_id == corpus.id)) if corpus else None


def require_same_kind(corpus: Corpus, request: ImportRequest, phone_set: PhoneSet) -> None:
    for kind in ("native", "synthetic"):
        if (marked := getattr(corpus, kind)) != getattr(request, kind):
            raise Conflict(
                f"the corpus {corpus.name} is {'' if marked else 'not '}marked as {kind}, and these"
                f" recordings are{' not' if marked else ''}; mark them alike or choose another name"
            )
    if corpus.phone_set.phones != phone_set.phones:
        raise Conflict(
            f"the corpus {corpus.name} is labelled in {corpus.phone_set.name}; give that phone set"
            " or choose another name"
        )


def keep_what_is_new(listing: Listing, request: ImportRequest) -> Growth:
    """Take out of `listing` what the corpus of that name has. What has changed is reported."""
    with reading() as db:
        if (corpus := corpus_named(db, request.name)) is None:
            return Growth()
        rows = db.scalars(select(Utterance).filter_by(corpus_id=corpus.id)).all()
        tokens = {u.utterance.id: u.alignment for u in service.aligned_utterances(db, corpus.id)}
    growth = Growth(max((row.id for row in rows), default=None))
    by_name, by_recording = {row.name: row for row in rows}, defaultdict(list)
    for row in rows:
        by_recording[row.recording].append(row)
    digest = cache(store.digest)
    names = by_name.keys() | {each.name for each in listing.utterances}

    def earlier_rows(listed: Listed) -> Iterator[Utterance]:
        key = digest(listed.recording)
        for name in (listed.name, f"{listed.speaker}-{listed.name}"):
            # Erasing one speaker of a recording changes its key for the others.
            if (row := by_name.get(name)) is None or row.speaker.name != listed.speaker:
                continue
            is_same_stretch = listed.end is not None and _is_same(listed, row, None)
            if is_same_stretch and (row.recording == key or _sounds_the_same(listed, row)):
                yield row
        # A name can change with what else is imported beside the file.
        overlapping = [row for row in by_recording.get(key, ()) if _overlap(listed, row)]
        yield from (row for row in overlapping if row.name == listed.name)
        yield from (row for row in overlapping if row.speaker.name == listed.speaker)
        if not (listed.timing and listed.timing.among_others):
            yield from (row for row in overlapping if _is_same(listed, row, None))

    new = []
    renamed: dict[tuple[str, str], Listed] = {}
    for listed in listing.utterances:
        try:
            earlier = next(earlier_rows(listed), None)
        except (PhonoscopeError, OSError) as error:
            listing.reject(listed, error)
            continue
        namesake = by_name.get(listed.name)
        if not earlier and namesake and namesake.speaker.name == listed.speaker:
            earlier = None if namesake.id in tokens else namesake
        if earlier and earlier.id not in tokens and earlier.name not in growth.retried:
            growth.retried[earlier.name] = earlier
            new.append(replace(listed, name=earlier.name))
        elif earlier and _is_same(listed, earlier, tokens.get(earlier.id)):
            growth.unchanged += 1
            if earlier.speaker.name != listed.speaker:
                renamed.setdefault((earlier.speaker.name, listed.speaker), listed)
        elif earlier:
            growth.changed += 1
            listing.reject(
                listed,
                f"the corpus has this audio as {earlier.name}, with other words, phones or times,"
                " which stay; to use these, import under another name",
            )
        elif namesake is None:
            new.append(listed)
        elif namesake.speaker.name != listed.speaker and (
            (name := f"{listed.speaker}-{listed.name}") not in names
        ):
            new.append(replace(listed, name=name))
        else:
            growth.changed += 1
            listing.reject(listed, "the corpus has other audio under that name; rename the file")
    for (then, now), listed in renamed.items():
        listing.reject(
            listed,
            f"the corpus has this audio of {now} under the speaker {then}, who keeps all of theirs;"
            " to change speakers, import under another name",
        )
    if new:
        require_same_kind(corpus, request, listing.phone_set)
    listing.utterances = new
    return growth


def _overlap(listed: Listed, row: Utterance) -> bool:
    end = row.end if listed.end is None else min(listed.end, row.end)
    return end - max(listed.start, row.start) > _SAME_TIME


def _sounds_the_same(listed: Listed, row: Utterance) -> bool:
    """But for what an erasure has silenced."""
    (given, _), (kept, _) = (
        audio.read_channels(path, row.start, row.end) for path in (listed.recording, row.path)
    )
    # An MP3 file's samples depend slightly on where its decoding began.
    return given.shape == kept.shape and bool(((abs(given - kept) < 1e-4) | (kept == 0)).all())


def _is_same(listed: Listed, row: Utterance, tokens: Alignment | None) -> bool:
    if listed.labels and tokens:
        ours, theirs = (
            [(t.phone, round(t.start, 3)) for t in each] for each in (listed.labels, tokens)
        )
        if ours != theirs:
            return False
    return (
        listed.transcript.split() == row.transcript.split()
        and abs(listed.start - row.start) < _SAME_TIME
        and (listed.end is None or -_SAME_TIME < listed.end - row.end <= OVERRUN_SECONDS)
    )
