"""Importing a corpus: read it, align it, and keep its recordings and default posteriorgrams."""

from collections import defaultdict
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
from sqlalchemy import insert
from sqlalchemy.orm import Session

from app import store
from app.corpora import service
from app.corpora.requests import ImportReport, ImportRequest
from app.corpora.tables import Corpus, Speaker, Token, Utterance
from app.database import reading
from app.jobs.work import Publish
from app.models import catalogue
from app.models.loading import default_model
from app.provenance import versions
from phonoscope.acoustics import formants
from phonoscope.acoustics.aligner import Aligner
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.alignment import Alignment
from phonoscope.corpus.listing import Listing
from phonoscope.corpus.scan import open_corpus
from phonoscope.errors import PhonoscopeError
from phonoscope.language.lexicon import Lexicon, read_lexicon, read_pronunciations
from phonoscope.phones import find_phone_set
from phonoscope.progress import Progress


def make_aligner(lexicon: Path | None, pronunciations: Path | None) -> Aligner:
    return Aligner(
        default_model,
        Lexicon(read_lexicon(lexicon) if lexicon else None),
        read_pronunciations(pronunciations) if pronunciations else {},
    )


def nothing_usable(listing: Listing) -> PhonoscopeError:
    if not listing.problems:
        return PhonoscopeError(
            "no recordings were found: give audio files with a .txt beside each, or a Kaldi folder"
        )
    first, more = listing.problems[0], len(listing.problems) - 1
    return PhonoscopeError(
        f"no utterance could be used. {first.file}: {first.reason}"
        + (f" (and {more} more)" if more else "")
    )


def import_corpus(request: ImportRequest, progress: Progress) -> Publish:
    with reading() as db:
        service.require_unused(db, request.name)
    progress("Reading the corpus", 0, 0)
    aligner = make_aligner(request.lexicon, request.pronunciations)
    phone_set = find_phone_set(request.phone_set)
    model = catalogue.shipped("default")
    keep_recording = cache(lambda path: store.put_file("recordings", path))
    kept: list[tuple[str, Utterance, Alignment]] = []
    measured: list[formants.Hertz] = []
    with open_corpus(request.path, request.upload is not None, phone_set) as listing:
        for aligned in aligner.align_corpus(listing, progress):
            source = aligned.utterance
            utterance = Utterance(
                name=source.name,
                source=listing.shown(source.recording),
                recording=keep_recording(source.recording),
                start=source.start,
                end=aligned.end,
                transcript=source.transcript,
                own_labels=source.labels is not None,
            )
            if aligned.posteriorgram is not None:
                store.put_posteriorgram(
                    model.key_for(utterance, aligned.alignment), aligned.posteriorgram
                )
            kept.append((source.speaker, utterance, aligned.alignment))
            measured.append(
                formants.under_each_ceiling(
                    aligned.samples, SAMPLE_RATE, aligned.alignment, phone_set
                )
            )
    if not kept:
        raise nothing_usable(listing)

    ceilings = _formant_ceilings(kept, measured)
    report = ImportReport(
        utterances=len(kept),
        speakers=len(ceilings),
        seconds=round(sum(utterance.end - utterance.start for _, utterance, _ in kept), 3),
        tokens=sum(len(alignment) for _, _, alignment in kept),
        problems=listing.problems,
        unknown_words={
            word: " ".join(phones) for word, phones in sorted(aligner.lexicon.generated.items())
        },
        not_in_pronunciations=aligner.not_given,
        other_files=listing.other_files,
    )
    given = {"lexicon": request.lexicon, "pronunciations": request.pronunciations}
    provenance = {
        "aligner": model.fingerprint,
        "versions": versions(),
        **{
            role: {"name": file.name, "sha256": store.digest(file)}
            for role, file in given.items()
            if file
        },
    }

    def publish(db: Session) -> int:
        service.require_unused(db, request.name)
        corpus = Corpus(
            name=request.name,
            native=request.native,
            synthetic=request.synthetic,
            phone_set_record=asdict(phone_set),
            report=report.model_dump(),
            provenance=provenance,
        )
        db.add(corpus)
        db.flush()
        speakers = {
            name: Speaker(
                corpus_id=corpus.id,
                name=name,
                attributes=listing.speaker_metadata.get(name, {}),
                formant_ceiling=formants.CEILINGS[ceiling],
            )
            for name, ceiling in sorted(ceilings.items())
        }
        for speaker, utterance, _ in kept:
            utterance.corpus_id, utterance.speaker = corpus.id, speakers[speaker]
            db.add(utterance)
        db.flush()
        rows = [
            {"utterance_id": utterance.id, **token._asdict()}
            | ({"f1": f1, "f2": f2} if f1 < f2 else {"f1": None, "f2": None})
            for (speaker, utterance, alignment), hertz in zip(kept, measured, strict=True)
            for token, (f1, f2) in zip(
                alignment, hertz[:, ceilings[speaker]].round().tolist(), strict=True
            )
        ]
        db.connection().execute(insert(Token), rows)
        return corpus.id

    return publish


def _formant_ceilings(
    kept: list[tuple[str, Utterance, Alignment]], measured: list[formants.Hertz]
) -> dict[str, int]:
    own: dict[str, list[int]] = defaultdict(list)
    for at, (speaker, _, _) in enumerate(kept):
        own[speaker].append(at)
    return {
        speaker: formants.best_ceiling(
            np.concatenate([measured[at] for at in places]),
            [token.phone for at in places for token in kept[at][2]],
        )
        for speaker, places in own.items()
    }
