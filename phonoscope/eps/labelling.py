"""Giving tokens the labels of a phoneme set, through the clusters of the run that it came from."""

from collections.abc import Mapping, Sequence

import numpy as np

from phonoscope.discovery.findings import Finding
from phonoscope.discovery.substitutions import plain_phones
from phonoscope.phones import PhoneSet


def cluster_labels(
    findings: Sequence[Finding],
    members: Mapping[int, str],
    phone_set: PhoneSet,
    min_second_peak: float,
) -> list[str | None]:
    """For each cluster: its member's name, or the phone that it plainly is, or else None.

    Tokens of a cluster with no label keep their canonical phone.
    """
    centroids = np.array([finding.centroid for finding in findings], np.float32)
    spoken = {at: p for at, p in enumerate(phone_set.phones) if p not in phone_set.silences}
    return [
        members.get(number) or spoken.get(column)
        for number, column in enumerate(plain_phones(centroids, min_second_peak).tolist())
    ]
