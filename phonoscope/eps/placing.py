"""Putting new tokens in the clusters of a finished run."""

from collections.abc import Sequence

import numpy as np

from phonoscope.discovery.findings import Finding
from phonoscope.discovery.kmeans import assign
from phonoscope.discovery.membership import representatives
from phonoscope.discovery.units import Codes, LearnerUnits


def place_tokens(units: LearnerUnits, findings: Sequence[Finding]) -> Codes:
    """Each token's cluster, by the rule that placed the run's own tokens."""
    centroids = np.array([finding.centroid for finding in findings], np.float32)
    labels = assign(units.rows, centroids)
    return labels[representatives(units, labels, units.rows.manhattan(centroids, labels))]
