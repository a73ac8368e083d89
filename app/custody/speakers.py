"""Erasing a speaker: their rows and audio, and their part in all that was made from them."""

import io
from collections import Counter
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app import store
from app.annotation.tables import Annotation, Queue
from app.corpora.service import recount
from app.corpora.tables import Corpus, Speaker, Token, Utterance
from app.custody import clips, traces, voices
from app.custody.deletions import add_runs, add_uploads
from app.custody.plans import Edit, Plan, among
from app.database import get
from app.phoneme_sets.tables import Eps, Labelling
from app.runs.tables import Run
from app.web.formats import count


@dataclass(frozen=True)
class _Loss:
    """What one corpus loses."""

    corpus_id: int
    token_ids: set[int]
    stays: NDArray[np.bool_]  # for each of its tokens, in order
    names: traces.Names


def erasure(db: Session, speaker_id: int) -> Plan:
    speaker = get(db, Speaker, speaker_id)
    home, voice = get(db, Corpus, speaker.corpus_id), voices.voice_of(db, speaker)
    is_theirs = among(Utterance.id, (each.id for each in voice.utterances))
    speakers = [speaker, *_left_silent(db, voice, speaker)]
    plan = Plan(
        f"Erase speaker {speaker.name} of {home.name}",
        {Speaker: among(Speaker.id, (each.id for each in speakers)), Utterance: is_theirs},
        changes=voice.changes(),
        preparations=[partial(voices.silence, voice=voice)],
        clears_caches=True,
    )
    copies = Counter(each.corpus_id for each in voice.utterances if each.corpus_id != home.id)
    corpora = [home, *(get(db, Corpus, key) for key in sorted(copies))]
    plan.changes += [
        f"{corpus.name} holds the same audio, and loses {count(copies[corpus.id], 'utterance')}."
        for corpus in corpora[1:]
    ]
    add_uploads(db, plan, corpora)
    clips.add_clips(db, plan, voice)
    emptied_runs, emptied_queues = [], []
    for corpus in corpora:
        loss = _loss(db, corpus, voice, speakers)
        emptied_runs += _add_runs(db, plan, loss)
        emptied_queues += _add_annotations(db, plan, loss)
        plan.preparations.append(partial(_shorten_labellings, loss=loss))
        plan.edits.append(partial(traces.remove, corpus_id=corpus.id, names=loss.names))
        plan.afterwards.append(partial(_recount, corpus_id=corpus.id))
        plan.changes += traces.recounted(db, corpus)
        plan.stays += traces.learnt_from(db, corpus) + traces.measured_on(db, corpus)
    add_runs(db, plan, among(Run.id, emptied_runs))
    plan.roots[Queue] = among(Queue.id, emptied_queues)
    plan.stays.append(
        "Backups, exports and the files that were imported are untouched, as are recordings on the"
        " Assess page and clips uploaded to a study, which name no speaker."
    )
    return plan


def _left_silent(db: Session, voice: voices.Voice, speaker: Speaker) -> list[Speaker]:
    """The speakers of other corpora who have only copies of this one's utterances."""
    lost = Counter(each.speaker_id for each in voice.utterances if each.speaker_id != speaker.id)
    totals = select(Utterance.speaker_id, func.count()).where(among(Utterance.speaker_id, lost))
    return [
        get(db, Speaker, key)
        for key, total in db.execute(totals.group_by(Utterance.speaker_id)).all()
        if total == lost[key]
    ]


def _loss(db: Session, corpus: Corpus, voice: voices.Voice, speakers: list[Speaker]) -> _Loss:
    utterances = [each for each in voice.utterances if each.corpus_id == corpus.id]
    tokens = select(Token.id).join(Utterance).where(Utterance.corpus_id == corpus.id)
    lost = db.scalars(tokens.where(among(Utterance.id, (each.id for each in utterances)))).all()
    shared = {each.recording for each in voice.neighbours}
    return _Loss(
        corpus.id,
        set(lost),
        ~np.isin(db.scalars(tokens.order_by(Token.id)).all(), lost),
        traces.Names(
            speakers={each.name for each in speakers if each.corpus_id == corpus.id},
            utterances={each.name for each in utterances},
            files={each.source for each in utterances if each.recording not in shared},
        ),
    )


def _add_runs(db: Session, plan: Plan, loss: _Loss) -> list[int]:
    """Gives the runs that would be left with no token."""
    emptied = []
    of_corpus = (Run.corpus_id == loss.corpus_id) | (Run.native_id == loss.corpus_id)
    for run in db.scalars(select(Run).where(of_corpus).order_by(Run.id)):
        is_own = run.corpus_id == loss.corpus_id
        lost = len(run.tokens.rows_of(sorted(loss.token_ids))) if is_own else 0
        if is_own and lost == len(run.tokens):
            emptied.append(run.id)
            plan.changes.append(f"Run {run.id} holds nobody else, and goes.")
        elif lost or run.native_id == loss.corpus_id:
            plan.preparations.append(partial(_shorten_run, run=run, loss=loss))
            plan.changes.append(
                f"Run {run.id} loses {count(lost, 'token')} from its map, searches and exports. Its"
                " clusters and their figures stay as computed; a new run may find others."
                if lost
                else f"Run {run.id} stays as computed; a new one has another native reference."
            )
    published = select(Eps).join(Run).where(Run.corpus_id == loss.corpus_id)
    labelled = select(Eps).join(Labelling).where(Labelling.corpus_id == loss.corpus_id)
    sets = {eps.id: eps for query in (published, labelled) for eps in db.scalars(query)}
    plan.changes += [
        f"Version {eps.version} of the phoneme set {eps.name} loses their tokens from its examples"
        " and exports. Its members and its Table 4 stay as published."
        for _, eps in sorted(sets.items())
        if eps.run_id not in emptied
    ]
    return emptied


def _shorten_run(_db: Session, run: Run, loss: _Loss) -> Edit:
    run_id, file = run.id, io.BytesIO()
    table = run.tokens.without(sorted(loss.token_ids))
    table.save(file)
    key, words = store.put_bytes("runs", file.getvalue()), set(table.words.tolist())

    def edit(db: Session) -> None:
        row = get(db, Run, run_id)
        erased = row.provenance.get("erased_speakers", 0) + 1
        row.tokens_key, row.provenance = key, row.provenance | {"erased_speakers": erased}
        if row.corpus_id != loss.corpus_id:
            return
        for cluster in row.clusters:
            cluster.record = traces.anonymous(cluster.record, loss.names.speakers, words)
        for eps in db.scalars(select(Eps).filter_by(run_id=run_id)):
            eps.members = [
                each
                | {"examples": [e for e in each["examples"] if e["token_id"] not in loss.token_ids]}
                for each in eps.members
            ]

    return edit


def _shorten_labellings(db: Session, loss: _Loss) -> Edit:
    """They go by the place of a token in its corpus."""
    keys = {}
    of_corpus = select(Labelling).filter_by(corpus_id=loss.corpus_id)
    for labelling in db.scalars(of_corpus):
        clusters, file = np.load(store.path_of("labellings", labelling.key)), io.BytesIO()
        np.save(file, clusters[loss.stays[: len(clusters)]])
        keys[labelling.set_id] = store.put_bytes("labellings", file.getvalue())

    def edit(writer: Session) -> None:
        for labelling in writer.scalars(of_corpus):
            labelling.key = keys[labelling.set_id]

    return edit


def _add_annotations(db: Session, plan: Plan, loss: _Loss) -> list[int]:
    """Gives the queues that would be left with no token."""
    if db.scalar(select(Annotation.id).where(among(Annotation.token_id, loss.token_ids)).limit(1)):
        name = get(db, Corpus, loss.corpus_id).name
        plan.changes.append(f"Annotators' agreement on {name} is counted without their tokens.")
    queues = select(Queue).join(Run).where(Run.corpus_id == loss.corpus_id)

    def shorten_queues(writer: Session) -> None:
        for queue in writer.scalars(queues):
            queue.items = [item for item in queue.items if item[0] not in loss.token_ids]

    plan.edits.append(shorten_queues)
    return [queue.id for queue in db.scalars(queues) if loss.token_ids.issuperset(queue.token_ids)]


def _recount(db: Session, corpus_id: int) -> None:
    corpus = get(db, Corpus, corpus_id)
    recount(db, corpus)
    traces.forget_unspoken_words(db, corpus)
