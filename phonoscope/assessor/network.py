"""The assessor's network, and the part of it that ships."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from phonoscope.assessor.encoder import stock_encoder
from phonoscope.assessor.heads import AlignerHead, ScorerHead
from phonoscope.assessor.spectra import BINS, MELS


class Network(nn.Module):
    mel_filters: Tensor

    def __init__(self, encoder_folder: Path | None = None) -> None:
        super().__init__()
        self.register_buffer("mel_filters", torch.empty(BINS, MELS))
        self.encoder = stock_encoder(encoder_folder)
        self.encoder.add_adapters()
        self.aligner, self.scorer = AlignerHead(), ScorerHead()

    def learnt_bytes(self) -> bytes:
        return save({name: weight.detach().half().cpu() for name, weight in self._learnt().items()})

    @torch.no_grad()
    def load_learnt(self, file: Path) -> None:
        stored = load_file(file)
        for name, weight in self._learnt().items():
            weight.copy_(stored[name])

    def _learnt(self) -> dict[str, Tensor]:
        """Everything but Whisper's own matrices."""
        trained = {name: each for name, each in self.named_parameters() if each.requires_grad}
        return {"mel_filters": self.mel_filters, **trained}
