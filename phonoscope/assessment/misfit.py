"""Telling from a comparison alone that a student read another text than the teacher."""

from collections.abc import Sequence

import numpy as np

from phonoscope.comparison.comparing import Comparison

_SHARE_ACCEPTED = 0.995


def misfit(comparison: Comparison) -> float:
    """The mean distance on the path, over that between any frames of speech: near 1 if no path is
    better than another."""
    cells = comparison.path[comparison.spoken] if comparison.spoken.any() else comparison.path
    rows, columns = cells.T
    anywhere = comparison.matrix[np.ix_(np.unique(rows), np.unique(columns))].mean()
    return float(comparison.matrix[rows, columns].mean() / max(anywhere, 1e-9))


def misfit_limit(own_texts: Sequence[float], other_texts: Sequence[float]) -> float | None:
    """Between students' misfits with their own teachers and with other texts', erring on the side
    of giving an answer. None if all read one text."""
    if not other_texts:
        return None
    midway = (np.median(own_texts) + np.median(other_texts)) / 2
    return float(max(midway, np.quantile(own_texts, _SHARE_ACCEPTED, method="higher")))
