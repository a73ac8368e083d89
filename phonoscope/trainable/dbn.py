"""Training a deep belief network as in Lee et al., section 3: RBMs, then back-propagation."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from phonoscope.acoustics.hardware import precision
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress, unreported
from phonoscope.trainable import checkpoints
from phonoscope.trainable.network import Network, Windows

BATCH = 256
# The paper gives no rates. Real-valued visible units are unbounded, and need the smaller one.
_GAUSSIAN_RATE, _BERNOULLI_RATE = 0.004, 0.04
_MOMENTUM, _WEIGHT_DECAY, _FIRST_WEIGHTS = 0.9, 2e-4, 0.02
_ADAM_RATE = 2e-3


@dataclass(frozen=True)
class Passes:
    """How long to train: `epochs` over the frames, unless `max_batches` comes first."""

    epochs: int
    seed: int
    max_batches: int | None = None

    def epoch_lengths(self, frames: int) -> list[int]:
        """The number of batches in each epoch."""
        whole = -(-frames // BATCH)
        total = min(self.epochs * whole, self.max_batches or self.epochs * whole)
        return [min(whole, total - done) for done in range(0, total, whole)]

    def epochs_over(self, frames: int) -> float:
        return sum(self.epoch_lengths(frames)) / -(-frames // BATCH)


def pretrain(
    network: Network,
    windows: Windows,
    passes: Passes,
    checkpoint: Path,
    progress: Progress = unreported,
) -> None:
    """Make each hidden layer in turn an RBM on the layer below, going on from `checkpoint`."""
    linears = [part for part in network.hidden.children() if isinstance(part, nn.Linear)]
    lengths = passes.epoch_lengths(len(windows))
    done, visible_bias = 0, torch.empty(0)
    if checkpoint.exists():
        done, visible_bias, weights = checkpoints.load(checkpoint)
        network.load_state_dict(weights)
    for turn in range(done, len(linears) * len(lengths)):
        depth, epoch = divmod(turn, len(lengths))
        random = torch.Generator().manual_seed(passes.seed * 100_003 + turn)
        linear, below = linears[depth], nn.Sequential(*list(network.hidden.children())[: 2 * depth])
        if epoch == 0:
            first = torch.randn(linear.weight.shape, generator=random) * _FIRST_WEIGHTS
            linear.load_state_dict({"weight": first, "bias": torch.zeros(linear.out_features)})
            visible_bias = torch.zeros(linear.in_features)
        visible_bias = visible_bias.to(linear.weight.device)
        rbm = Rbm(linear, visible_bias, is_gaussian=depth == 0)
        for at, frames in enumerate(_batches(windows, lengths[epoch], random)):
            with torch.no_grad(), precision(linear.weight.device):
                rbm.learn(below(network.standardised(windows[frames])), random)
            stage = f"Pre-training layer {depth + 1} of {len(linears)}"
            progress(stage, sum(lengths[:epoch]) + at + 1, sum(lengths))
        if not linear.weight.isfinite().all():
            raise PhonoscopeError(f"pre-training diverged in layer {depth + 1}; use fewer units")
        checkpoints.save((turn + 1, visible_bias, network.state_dict()), checkpoint)


class Rbm:
    """A restricted Boltzmann machine on a layer's own weights (equations 2 and 4, with σ = 1)."""

    def __init__(self, layer: nn.Linear, visible_bias: Tensor, is_gaussian: bool) -> None:
        self._weights, self._hidden_bias = layer.weight.detach(), layer.bias.detach()
        self._visible_bias, self._is_gaussian = visible_bias, is_gaussian
        # Every hidden unit moves the reconstruction, so a wide layer needs smaller steps.
        rate = (_GAUSSIAN_RATE if is_gaussian else _BERNOULLI_RATE) * min(1, 512 / len(layer.bias))
        self._optimiser = torch.optim.SGD(
            [self._weights, self._hidden_bias, visible_bias],
            rate,
            _MOMENTUM,
            weight_decay=_WEIGHT_DECAY,
            fused=True,
        )

    def up(self, visible: Tensor) -> Tensor:
        return nn.functional.linear(visible, self._weights, self._hidden_bias).sigmoid()

    def down(self, hidden: Tensor) -> Tensor:
        mean = torch.addmm(self._visible_bias, hidden, self._weights)
        return mean if self._is_gaussian else mean.sigmoid()

    def learn(self, data: Tensor, random: torch.Generator) -> None:
        """One step of contrastive divergence with one step of Gibbs sampling."""
        hidden = self.up(data)
        draws = torch.rand(hidden.shape, generator=random).to(hidden.device)
        imagined = self.down((draws < hidden).to(hidden.dtype))
        # The model's expectation less the data's, as one product.
        signed = torch.cat([self.up(imagined), -hidden]) / len(data)
        self._weights.grad = (signed.T @ torch.cat([imagined, data.to(imagined.dtype)])).float()
        self._hidden_bias.grad = signed.float().sum(dim=0)
        self._visible_bias.grad = (imagined.float() - data).mean(dim=0)
        self._optimiser.step()


def backpropagate(
    network: Network,
    windows: Windows,
    labels: Tensor,
    passes: Passes,
    progress: Progress = unreported,
) -> None:
    """Fit the softmax and all below it to each frame's label, for a fixed time."""
    lengths = passes.epoch_lengths(len(windows))
    random, total = torch.Generator().manual_seed(passes.seed), sum(lengths)
    optimiser = torch.optim.Adam(network.parameters(), _ADAM_RATE, fused=True)
    batches = (batch for length in lengths for batch in _batches(windows, length, random))
    for done, frames in enumerate(batches):
        optimiser.param_groups[0]["lr"] = _ADAM_RATE * (1 - done / total)
        logits = network(windows[frames])
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits, labels[frames].to(logits.device)).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        progress("Back-propagation", done + 1, total)


def _batches(windows: Windows, count: int, random: torch.Generator) -> Sequence[Tensor]:
    return torch.split(torch.randperm(len(windows), generator=random), BATCH)[:count]
