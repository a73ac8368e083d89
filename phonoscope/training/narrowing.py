"""Dropping channels from wav2vec 2.0's first convolutions, where they repeat each other.

Layer by layer, the next convolution is refitted by least squares to give from the channels that
are left what it gave from them all.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import torch
from torch import Tensor
from torch.nn.functional import gelu, pad

from phonoscope.acoustics.front_end import Convolution, FrontEnd
from phonoscope.progress import Progress

# Of 512 each. Chosen on the tuning learners; later layers cost little, and repeat little.
WIDTHS = (112, 192, 320, 384)
_BATCHES, _ROWS_A_STRETCH = 60, 256
_RIDGE = 1e-5


@torch.no_grad()
def narrow(
    wide: FrontEnd, batches: Iterator[Tensor], progress: Progress, widths: Sequence[int] = WIDTHS
) -> dict[str, Tensor]:
    """For `FrontEnd.narrowed`, from batches of waves."""
    channels = torch.arange(len(wide.kernel))
    fitted: list[Convolution] = []
    for depth, width in enumerate(widths):
        gram = cross = active = torch.zeros(())
        weights = wide.later[depth + 1].weight.square().sum(dim=(0, 1))
        for done, waves in enumerate(islice(batches, _BATCHES), start=1):
            inputs, targets = _rows(wide, channels, fitted, waves)
            # The encoder normalises each frame, so quiet ones matter as much as loud ones.
            outputs = gelu(targets)
            energy = (outputs - outputs.median(dim=0).values).square() @ weights
            scale = (energy + energy.quantile(0.1)).rsqrt()[:, None]
            inputs *= scale
            gram = gram + (inputs.T @ inputs).double()
            cross = cross + (inputs.T @ (targets * scale)).double()
            active = active + (2 * targets).sigmoid().square().mean(dim=0)
            progress(f"Narrowing convolution {depth + 1}", done, _BATCHES)
        taps = wide.later[depth].weight.shape[1]
        kept, layer = _eliminate(gram, cross, (weights * active).double(), taps, width)
        if fitted:
            fitted[-1] = Convolution(*(part[kept] for part in fitted[-1]))
        else:
            channels = kept
        fitted.append(layer)
    return {"channels": channels.contiguous()} | {
        f"{at}.{name}": part.half().contiguous()
        for at, layer in enumerate(fitted)
        for name, part in layer._asdict().items()
    }


def _rows(
    wide: FrontEnd, channels: Tensor, fitted: Sequence[Convolution], waves: Tensor
) -> tuple[Tensor, Tensor]:
    """What the next layer is given by the narrow ones, with a column of ones; and should give."""
    theirs = next(wide.first_layer(waves))
    ours, following = theirs[..., channels], wide.later[len(fitted)]
    for narrower, layer in zip(fitted, wide.later, strict=False):
        ours, theirs = gelu(narrower(ours)), gelu(layer(theirs))
    every = max(1, ours.shape[1] // 2 // _ROWS_A_STRETCH)
    inputs, wanted = (following.windows(h)[:, ::every].flatten(0, 1) for h in (ours, theirs))
    return pad(inputs, (0, 1), value=1), wanted @ following.weight.flatten(1).T


def _eliminate(
    gram: Tensor, cross: Tensor, importance: Tensor, taps: int, width: int
) -> tuple[Tensor, Convolution]:
    """Drop the channel whose loss the others best make up for, until `width` are left."""
    inverse = (gram + torch.diag(_RIDGE * (gram.diag() + _RIDGE * gram.diag().mean()))).inverse()
    solution = inverse @ cross
    columns = torch.arange(len(gram) - 1).view(taps, -1).T  # each channel's
    while len(columns) > width:
        moves = torch.linalg.solve(
            inverse[columns[:, :, None], columns[:, None]], solution[columns]
        )
        least = ((solution[columns] * moves).sum(dim=1) @ importance).argmin()
        own = columns[least]
        # The fit without it follows from the fit with it (Hassibi and Stork, 1993).
        solution -= inverse[:, own] @ moves[least]
        inverse -= inverse[:, own] @ torch.linalg.solve(inverse[own][:, own], inverse[own])
        columns = columns[torch.arange(len(columns)) != least]
    return columns[:, 0], Convolution(
        solution[columns].permute(2, 1, 0).float(), solution[-1].float()
    )
