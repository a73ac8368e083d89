"""The utterances to assess, from files or from an imported corpus."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sqlalchemy.orm import Session

from app.corpora import service as corpora
from app.corpora.tables import Corpus
from phonoscope.alignment import word_spans
from phonoscope.corpus.listing import Listing, Timing, Utterance
from phonoscope.corpus.scan import open_corpus
from phonoscope.errors import PhonoscopeError


@contextmanager
def open_students(path: Path, confined: bool = False) -> Iterator[Listing]:
    """Without their own phone labels: those may say what was said, where we need what was meant."""
    with open_corpus(path, confined) as listing:
        listing.utterances = [replace(each, labels=None) for each in listing.utterances]
        yield listing


def one_student(recording: Path, text: str, gender: str | None = None) -> Listing:
    if not recording.is_file():
        raise PhonoscopeError(f"a text is for one recording, and {recording} is not a file")
    return Listing(
        recording.parent,
        utterances=[Utterance(recording.stem, "", recording, text)],
        speaker_metadata={"": {"gender": gender or ""}},
    )


def listing_of(db: Session, corpus: Corpus) -> tuple[Listing, dict[str, list[int]]]:
    """An imported corpus with its tokens, and each utterance's token ids."""
    stored = corpora.aligned_utterances(db, corpus.id)
    speakers = {each.name: each.attributes for each in corpora.speakers_of(db, corpus.id)}
    listing = Listing(
        Path(), corpus.phone_set, utterances=list(map(_listed, stored)), speaker_metadata=speakers
    )
    return listing, {each.utterance.name: each.token_ids for each in stored}


def _listed(aligned: corpora.AlignedUtterance) -> Utterance:
    row, tokens = aligned.utterance, aligned.alignment
    # Among others, the speaker's own channel is found again as the import found it.
    timing = Timing(list(word_spans(tokens)), among_others=row.channel is not None)
    return Utterance(
        row.name, row.speaker.name, row.path, row.transcript, row.start, row.end, tokens, timing
    )
