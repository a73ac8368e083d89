"""From recordings to alignments and posteriorgrams, beside pocketsphinx and transformers."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import torch
from joblib import cpu_count
from transformers import Wav2Vec2Model

from app.corpora.importing import make_aligner
from app.models.loading import default_model
from benchmarks.peers.row import Row, timed
from benchmarks.workspace import Workspace
from phonoscope import audio
from phonoscope.acoustics import encoder
from phonoscope.corpus.scan import scan
from phonoscope.training.bootstrap import first_alignment


def rows(space: Workspace) -> Iterator[Row]:
    listing = scan(space.ocean / "test")
    count = 5 if space.small else 150
    listing.utterances = listing.utterances[:: len(listing.utterances) // count]
    stock = Wav2Vec2Model.from_pretrained(encoder.REPOSITORY, num_hidden_layers=encoder.LAYERS)
    aligner = make_aligner(None, None)
    default_model()
    list(map(aligner.words, listing.utterances))

    @torch.inference_mode()
    def stock_parts() -> int:
        with ProcessPoolExecutor(cpu_count()) as pool:
            aligned = list(pool.map(first_alignment, listing.utterances, chunksize=10))
        torch.set_num_threads(cpu_count())
        for utterance in listing.utterances:
            stock(torch.from_numpy(audio.read(utterance.recording, 16_000))[None])
        return sum(map(bool, aligned))

    ours, peer = timed(lambda: len(list(aligner.align_corpus(listing)))), timed(stock_parts)
    yield Row(
        f"Alignments and posteriorgrams of {len(listing.utterances)} utterances",
        ours,
        {"pocketsphinx, then the same layers in transformers": peer},
        target=5,
        agrees=ours.result >= 0.99 * peer.result,
        compared=f"{ours.result} and {peer.result} aligned",
    )
