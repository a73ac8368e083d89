"""Alignment, given the encoder's pass, beside pocketsphinx. People placed TIMIT's boundaries."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from app.corpora.sources import make_aligner
from app.models.loading import default_model
from benchmarks.peers.row import Row, timed
from benchmarks.workspace import Workspace
from phonoscope import audio
from phonoscope.acoustics import viterbi
from phonoscope.acoustics.default_model import Hearing
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.alignment import Alignment, word_spans
from phonoscope.corpus.scan import scan
from phonoscope.training.bootstrap import first_alignment


def rows(space: Workspace) -> Iterator[Row]:
    utterances = scan(space.text_only(space.data / "timit-sample")).utterances
    utterances = utterances[: 5 if space.small else None]
    words = list(map(make_aligner(None, None).words, utterances))
    model = default_model()
    encoded = [model.encoder(audio.read(each.recording, SAMPLE_RATE)) for each in utterances]

    def error_ms(alignments: Sequence[Alignment | None]) -> float:
        errors = []
        for utterance, alignment in zip(utterances, alignments, strict=True):
            assert alignment, f"{utterance.name} did not align"
            placed = utterance.recording.resolve().with_suffix(".wrd").read_text().splitlines()
            for span, line in zip(word_spans(alignment), placed, strict=True):
                edges = zip(span[:2], line.split()[:2], strict=True)
                errors += [abs(found - int(sample) / SAMPLE_RATE) for found, sample in edges]
        return 1000 * fmean(errors)

    def align() -> list[Alignment]:
        states = (Hearing(model.heads, layers).states() for layers in encoded)
        return list(map(viterbi.align, states, words, strict=True))

    ours = timed(align, tries=2)
    peer = timed(lambda: list(map(first_alignment, utterances, words, strict=True)), tries=2)
    own_error, peer_error = error_ms(ours.result), error_ms(peer.result)
    yield Row(
        f"Alignment of {len(utterances)} TIMIT utterances, given the encoder's pass, on one core",
        ours,
        {"pocketsphinx": peer},
        target=10,
        agrees=own_error <= peer_error,
        compared=f"Mean word-boundary error {own_error:.1f} ms, against {peer_error:.1f} ms",
    )
