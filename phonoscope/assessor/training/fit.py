"""Training the encoder's adapters and the two heads together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers.audio_utils import mel_filter_bank

from phonoscope.acoustics.frames import SAMPLE_RATE
from phonoscope.acoustics.hardware import best_device, precision
from phonoscope.assessor import spectra
from phonoscope.assessor.network import Network
from phonoscope.assessor.training.batches import Example, batch_of, by_length
from phonoscope.assessor.training.losses import loss
from phonoscope.assessor.training.realigning import realigned
from phonoscope.progress import Progress

STEPS = 1350
# pocketsphinx knows no children or learners, so its alignments only serve for the start.
REALIGNED_AT = 0.3
ENCODER_RATE, HEAD_RATE = 1.5e-3, 1e-3
# Each pass takes this share of the native utterances, which are three times as long.
NATIVES_DRAWN = 0.35


def fit(
    examples: Sequence[Example], seed: int, progress: Progress, encoder_folder: Path | None = None
) -> Network:
    torch.manual_seed(seed)
    random, device = np.random.default_rng(seed), best_device()
    network = Network(encoder_folder)
    filters = mel_filter_bank(
        spectra.BINS, spectra.MELS, 0, SAMPLE_RATE / 2, SAMPLE_RATE, "slaney", "slaney"
    )
    network.mel_filters.copy_(torch.from_numpy(filters))
    network.to(device)
    heads = torch.nn.ModuleList([network.aligner, network.scorer])
    optimiser = torch.optim.AdamW(
        [{"params": part.parameters()} for part in (network.encoder, heads)],
        weight_decay=0.05,
        fused=True,
    )
    rates = [ENCODER_RATE, HEAD_RATE]
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, STEPS, pct_start=0.1, cycle_momentum=False
    )
    waiting: list[list[Example]] = []
    for step in range(1, STEPS + 1):
        if step == int(REALIGNED_AT * STEPS):
            examples, waiting = realigned(network.eval(), examples), []
        if not waiting:
            drawn = [e for e in examples if not e.native or random.random() < NATIVES_DRAWN]
            waiting = by_length(drawn, random)
        batch = batch_of(waiting.pop(), network.mel_filters)
        optimiser.zero_grad()
        with precision(device):
            error = loss(network.train(), batch)
        error.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        progress("Training", step, STEPS)
    return network.eval()
