"""Posteriorgrams, beside the same layers and weights in float32 transformers."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from joblib import cpu_count
from transformers import Wav2Vec2Model

from app.models.loading import default_model
from benchmarks.graded import learners_of
from benchmarks.peers.row import Row, timed
from benchmarks.workspace import Workspace
from phonoscope import audio
from phonoscope.acoustics import encoder
from phonoscope.acoustics.aligner import Aligner
from phonoscope.acoustics.default_model import Hearing
from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.parallel import in_threads
from phonoscope.progress import unreported


def stock_ear() -> Callable[[audio.Samples], Hearing]:
    """The default model's heads on the encoder as transformers runs it."""
    stock = Wav2Vec2Model.from_pretrained(encoder.REPOSITORY, num_hidden_layers=encoder.LAYERS)
    heads = default_model().heads

    @torch.inference_mode()
    def plainly(samples: audio.Samples) -> Hearing:
        layers = stock(encoder.prepared(samples)[None], output_hidden_states=True).hidden_states
        return Hearing(heads, encoder.Features(layers[encoder.ALIGNER_LAYER][0], layers[-1][0]))

    return plainly


def rows(space: Workspace) -> Iterator[Row]:
    listing = learners_of(space)
    listing.utterances = listing.utterances[:: 200 if space.small else 15]
    aligned, plainly = list(Aligner(default_model).align_corpus(listing)), stock_ear()
    torch.set_num_threads(cpu_count())
    peer = timed(lambda: [plainly(each.samples).posteriorgram(each.alignment) for each in aligned])
    model = default_model()
    ours = timed(
        lambda: list(
            in_threads(
                lambda each: model.hear(each.samples).posteriorgram(each.alignment),
                aligned,
                "Hearing",
                unreported,
            )
        )
    )
    own, theirs = np.concatenate(ours.result), np.concatenate(peer.result)
    same = (own.argmax(axis=1) == theirs.argmax(axis=1)).mean()
    seconds = sum(len(each.samples) for each in aligned) / SAMPLE_RATE
    yield Row(
        f"Posteriorgrams of {seconds / 60:.0f} minutes of learners",
        ours,
        {"the same layers in float32 transformers": peer},
        target=3,
        agrees=same > 0.98,
        compared=f"The same likeliest phone in {same:.1%} of frames",
    )
