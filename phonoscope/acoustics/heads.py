"""The small trained networks that sit on the encoder."""

import torch
from torch import nn

from phonoscope.acoustics.encoder import WIDTH
from phonoscope.acoustics.frames import CONTEXT_PHONES, FRAME_STEP, STEPS_PER_FRAME, phone_runs
from phonoscope.acoustics.viterbi import STATES
from phonoscope.alignment import Alignment
from phonoscope.phones import ARPABET

_DROPOUT = 0.2
_PHONES = len(ARPABET.phones)


class AlignerHead(nn.Module):
    """Phone states from the sound alone: (frames, WIDTH) -> logits (frames, 2 steps, STATES)."""

    def __init__(self, hidden: int = 768) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.BatchNorm1d(WIDTH, affine=False),
            nn.Linear(WIDTH, hidden),
            nn.GELU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(hidden, STEPS_PER_FRAME * STATES),
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.layers(features)
        return logits.view(-1, STEPS_PER_FRAME, STATES)


class PhonemicHead(nn.Module):
    """The acoustic-phonemic model of Mao et al., section 3, with the encoder in place of MFCCs.

    It hears a frame and the mean of that frame's whole phone, both (frames, WIDTH), and is told
    the canonical phones (frames, 7). It gives logits (frames, phones).
    """

    def __init__(self, hidden: int = 1024) -> None:
        super().__init__()
        self.acoustic = nn.Sequential(
            nn.BatchNorm1d(2 * WIDTH, affine=False),
            nn.Dropout(_DROPOUT),
            nn.Linear(2 * WIDTH, hidden),
        )
        self.canonical = nn.Linear((2 * CONTEXT_PHONES + 1) * _PHONES, hidden, bias=False)
        self.output = nn.Sequential(nn.GELU(), nn.Dropout(_DROPOUT), nn.Linear(hidden, _PHONES))

    def forward(
        self, frames: torch.Tensor, means: torch.Tensor, context: torch.Tensor
    ) -> torch.Tensor:
        heard = self.acoustic(torch.cat([frames, means], dim=1))
        told = self.canonical(torch.eye(_PHONES)[context].flatten(1))
        logits: torch.Tensor = self.output(heard + told)
        return logits


def run_means(frames: torch.Tensor, alignment: Alignment) -> tuple[torch.Tensor, torch.Tensor]:
    """The mean features of each phone and pause, and each frame's place among them."""
    place = torch.from_numpy(phone_runs(alignment, len(frames), FRAME_STEP)[1])
    counts = torch.bincount(place)
    sums = torch.zeros(len(counts), WIDTH).index_add_(0, place, frames.float())
    return sums / counts.clamp(min=1)[:, None], place


class Heads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.aligner = AlignerHead()
        self.phonemic = PhonemicHead()
