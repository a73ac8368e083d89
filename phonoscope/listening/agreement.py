"""Agreement between listeners, from a table of counts: a row a clip, a column an answer."""

import numpy as np
from numpy.typing import NDArray


def krippendorff_alpha(counts: NDArray[np.int64]) -> float | None:
    """Nominal alpha (Krippendorff, 2011). None where it is undefined."""
    counts = counts[counts.sum(axis=1) > 1]
    sizes, totals = counts.sum(axis=1), counts.sum(axis=0)
    expected = totals.sum() ** 2 - (totals**2).sum()
    observed = ((sizes**2 - (counts**2).sum(axis=1)) / (sizes - 1)).sum()
    return float(1 - (totals.sum() - 1) * observed / expected) if expected else None


def fleiss_kappa(counts: NDArray[np.int64]) -> float | None:
    """Fleiss (1971). Where clips have unequal numbers of votes, each clip weighs the same."""
    counts = counts[counts.sum(axis=1) > 1]
    if not len(counts):
        return None
    sizes = counts.sum(axis=1)
    observed = ((counts * (counts - 1)).sum(axis=1) / (sizes * (sizes - 1))).mean()
    chance = ((counts / sizes[:, None]).mean(axis=0) ** 2).sum()
    return float((observed - chance) / (1 - chance)) if chance < 1 else None
