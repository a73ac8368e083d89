"""Taking an erased speaker's clips out of studies, with the votes that were cast on them."""

from collections import defaultdict
from functools import partial
from itertools import groupby

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from app.corpora.tables import Token
from app.custody.plans import Plan, among
from app.custody.verdicts import change_in
from app.custody.voices import Voice
from app.database import get
from app.listening.tables import Listener, Trial
from app.studies.tables import Candidate, Clip, Study
from app.web.formats import count

# A clip reaches this far from its token at most: to the end of a margin, or of a word.
_REACH_SECONDS = 1.0


def add_clips(db: Session, plan: Plan, voice: Voice) -> None:
    lost = _heard_in(db, voice)
    by_candidate: dict[Candidate, list[Clip]] = defaultdict(list)
    for clip in lost:
        by_candidate[clip.candidate].append(clip)
    emptied = {
        candidate.id
        for candidate, own in by_candidate.items()
        if all(clip in own or clip.practice or clip.dropped for clip in candidate.clips)
    }
    studies = [get(db, Study, key) for key in sorted({each.study_id for each in by_candidate})]
    ended = [study for study in studies if emptied.issuperset(c.id for c in study.candidates)]
    codes = {f"C{clip.id}" for clip in lost}
    plan.roots[Clip] = among(Clip.id, (clip.id for clip in lost))
    plan.roots[Candidate] = among(Candidate.id, emptied)
    plan.roots[Study] = among(Study.id, (study.id for study in ended))
    plan.changes += [
        f"Study {study.id} ({study.name}) holds nobody else's clips, and goes."
        if study in ended
        else change_in(db, study, lambda vote: vote.clip in codes)
        for study in studies
    ]
    notes = {
        candidate.id: f"Erasing a speaker removed {count(len(own), 'clip')}, with any votes."
        for candidate, own in by_candidate.items()
    }

    def note(writer: Session) -> None:
        for key, text in notes.items():
            candidate = get(writer, Candidate, key)
            candidate.notes = [*candidate.notes, text]

    plan.edits.append(note)
    plan.afterwards.append(partial(_close_gaps, study_ids=[study.id for study in studies]))


def _close_gaps(db: Session, study_ids: list[int]) -> None:
    """A listener's coming trials must follow one another. Answered ones keep their positions."""
    coming = select(Trial.id, Trial.listener_id, Listener.answered).join(Listener)
    coming = coming.where(among(Listener.study_id, study_ids), Trial.position >= Listener.answered)
    rows = db.execute(coming.order_by(Trial.listener_id, Trial.position)).all()
    moves = [
        {"id": row.id, "position": row.answered + at}
        for _, own in groupby(rows, key=lambda row: row.listener_id)
        for at, row in enumerate(own)
    ]
    db.execute(update(Trial), moves)


def _heard_in(db: Session, voice: Voice) -> list[Clip]:
    utterances = {each.id for each in voice.utterances}
    query = select(Clip, Token).join(Token).order_by(Clip.id)
    return [
        clip
        for clip, token in db.execute(
            query.where(among(Token.utterance_id, utterances | voice.overlaps.keys()))
        )
        if token.utterance_id in utterances
        or any(
            start - _REACH_SECONDS < token.utterance.in_recording(token.end)
            and token.utterance.in_recording(token.start) < end + _REACH_SECONDS
            for start, end in voice.overlaps[token.utterance_id]
        )
    ]
