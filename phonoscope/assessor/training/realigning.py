"""Better alignments for the training speech, from the network that is learning from it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from phonoscope.acoustics import viterbi
from phonoscope.acoustics.frames import ALIGNER_STEP, SAMPLE_RATE
from phonoscope.acoustics.hardware import precision
from phonoscope.assessor.network import Network
from phonoscope.assessor.training.batches import Example, batch_of, by_length


@torch.no_grad()
def realigned(network: Network, examples: Sequence[Example]) -> list[Example]:
    """The same phones at new times, in another order."""
    done = []
    for group in by_length(examples, np.random.default_rng(0)):
        batch = batch_of(group, network.mel_filters, vary=False)
        with precision(batch.mels.device):
            logits = network.aligner(network.encoder(batch.mels, batch.stretches.owner >= 0))
        for each, states in zip(group, logits.float().softmax(dim=2).cpu().numpy(), strict=True):
            steps = int(len(each.wave) / SAMPLE_RATE / ALIGNER_STEP)
            text = viterbi.words_of(each.alignment)
            done.append(replace(each, alignment=viterbi.align(states[:steps], text)))
    return done
