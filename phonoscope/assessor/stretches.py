"""Utterances as the heads read them: rows of stretches, each a phone or a pause."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from phonoscope.acoustics.frames import FRAME_STEP, phone_runs
from phonoscope.alignment import Alignment
from phonoscope.phones import ARPABET

# A pause, or a phone inside its word, first in it, last in it, or all of it.
PLACES_IN_WORD = 5


class Stretches(NamedTuple):
    """Each of shape (batch, stretches), but for `owner`. -1 stands for none."""

    phone: Tensor  # the canonical phone's column
    word: Tensor
    place_in_word: Tensor
    seconds: Tensor  # -1 where the row is padded
    owner: Tensor  # (batch, frames): each frame's stretch

    def to(self, device: torch.device) -> Stretches:
        return Stretches(*(part.to(device) for part in self))

    def means(self, frames: Tensor, weights: Tensor | None = None) -> Tensor:
        """(batch, frames, any) -> each stretch's mean, (batch, stretches, any)."""
        means = grouped_means(frames, self.owner, self.phone.shape[1], weights)
        # A phone briefer than a frame owns none, and takes the one that it lies in.
        owned = (self.owner >= 0).long()
        counts = torch.zeros_like(self.phone).scatter_add(1, self.owner.clamp(min=0), owned)
        lies_in = counts.cumsum(dim=1).clamp(max=frames.shape[1] - 1)[..., None].expand_as(means)
        is_brief = (counts == 0) & (self.word >= 0)
        return torch.where(is_brief[..., None], frames.gather(1, lies_in), means)

    def spread(self, values: Tensor) -> Tensor:
        """(batch, stretches, ...) -> each frame's own, (batch, frames, ...)."""
        return values[torch.arange(len(values), device=values.device)[:, None], self.owner]


def grouped_means(
    rows: Tensor, group: Tensor, groups: int, weights: Tensor | None = None
) -> Tensor:
    weights = (group >= 0)[..., None] * (1.0 if weights is None else weights.float())
    weighted = torch.cat([rows * weights, weights], dim=2)
    sums = weighted.new_zeros(len(rows), groups, weighted.shape[2])
    sums = sums.scatter_add(1, group.clamp(min=0)[..., None].expand_as(weighted), weighted)
    return sums[..., :-1] / sums[..., -1:].clamp(min=1e-6)


def stretches_of(alignments: Sequence[Alignment], frames: Sequence[int]) -> Stretches:
    columns = zip(*map(_row, alignments, frames, strict=True), strict=True)
    return Stretches(
        *(
            pad_sequence(list(map(torch.from_numpy, rows)), True, padding)
            for rows, padding in zip(columns, (ARPABET.pause, -1, 0, -1, -1), strict=True)
        )
    )


def _row(alignment: Alignment, frames: int) -> tuple[np.ndarray, ...]:
    phone, owner = phone_runs(alignment, frames, FRAME_STEP)
    spoken = phone != ARPABET.pause
    word, place = np.full(len(phone), -1), np.zeros(len(phone), np.int64)
    word[spoken] = words = np.array([token.word_index for token in alignment])
    place[spoken] = 1 + (np.diff(words, prepend=-1) > 0) + 2 * (np.diff(words, append=-1) != 0)
    seconds = np.bincount(owner, minlength=len(phone)) * FRAME_STEP
    seconds[spoken] = [token.end - token.start for token in alignment]
    return phone, word, place, seconds.astype(np.float32), owner
