"""Looking recordings over before they are imported."""

from itertools import chain

from sqlalchemy.orm import Session

from app.corpora.growth import keep_what_is_new
from app.corpora.requests import Example, Findings, ImportRequest, PreviewRequest
from app.corpora.sources import LEFT_OUT, make_aligner, opened, remarks_on
from app.corpora.tables import Preview
from app.database import get, reading
from app.jobs.work import Publish
from phonoscope.acoustics.aligner import Aligned, Prompt, align_each
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.corpus.listing import Listing
from phonoscope.corpus.quality import SILENT, read_utterance
from phonoscope.errors import PhonoscopeError
from phonoscope.parallel import in_threads
from phonoscope.progress import Progress

# Aligning them all would take as long as the import.
MOST_CHECKED = 100
_EXAMPLES = 10
_PHONES_SHOWN = 12


def look_over(request: ImportRequest, progress: Progress) -> Findings:
    """All the audio is read, and an even sample of it aligned. Nothing is stored."""
    progress("Reading the corpus", 0, 0)
    aligner = make_aligner(request.lexicon, request.pronunciations)
    with opened(request) as listing:
        before = keep_what_is_new(listing, request)
        prompts = aligner.prompts(listing)
        step = max(-(-len(prompts) // MOST_CHECKED), 1)
        sample, rest = prompts[::step], [p for at, p in enumerate(prompts) if at % step]
        results = chain(
            in_threads(_only_read, rest, "Reading the audio", progress),
            align_each(sample, aligner.load_model, listing.phone_set, progress),
        )
        speakers, lengths = set(), []
        examples: list[Example] = []
        for at, (prompt, result) in enumerate(zip([*rest, *sample], results, strict=True)):
            if isinstance(result, str):
                listing.reject(prompt.utterance, result)
                continue
            for flaw in [*result.flaws, *[LEFT_OUT.format(result.doubt)] * bool(result.doubt)]:
                listing.caution(prompt.utterance, flaw)
            speakers.add(prompt.utterance.speaker)
            lengths.append(result.end - prompt.utterance.start)
            if at >= len(rest) and len(examples) < _EXAMPLES:
                examples.append(_example(result, listing))
    return Findings(
        **dict(remarks_on(listing, aligner, before.unchanged)),
        utterances=len(lengths),
        speakers={name: listing.speaker_metadata.get(name, {}) for name in sorted(speakers)},
        seconds=round(sum(lengths), 3),
        checked=len(sample),
        examples=examples,
    )


def preview_upload(request: PreviewRequest, progress: Progress) -> Publish:
    with reading() as db:
        asked = get(db, Preview, request.preview_id).request
    findings = look_over(ImportRequest(**asked), progress)

    def publish(db: Session) -> int:
        preview = get(db, Preview, request.preview_id)
        if preview.request == asked:  # Or else a later job has newer choices.
            preview.findings = findings.model_dump(mode="json")
        return preview.id

    return publish


def _only_read(prompt: Prompt) -> Aligned | str:
    try:
        sound = read_utterance(prompt.utterance, SAMPLE_RATE)
    except (PhonoscopeError, OSError) as error:
        return str(error)
    if sound.is_silent and not prompt.is_kept:
        return SILENT
    doubt = SILENT if sound.is_silent else prompt.doubt
    return Aligned(
        prompt.utterance, sound.end, sound.samples, [], None, sound.channel, sound.flaws, doubt
    )


def _example(aligned: Aligned, listing: Listing) -> Example:
    source, tokens = aligned.utterance, [] if aligned.doubt else aligned.alignment
    return Example(
        utterance=source.name,
        speaker=source.speaker,
        file=listing.shown(source.recording),
        start=source.start,
        end=aligned.end,
        transcript=source.transcript,
        phones=" ".join(t.phone for t in tokens[:_PHONES_SHOWN])
        + " …" * (len(tokens) > _PHONES_SHOWN),
    )
