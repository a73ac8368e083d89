"""The guard against copying.

Labels from forced alignment equal the canonical phones. A model that is always told the truth
learns to repeat it: it looks perfect and hears nothing.
"""

import torch


def corrupt(
    context: torch.Tensor, share: float, phones: int, random: torch.Generator | None = None
) -> torch.Tensor:
    """Replace `share` of the canonical phones in `context` by random ones."""
    is_replaced = torch.rand(context.shape, generator=random) < share
    return torch.where(is_replaced, torch.randint(phones, context.shape, generator=random), context)
