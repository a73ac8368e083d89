"""Importing a corpus: read it, align it, and keep its recordings and default posteriorgrams."""

from collections import defaultdict
from dataclasses import asdict
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from app import store
from app.corpora import growth, service
from app.corpora.aligning import ALIGNING, Item
from app.corpora.requests import ImportRequest, Remarks
from app.corpora.sources import LEFT_OUT, make_aligner, nothing_usable, opened, remarks_on
from app.corpora.tables import Corpus, Speaker, Token, Utterance
from app.database import Json
from app.errors import Conflict
from app.jobs import shards
from app.jobs.work import Publish
from app.models import catalogue
from app.provenance import versions
from phonoscope.acoustics import formants
from phonoscope.acoustics.aligner import Aligner
from phonoscope.alignment import Alignment
from phonoscope.corpus.listing import Listing
from phonoscope.progress import Progress

__all__ = ["import_corpus", "make_aligner", "nothing_usable"]


class _New(NamedTuple):
    speaker: str
    utterance: Utterance
    alignment: Alignment
    hertz: formants.Hertz


def import_corpus(request: ImportRequest, progress: Progress) -> Publish:
    progress("Reading the corpus", 0, 0)
    aligner = make_aligner(request.lexicon, request.pronunciations)
    with opened(request) as listing:
        before = growth.keep_what_is_new(listing, request)
        aligned = _aligned(listing, aligner, request, progress)
    kept = [new for new in aligned if not _is_as_before(new, before)]
    unchanged = before.unchanged + len(aligned) - len(kept)
    if not (kept or unchanged or before.changed):
        raise nothing_usable(listing)
    remarks, provenance = remarks_on(listing, aligner, unchanged), _provenance(request)

    def publish(db: Session) -> int:
        corpus = growth.corpus_named(db, request.name)
        if growth.last_utterance(db, corpus) != before.last_utterance:
            raise Conflict(f"{request.name} changed during this import; run it again")
        if corpus is None:
            corpus = Corpus(
                name=request.name,
                native=request.native,
                synthetic=request.synthetic,
                phone_set_record=asdict(listing.phone_set),
                report=remarks.model_dump(mode="json"),
                provenance=provenance,
            )
            db.add(corpus)
            db.flush()
        else:
            corpus.report = _continued(corpus.report, remarks, aligned) | {"added": len(kept)}
            if kept:
                additions = [*corpus.provenance.get("additions", []), provenance]
                corpus.provenance = corpus.provenance | {"additions": additions}
        for new in kept:
            if replaced := before.retried.get(new.utterance.name):
                db.execute(delete(Utterance).where(Utterance.id == replaced.id))
        _insert(db, corpus, kept, listing.speaker_metadata)
        service.recount(db, corpus)
        return corpus.id

    return publish


def _aligned(
    listing: Listing, aligner: Aligner, request: ImportRequest, progress: Progress
) -> list[_New]:
    sources = {each.name: each for each in listing.utterances}
    items = [Item(prompt, request.phone_set) for prompt in aligner.prompts(listing)]
    answers = chain.from_iterable(shards.spread(ALIGNING, items, "Aligning", progress))
    aligned = []
    for item, answer in zip(items, answers, strict=True):
        source = sources[item.prompt.utterance.name]
        if isinstance(answer, str):
            listing.reject(source, answer)
            continue
        for flaw in [*answer.flaws, *[LEFT_OUT.format(answer.doubt)] * bool(answer.doubt)]:
            listing.caution(source, flaw)
        utterance = Utterance(
            name=source.name,
            source=listing.shown(source.recording),
            recording=answer.recording,
            channel=answer.channel,
            start=source.start,
            end=answer.end,
            transcript=source.transcript,
            own_labels=source.labels is not None,
        )
        hertz = np.array(answer.hertz, np.float32).reshape(-1, len(formants.CEILINGS), 2)
        aligned.append(_New(source.speaker, utterance, answer.tokens, hertz))
    return aligned


def _is_as_before(new: _New, before: growth.Growth) -> bool:
    """Whether an utterance that was tried again has come out the same: without tokens."""
    row = before.retried.get(new.utterance.name)
    columns = ("recording", "transcript", "start", "end")
    return (
        bool(row)
        and not new.alignment
        and all(getattr(row, c) == getattr(new.utterance, c) for c in columns)
    )


def _provenance(request: ImportRequest) -> Json:
    given = {"lexicon": request.lexicon, "pronunciations": request.pronunciations}
    return {
        "aligner": catalogue.shipped("default").fingerprint,
        "versions": versions(),
        **{
            role: {"name": file.name, "sha256": store.digest(file)}
            for role, file in given.items()
            if file
        },
    }


def _continued(report: Json, remarks: Remarks, aligned: list[_New]) -> Json:
    """What is known of the utterances that the corpus had stays in its report."""
    earlier = Remarks.model_validate(report)
    renewed = {(new.utterance.source, new.utterance.name) for new in aligned}
    files = {file for file, name in renewed if name.endswith(PurePath(file).stem)}
    standing = [
        warning
        for warning in earlier.warnings
        if warning.file not in files
        and (warning.file, warning.reason.partition(": ")[0]) not in renewed
    ]
    kept = {
        "warnings": list(dict.fromkeys([*standing, *remarks.warnings])),
        "unknown_words": earlier.unknown_words | remarks.unknown_words,
    }
    return report | remarks.model_copy(update=kept).model_dump(mode="json")


def _insert(
    db: Session, corpus: Corpus, kept: list[_New], attributes: dict[str, dict[str, str]]
) -> None:
    speakers = {speaker.name: speaker for speaker in service.speakers_of(db, corpus.id)}
    newcomers: dict[str, list[_New]] = defaultdict(list)
    for new in kept:
        # A speaker keeps their ceiling, so that all their formants are measured alike.
        if new.speaker not in speakers:
            newcomers[new.speaker].append(new)
    for name, own in sorted(newcomers.items()):
        best = formants.best_ceiling(
            np.concatenate([new.hertz for new in own]),
            [token.phone for new in own for token in new.alignment],
        )
        speakers[name] = Speaker(
            corpus_id=corpus.id, name=name, attributes={}, formant_ceiling=formants.CEILINGS[best]
        )
    for name, speaker in speakers.items():
        speaker.attributes = speaker.attributes | attributes.get(name, {})
    for new in kept:
        new.utterance.corpus_id, new.utterance.speaker = corpus.id, speakers[new.speaker]
        db.add(new.utterance)
    db.flush()
    rows = [
        {"utterance_id": new.utterance.id, **token._asdict()}
        | ({"f1": f1, "f2": f2} if f1 < f2 else {"f1": None, "f2": None})
        for new in kept
        for column in [formants.CEILINGS.index(speakers[new.speaker].formant_ceiling)]
        for token, (f1, f2) in zip(
            new.alignment, new.hertz[:, column].round().tolist(), strict=True
        )
    ]
    if rows:
        db.connection().execute(insert(Token), rows)
