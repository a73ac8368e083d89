"""A run's tokens as columns, so that a question about a million of them takes milliseconds."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from phonoscope.acoustics.formants import normalised
from phonoscope.discovery.nbest import NBest
from phonoscope.discovery.occupancy import Table, crosstab
from phonoscope.discovery.units import Codes, LearnerUnits, Units
from phonoscope.exploring import token_map

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]

_PEAKS_KEPT = 3
_NATIVES_A_PHONE = 500
# The map draws a sample, with enough of every cluster to see it.
_DRAWN, _DRAWN_A_CLUSTER = 15_000, 40
_BY_TOKEN = (
    "id", "speaker", "word", "phone", "before", "after", "cluster", "duration", "formants",
    "peak_phones", "peak_heights", "point",
)  # fmt: skip


@dataclass(frozen=True)
class TokenTable:
    """One row a token, in the order of their ids. The codes are those of `LearnerUnits`."""

    id: Rows
    speaker: Codes
    word: Codes
    phone: Codes
    before: Codes
    after: Codes
    cluster: Codes
    duration: Floats
    formants: Floats  # (tokens, 2), normalised by speaker
    peak_phones: NDArray[np.uint16]  # (tokens, 3), highest first
    peak_heights: Floats
    point: token_map.Points
    by_distance: Rows  # all rows, from the nearest to its centroid to the farthest
    drawn: Rows
    speakers: NDArray[np.str_]
    words: NDArray[np.str_]
    phone_points: token_map.Points
    # A sample of the native reference.
    native_phone: Codes
    native_peak_phones: NDArray[np.uint16]
    native_peak_heights: Floats
    native_point: token_map.Points
    clusters_held: int = 0  # before any tokens were taken out

    def __len__(self) -> int:
        return len(self.id)

    @property
    def peaks(self) -> NBest:
        return NBest(self.peak_phones, self.peak_heights, len(self.phone_points))

    @property
    def native_peaks(self) -> NBest:
        return NBest(self.native_peak_phones, self.native_peak_heights, len(self.phone_points))

    @cached_property
    def by_speaker(self) -> Table:
        """Token counts, (speakers, clusters up to the last that ever held any)."""
        shape = len(self.speakers), max(int(self.cluster.max()) + 1, int(self.clusters_held))
        return crosstab(self.speaker, self.cluster, shape)

    def rows_of(self, token_ids: Any) -> Rows:
        """The rows of those among the ids that are here."""
        rows = np.searchsorted(self.id, token_ids).clip(max=len(self) - 1)
        return np.asarray(rows[self.id[rows] == token_ids])

    def typical_first(self, chosen: Mask) -> Rows:
        return self.by_distance[chosen[self.by_distance]]

    def most_like(self, row: int, chosen: Mask, count: int) -> Rows:
        """The `count` chosen rows nearest to `row`, by Manhattan distance between the peaks."""
        (wanted,) = self.peaks[[row]].dense()
        # What two rows do not share is their distance.
        unshared = self.peak_heights - 2 * np.minimum(self.peak_heights, wanted[self.peak_phones])
        rows = np.flatnonzero(chosen)
        distances = (unshared @ np.ones(unshared.shape[1], np.float32))[rows]
        # All that tie with the last are sorted too, so that pages never overlap.
        reach = np.partition(distances, count)[count] if count < len(rows) else np.inf
        near = np.flatnonzero(distances <= reach)
        return np.asarray(rows[near[np.argsort(distances[near], kind="stable")[:count]]])

    def without(self, token_ids: Any) -> TokenTable:
        """Speakers and words that are left with no token go too."""
        stays = ~np.isin(self.id, token_ids)
        new_row = np.cumsum(stays) - 1
        changes = {name: getattr(self, name)[stays] for name in _BY_TOKEN}
        for name in ("by_distance", "drawn"):
            rows = getattr(self, name)
            changes[name] = new_row[rows[stays[rows]]]
        for codes, names in (("speaker", "speakers"), ("word", "words")):
            used, recoded = np.unique(changes[codes], return_inverse=True)
            changes[codes] = recoded.astype(changes[codes].dtype)
            changes[names] = getattr(self, names)[used]
        return replace(self, **changes, clusters_held=self.by_speaker.shape[1])

    def save(self, file: IO[bytes]) -> None:
        np.savez(file, **{field.name: getattr(self, field.name) for field in fields(self)})


def load(path: Path) -> TokenTable:
    with np.load(path) as stored:
        return TokenTable(**stored)


def tabulate(
    tokens: LearnerUnits,
    natives: Units,
    ids: Rows,
    clusters: Codes,
    distances: Floats,
    durations: Floats,
    hertz: Floats,
) -> TokenTable:
    random = np.random.default_rng(0)
    sampled = _few_of_each(natives.phone, _NATIVES_A_PHONE, random)
    peaks, native_peaks = tokens.rows.top(_PEAKS_KEPT), natives.rows[sampled].top(_PEAKS_KEPT)
    phone_points = token_map.lay_out(peaks)
    drawn = np.union1d(
        random.permutation(len(ids))[:_DRAWN], _few_of_each(clusters, _DRAWN_A_CLUSTER, random)
    )
    return TokenTable(
        id=ids,
        speaker=tokens.speaker,
        word=tokens.word,
        phone=tokens.phone,
        before=tokens.before,
        after=tokens.after,
        cluster=clusters,
        duration=durations,
        formants=normalised(hertz, tokens.speaker),
        peak_phones=peaks.columns,
        peak_heights=peaks.values,
        point=token_map.project(peaks, phone_points, random),
        by_distance=np.argsort(distances, kind="stable"),
        drawn=drawn,
        speakers=np.array(tokens.speakers),
        words=np.array(tokens.words),
        phone_points=phone_points,
        native_phone=natives.phone[sampled],
        native_peak_phones=native_peaks.columns,
        native_peak_heights=native_peaks.values,
        native_point=token_map.project(native_peaks, phone_points, random),
    )


def _few_of_each(codes: Codes, count: int, random: np.random.Generator) -> Rows:
    order = np.lexsort((random.random(len(codes)), codes))
    place_in_group = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return np.asarray(order[place_in_group < count])
