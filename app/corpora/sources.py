"""Opening what an import is given, and saying what was made of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from app import store
from app.corpora.requests import ImportRequest, Remarks
from app.models.loading import default_model
from phonoscope.acoustics.aligner import Aligner, Ear
from phonoscope.corpus.listing import Listing
from phonoscope.corpus.scan import open_corpus
from phonoscope.corpus.zips import is_zip, unpacked_beside
from phonoscope.errors import PhonoscopeError
from phonoscope.language.lexicon import Lexicon, read_lexicon, read_pronunciations
from phonoscope.phones import find_phone_set

LEFT_OUT = "{}, so it is kept without tokens, and no run uses it"


def make_aligner(
    lexicon: Path | None, pronunciations: Path | None, model: Callable[[], Ear] = default_model
) -> Aligner:
    return Aligner(
        model,
        Lexicon(read_lexicon(lexicon) if lexicon else None),
        read_pronunciations(pronunciations) if pronunciations else {},
    )


@contextmanager
def opened(request: ImportRequest) -> Iterator[Listing]:
    is_upload, path = request.upload is not None, request.path
    if is_upload and is_zip(path):
        # In the data folder, where every worker finds it.
        path = unpacked_beside(path, keep_free=store.space().reserve)
    with open_corpus(path, is_upload, find_phone_set(request.phone_set), request.tiers) as listing:
        yield listing


def remarks_on(listing: Listing, aligner: Aligner, already_imported: int = 0) -> Remarks:
    generated = sorted(aligner.lexicon.generated.items())
    return Remarks(
        problems=listing.problems,
        warnings=list(dict.fromkeys(listing.warnings)),
        tiers=list(listing.tiers.values()),
        unknown_words={word: " ".join(phones) for word, phones in generated},
        not_in_pronunciations=aligner.not_given,
        other_files=listing.other_files,
        already_imported=already_imported,
    )


def nothing_usable(listing: Listing) -> PhonoscopeError:
    if not listing.problems:
        return PhonoscopeError(
            "no recordings were found: give audio files with a transcript or an annotation beside"
            " each, a manifest or a Kaldi folder"
        )
    first, more = listing.problems[0], len(listing.problems) - 1
    return PhonoscopeError(
        f"no utterance could be used. {first.file}: {first.reason}"
        + (f" (and {more} more)" if more else "")
    )
