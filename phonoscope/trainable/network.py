"""The paper's three networks, and how one of them hears an utterance."""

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
from phonoscope.acoustics.hardware import precision
from phonoscope.acoustics.probe import Told
from phonoscope.alignment import Alignment
from phonoscope.phones import PhoneSet
from phonoscope.trainable.mfcc import COEFFICIENTS
from phonoscope.trainable.recipe import MFCC_STEP, Recipe

CONTEXT_FRAMES = 5


class Network(nn.Module):
    scale: torch.Tensor

    def __init__(self, recipe: Recipe, phone_set: PhoneSet) -> None:
        super().__init__()
        self.kind, self.phone_set = recipe.kind, phone_set
        layers, units = recipe.size
        inputs = (2 * CONTEXT_FRAMES + 1) * COEFFICIENTS
        if recipe.kind == "apm":
            inputs += (2 * CONTEXT_PHONES + 1) * len(phone_set.phones)
        self.register_buffer("scale", torch.ones(COEFFICIENTS))
        self.hidden: nn.Module
        if recipe.kind == "lstm":
            self.hidden = nn.LSTM(inputs, units, layers, batch_first=True)
        else:
            linears = [nn.Linear(units if depth else inputs, units) for depth in range(layers)]
            for linear in linears:
                nn.init.xavier_uniform_(linear.weight)
            self.hidden = nn.Sequential(
                *(part for linear in linears for part in (linear, nn.Tanh()))
            )
        self.output = nn.Linear(units, len(phone_set.phones) * STATES_PER_PHONE)

    def forward(self, windows: torch.Tensor, context: torch.Tensor) -> torch.Tensor:
        """MFCCs (batch, time, 11, 13), phones (batch, time, 7) -> logits (batch, time, states)."""
        inputs = (windows / self.scale).flatten(2)
        if self.kind == "apm":
            one_hot = torch.eye(len(self.phone_set.phones), device=context.device)[context]
            inputs = torch.cat([inputs, one_hot.flatten(2)], dim=2)
        if self.kind == "lstm":
            return torch.as_tensor(self.output(self.hidden(inputs)[0]))
        with precision(inputs.device):
            return torch.as_tensor(self.output(self.hidden(inputs))).float()

    @torch.inference_mode()
    def states(self, features: NDArray[np.float32], alignment: Alignment) -> NDArray[np.float32]:
        """The state-based posteriorgram (frames, 3 x phones) of an utterance's MFCCs."""
        windows = with_margins(features).unfold(0, 2 * CONTEXT_FRAMES + 1, 1).transpose(1, 2)
        context = torch.from_numpy(
            canonical_context(alignment, len(features), MFCC_STEP, self.phone_set)
        )
        logits = self(windows[None].to(self.scale.device), context[None].to(self.scale.device))
        return np.asarray(logits[0].softmax(dim=1).cpu())

    def hear(self, features: NDArray[np.float32]) -> Told:
        """From an alignment to the phone-based posteriorgram."""
        if self.kind == "apm":
            return lambda alignment: sum_states(self.states(features, alignment))
        computed: list[NDArray[np.float32]] = []

        def whatever_it_is_told(alignment: Alignment) -> NDArray[np.float32]:
            if not computed:
                computed.append(sum_states(self.states(features, alignment)))
            return computed[0]

        return whatever_it_is_told


def with_margins(features: NDArray[np.float32]) -> torch.Tensor:
    return torch.from_numpy(
        np.pad(features, ((CONTEXT_FRAMES, CONTEXT_FRAMES), (0, 0)), mode="edge")
    )
