"""Plain substitutions: one native phone said, clearly, for another."""

import numpy as np
from numpy.typing import NDArray

from phonoscope.discovery.findings import Substitution
from phonoscope.discovery.occupancy import Placed, compare
from phonoscope.discovery.parameters import Parameters
from phonoscope.discovery.units import Codes, LearnerUnits, Units
from phonoscope.phones import PhoneSet


def plain_phones(centroids: NDArray[np.float32], min_second_peak: float) -> NDArray[np.int64]:
    """For each centroid, the column of the one phone that it plainly is; -1 if there is none."""
    second, first = np.sort(centroids, axis=1)[:, -2:].T
    return np.where((first >= 0.5) & (second < min_second_peak), centroids.argmax(axis=1), -1)


def find_substitutions(
    tokens: LearnerUnits,
    labels: Codes,
    natives: Units,
    native_labels: Codes,
    centroids: NDArray[np.float32],
    phone_set: PhoneSet,
    limits: Parameters,
) -> list[Substitution]:
    """Those that learners make more than natives, by the candidates' test. Commonest first."""
    width = len(phone_set.phones)
    plainly = plain_phones(centroids, limits.min_second_peak)

    def swaps(units: Units, clusters: Codes) -> Codes:
        """A code for each unit's (canonical, heard) pair; the last code if there is no swap."""
        heard = plainly[clusters]
        swapped = (heard >= 0) & (units.phone >= 0) & (heard != units.phone)
        return np.where(swapped, units.phone * width + heard, width**2).astype(np.int32)

    codes, native_codes = swaps(tokens, labels), swaps(natives, native_labels)
    counts = np.bincount(codes, minlength=width**2 + 1)[:-1]
    tested = np.flatnonzero(counts >= limits.min_tokens)
    occupancy = compare(
        Placed(tokens.speaker, tokens.phone, codes),
        Placed(natives.speaker, natives.phone, native_codes),
        width**2 + 1,
        limits.alpha / max(len(tested), 1),
    )
    found = []
    for code in tested[np.argsort(-counts[tested], kind="stable")]:
        canonical, heard = divmod(int(code), width)
        speakers = len(np.unique(tokens.speaker[codes == code]))
        is_more_common = occupancy.low[code] > 1 and occupancy.ratio[code] >= limits.min_ratio
        if (
            is_more_common
            and speakers >= limits.min_speakers
            and phone_set.phones[heard] not in phone_set.silences
        ):
            found.append(
                Substitution(
                    phone_set.phones[canonical],
                    phone_set.phones[heard],
                    int(counts[code]),
                    speakers,
                    learner_rate=float((codes == code)[tokens.phone == canonical].mean()),
                    native_rate=float((native_codes == code)[natives.phone == canonical].mean()),
                )
            )
    return found
