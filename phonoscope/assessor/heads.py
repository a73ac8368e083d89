"""The small networks that read the encoder: where phones lie, and how good they are."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from phonoscope.acoustics.frames import STATES_PER_PHONE, STEPS_PER_FRAME
from phonoscope.assessor.encoder import LAYERS_READ, WIDTH, in_threes
from phonoscope.assessor.stretches import PLACES_IN_WORD, Stretches, grouped_means
from phonoscope.phones import ARPABET

PHONES = len(ARPABET.phones)
SCORER_WIDTH, SCORER_LAYERS, SCORER_DROPOUT = 192, 2, 0.15


class _Blend(nn.Module):
    """A learnt mean of the encoder's last layers."""

    def __init__(self) -> None:
        super().__init__()
        self.preference = nn.Parameter(torch.zeros(LAYERS_READ))

    def forward(self, layers: Tensor) -> Tensor:
        return torch.einsum("l,l...->...", (5 * self.preference).softmax(0), layers)


class AlignerHead(nn.Module):
    """Phone states from the sound alone: logits (batch, 2 * frames, states)."""

    def __init__(self) -> None:
        super().__init__()
        outputs = STEPS_PER_FRAME * PHONES * STATES_PER_PHONE
        self.layers = nn.Sequential(
            _Blend(), nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Dropout(0.1), nn.Linear(WIDTH, outputs)
        )

    def forward(self, layers: Tensor) -> Tensor:
        logits: Tensor = self.layers(layers)
        return logits.view(len(logits), -1, PHONES * STATES_PER_PHONE)


class Marks(NamedTuple):
    phones: Tensor  # (batch, stretches), from 0 to 2
    wrong_words: Tensor  # (batch, words): logits of the share of experts who would hear a fault
    word_accuracy: Tensor  # (batch, words), from 0 to 1; learning it helps the other two
    evidence: Tensor  # (batch, stretches, SCORER_WIDTH)


class ScorerHead(nn.Module):
    """The experts' marks, from each phone's sound, name and length, and from its neighbours'."""

    def __init__(self) -> None:
        super().__init__()
        width = SCORER_WIDTH
        self.frame = nn.Sequential(
            _Blend(), nn.Dropout(SCORER_DROPOUT), nn.Linear(WIDTH, width), nn.GELU()
        )
        self.phone, self.gate, self.query = (nn.Embedding(PHONES, width) for _ in range(3))
        self.place = nn.Embedding(PLACES_IN_WORD, width)
        for embedding, spread in ((self.phone, 0.3), (self.place, 0.1), (self.query, 0.01)):
            nn.init.normal_(embedding.weight, std=spread)
        self.stretch, self.neighbours = nn.Linear(3 * width + 4, width), nn.Linear(3 * width, width)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, 4, 2 * width, SCORER_DROPOUT, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(SCORER_LAYERS)
        )
        self.norm, self.score = nn.LayerNorm(width), nn.Linear(width, 1)
        nn.init.constant_(self.score.bias, 2.5)  # Most phones are right.
        self.word = nn.Sequential(nn.Linear(width + 2, 64), nn.GELU(), nn.Linear(64, 2))

    def forward(self, layers: Tensor, stretches: Stretches, words: int, states: Tensor) -> Marks:
        """`states`: the aligner's logits."""
        phone, seconds = stretches.phone, stretches.seconds.clamp(min=0)[..., None]
        frames, present = self.frame(layers), stretches.seconds >= 0
        # Each phone learns which of its frames tell most, such as a stop's burst.
        attention = (frames * stretches.spread(self.query(phone))).sum(2, keepdim=True).sigmoid()
        telling = stretches.means(frames, attention)
        heard = [stretches.means(frames), telling, telling * self.gate(phone)]
        length = [(seconds + 0.02).log() + 2.3, 3 * seconds.clamp(max=1)]
        steps = states.detach().float().softmax(dim=2)
        phones = (
            steps.view(len(steps), -1, STEPS_PER_FRAME, PHONES, STATES_PER_PHONE).sum(4).mean(2)
        )
        goodness = (stretches.means(phones).gather(2, phone[..., None]) + 1e-3).log() / 3
        hidden = self.stretch(torch.cat([*heard, *length, goodness, goodness.exp()], dim=2))
        hidden = hidden + self.phone(phone) + self.place(stretches.place_in_word)
        hidden = hidden + gelu(self.neighbours(in_threes(hidden * present[..., None])))
        for layer in self.layers:
            hidden = layer(hidden, src_key_padding_mask=~present)
        hidden = self.norm(hidden)
        scores = 2 * self.score(hidden).float().sigmoid()

        # Pauses go to a spare word at the end.
        lowest = scores.new_full((len(scores), words + 1, 1), 2).scatter_reduce(
            1, stretches.word[..., None] % (words + 1), scores, "amin"
        )
        means = grouped_means(torch.cat([hidden, scores - 1.5], dim=2), stretches.word, words)
        wrong, accuracy = (
            self.word(torch.cat([means, lowest[:, :-1] - 1.5], dim=2)).float().unbind(2)
        )
        return Marks(scores[..., 0], wrong, accuracy.sigmoid(), hidden)
