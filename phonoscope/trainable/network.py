"""The papers' four networks, and how one of them hears an utterance."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from phonoscope.acoustics.frames import (
    CONTEXT_PHONES,
    STATES_PER_PHONE,
    canonical_context,
    sum_states,
)
from phonoscope.acoustics.hardware import best_device, precision
from phonoscope.acoustics.probe import Told
from phonoscope.alignment import Alignment
from phonoscope.phones import PhoneSet
from phonoscope.trainable.mfcc import COEFFICIENTS, WITH_DELTAS, with_deltas
from phonoscope.trainable.recipe import MFCC_STEP, Recipe

CONTEXT_FRAMES = 5


class Network(nn.Module):
    centre: torch.Tensor
    scale: torch.Tensor

    def __init__(self, recipe: Recipe, phone_set: PhoneSet, states: int = STATES_PER_PHONE) -> None:
        super().__init__()
        self.kind, self.phone_set = recipe.kind, phone_set
        layers, units = recipe.size
        is_dbn = recipe.kind == "dbn"
        coefficients = WITH_DELTAS if is_dbn else COEFFICIENTS
        inputs = (2 * CONTEXT_FRAMES + 1) * coefficients
        if recipe.kind == "apm":
            inputs += (2 * CONTEXT_PHONES + 1) * len(phone_set.phones)
        self.register_buffer("centre", torch.zeros(coefficients), persistent=is_dbn)
        self.register_buffer("scale", torch.ones(coefficients))
        self.hidden: nn.Module
        if recipe.kind == "lstm":
            self.hidden = nn.LSTM(inputs, units, layers, batch_first=True)
        else:
            linears = [nn.Linear(units if depth else inputs, units) for depth in range(layers)]
            for linear in linears:
                nn.init.xavier_uniform_(linear.weight)
            unit = nn.Sigmoid if is_dbn else nn.Tanh
            self.hidden = nn.Sequential(*(part for linear in linears for part in (linear, unit())))
        self.output = nn.Linear(units, len(phone_set.phones) * states)

    @classmethod
    def seeded(cls, recipe: Recipe, phone_set: PhoneSet, states: int = STATES_PER_PHONE) -> Network:
        """A new network to train, on the best device."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.seed)
            return cls(recipe, phone_set, states).to(best_device())

    def windows_of(self, utterances: Sequence[NDArray[np.float32]]) -> Windows:
        return Windows([with_deltas(each) if self.kind == "dbn" else each for each in utterances])

    def standardise_by(self, windows: Windows) -> None:
        self.scale.copy_(windows.features.std(dim=0).clamp(min=1e-3))
        if self.kind == "dbn":
            self.centre.copy_(windows.features.mean(dim=0))

    def standardised(self, windows: torch.Tensor) -> torch.Tensor:
        return ((windows.to(self.scale.device) - self.centre) / self.scale).flatten(-2)

    def forward(self, windows: torch.Tensor, context: torch.Tensor | None = None) -> torch.Tensor:
        """Windows (batch, time, 11, any), phones (batch, time, 7) -> (batch, time, states)."""
        inputs = self.standardised(windows)
        if self.kind == "apm":
            assert context is not None
            context = context.to(inputs.device)
            one_hot = torch.eye(len(self.phone_set.phones), device=context.device)[context]
            inputs = torch.cat([inputs, one_hot.flatten(2)], dim=2)
        if self.kind == "lstm":
            return torch.as_tensor(self.output(self.hidden(inputs)[0]))
        with precision(inputs.device):
            return torch.as_tensor(self.output(self.hidden(inputs))).float()

    @torch.inference_mode()
    def states(
        self, features: NDArray[np.float32], alignment: Alignment = ()
    ) -> NDArray[np.float32]:
        """The state-based posteriorgram (frames, 3 x phones) of an utterance's MFCCs."""
        windows, context = self.windows_of([features])[torch.arange(len(features))], None
        if self.kind == "apm":
            told = canonical_context(alignment, len(features), MFCC_STEP, self.phone_set)
            context = torch.from_numpy(told)[None]
        logits = self(windows[None], context)
        return np.asarray(logits[0].softmax(dim=1).cpu())

    def hear(self, features: NDArray[np.float32]) -> Told:
        """From an alignment to the phone-based posteriorgram."""
        if self.kind == "apm":
            return lambda alignment: sum_states(self.states(features, alignment))
        heard = sum_states(self.states(features))
        return lambda _told: heard


class Windows:
    """The frames of some utterances, end to end, each with its neighbours on either side."""

    def __init__(self, utterances: Sequence[NDArray[np.float32]]) -> None:
        edges = (CONTEXT_FRAMES, CONTEXT_FRAMES), (0, 0)
        padded = [np.pad(each, edges, mode="edge") for each in utterances]
        self.features = torch.from_numpy(np.concatenate(padded))
        lengths = [len(each) for each in utterances]
        margins = np.repeat(np.arange(len(lengths)) * 2 * CONTEXT_FRAMES, lengths)
        self._starts = torch.from_numpy(np.arange(sum(lengths)) + margins)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, frames: torch.Tensor) -> torch.Tensor:
        """Frame numbers (...) -> (..., 11, coefficients)."""
        around = self._starts[frames][..., None] + torch.arange(2 * CONTEXT_FRAMES + 1)
        return nn.functional.embedding(around, self.features)
