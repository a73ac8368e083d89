"""Training utterances, and batches of them that sound a little different each time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate, max_pool1d
from torch.nn.utils.rnn import pad_sequence

from phonoscope.acoustics.frames import (
    ALIGNER_STEP,
    ENCODER_HOP,
    SAMPLE_RATE,
    STEPS_PER_FRAME,
    state_labels,
)
from phonoscope.alignment import Alignment
from phonoscope.assessor import spectra
from phonoscope.assessor.stretches import Stretches, stretches_of

BATCH_SECONDS = 32
SPEED_RANGE, WARP_RANGE, COLOUR, NOISY_SHARE, MASKED_SHARE = 0.1, 0.15, 0.8, 0.4, 0.05


@dataclass(frozen=True)
class Example:
    wave: Tensor  # levelled
    alignment: Alignment
    native: bool
    scores: Sequence[float]  # of each token, from 0 to 2
    wrong_words: Sequence[float]  # for each word, the share of experts who heard a fault
    word_accuracy: Sequence[float]  # from 0 to 1


class Batch(NamedTuple):
    """Targets are -1 for pauses and padding."""

    mels: Tensor
    stretches: Stretches
    native: Tensor  # (batch, 1)
    states: Tensor  # (batch, steps)
    scores: Tensor  # (batch, stretches)
    wrong_words: Tensor  # (batch, words)
    word_accuracy: Tensor


def by_length(examples: Sequence[Example], random: np.random.Generator) -> list[list[Example]]:
    """Groups of nearly equal length, in random order."""
    groups: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda each: len(each.wave) * random.uniform(1, 1.15)):
        if len(groups[-1]) * len(example.wave) > BATCH_SECONDS * SAMPLE_RATE:
            groups.append([])
        groups[-1].append(example)
    return [groups[at] for at in random.permutation(len(groups))]


def batch_of(examples: Sequence[Example], filters: Tensor, vary: bool = True) -> Batch:
    """On the device of the mel `filters`."""

    def padded(rows: Sequence[Sequence[float] | np.ndarray]) -> Tensor:
        return pad_sequence([torch.as_tensor(row) for row in rows], True, -1).to(filters.device)

    waves = pad_sequence([each.wave for each in examples], True).to(filters.device).float()
    slowness = 1 + vary * SPEED_RANGE * float(2 * torch.rand(()) - 1)
    waves = interpolate(waves[:, None], int(waves.shape[1] * slowness), mode="linear")[:, 0]
    frames = [-(-int(len(each.wave) * slowness) // ENCODER_HOP) for each in examples]
    alignments = [
        [t._replace(start=t.start * slowness, end=t.end * slowness) for t in each.alignment]
        for each in examples
    ]
    stretches = stretches_of(alignments, frames)
    scores = torch.full(stretches.phone.shape, -1.0)
    scores[stretches.word >= 0] = torch.tensor([s for each in examples for s in each.scores])
    stretches = stretches.to(filters.device)
    native = torch.tensor([[each.native] for each in examples], device=filters.device)

    power = spectra.power(waves, max(frames))
    mels = spectra.log_mel(_recoloured(power, native) if vary else power, filters)
    present = (stretches.owner >= 0).repeat_interleave(STEPS_PER_FRAME, dim=1)
    states = [
        state_labels(alignment, count * STEPS_PER_FRAME, ALIGNER_STEP)
        for alignment, count in zip(alignments, frames, strict=True)
    ]
    return Batch(
        (_masked(mels) if vary else mels) * present[..., None],
        stretches,
        native,
        padded(states),
        scores.to(filters.device),
        padded([each.wrong_words for each in examples]),
        padded([each.word_accuracy for each in examples]),
    )


def _recoloured(power: Tensor, native: Tensor) -> Tensor:
    """Another vocal tract, microphone and room."""
    count = len(power)
    with power.device:
        bins = torch.arange(spectra.BINS)

        def curve(spread: float) -> Tensor:
            knots = spread * torch.randn(count, 1, 6)
            return interpolate(knots, spectra.BINS, mode="linear", align_corners=True).exp()

        # The natives are all adults, so theirs lean towards children's voices.
        warp = (WARP_RANGE * (2 * torch.rand(count, 1) - 1 + native / 2)).exp()
        source = (bins / warp).clamp(max=spectra.BINS - 1)
        warped = power @ (1 - (source[:, None] - bins[:, None]).abs()).clamp(min=0)
        is_noisy, level = torch.rand(2, count, 1, 1)
        noise = torch.empty_like(power).exponential_() * curve(1) * (-bins / 60).exp()
        loudness = (is_noisy < NOISY_SHARE) * torch.pow(10, -1 - 2.5 * level)
        return torch.addcmul(warped * curve(COLOUR), noise, loudness)


def _masked(mels: Tensor) -> Tensor:
    """Blank a few short stretches of time and bands of frequency (Park et al., 2019)."""

    def spans(length: int, width: int, share: float) -> Tensor:
        centres = torch.rand(len(mels), 1, length, device=mels.device) < share / width
        return max_pool1d(centres.float(), width, 1, width // 2) > 0

    blank = spans(mels.shape[1], 5, MASKED_SHARE).mT | spans(spectra.MELS, 7, 2 * MASKED_SHARE)
    return torch.where(blank, mels.mean((1, 2), keepdim=True), mels)
