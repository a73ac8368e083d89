"""The small trained networks that sit on the encoder."""

import torch
from torch import nn

from phonoscope.acoustics.encoder import WIDTH
from phonoscope.acoustics.frames import CONTEXT_PHONES, STEPS_PER_FRAME
from phonoscope.acoustics.viterbi import STATES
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

    (frames, WIDTH) features and (frames, 7) canonical phones -> logits (frames, phones).
    """

    def __init__(self, hidden: int = 1024) -> None:
        super().__init__()
        self.acoustic = nn.Sequential(nn.BatchNorm1d(WIDTH, affine=False), nn.Linear(WIDTH, hidden))
        self.canonical = nn.Linear((2 * CONTEXT_PHONES + 1) * _PHONES, hidden, bias=False)
        self.output = nn.Sequential(nn.GELU(), nn.Dropout(_DROPOUT), nn.Linear(hidden, _PHONES))

    def forward(self, features: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        one_hot = torch.eye(_PHONES, device=context.device)[context].flatten(1)
        logits: torch.Tensor = self.output(self.acoustic(features) + self.canonical(one_hot))
        return logits


class Heads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.aligner = AlignerHead()
        self.phonemic = PhonemicHead()
