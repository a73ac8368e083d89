"""A cluster beside its two anchors: along the axis between them, in length, and in formants."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from app.corpora.service import samples_of, tokens_by_id
from app.errors import NotFound
from app.runs.tables import Run
from phonoscope import audio, ipa
from phonoscope.discovery.findings import Finding
from phonoscope.discovery.nbest import NBest
from phonoscope.exploring.token_table import Mask
from phonoscope.listening import clips, pools

_BINS = 20
_POINTS = 120
_FEWEST_FOR_AN_ELLIPSE = 5
_MARGIN_SECONDS, _GAP_SECONDS = 0.08, 0.3


@dataclass(frozen=True)
class Strip:
    role: str
    title: str
    counts: list[int]
    median: float | None  # as a share of the axis


@dataclass(frozen=True)
class Cloud:
    role: str
    title: str
    points: list[list[float]]  # F1 and F2
    centre: list[float]
    ellipse: list[list[float]]  # one standard deviation


class ClusterProfile:
    def __init__(self, run: Run, finding: Finding) -> None:
        self._run, self._finding, self._table = run, finding, run.tokens
        self.p1, self.p2 = pools.pair_of(finding, run.phone_set)

    @cached_property
    def anchors(self) -> dict[str, pools.Anchor]:
        run, finding = self._run, self._finding
        return {
            role: anchor
            for role, phone in (("p1", self.p1), ("p2", self.p2))
            if (
                anchor := pools.anchor_for(phone, finding, run.findings, self._table, run.phone_set)
            )
        }

    @cached_property
    def roles(self) -> dict[str, Mask]:
        """The learners' tokens of P1, the cluster and P2, as a study would draw them."""
        roles = {role: anchor.tokens for role, anchor in self.anchors.items()}
        roles["candidate"] = self._table.cluster == self._finding.id
        return {role: roles[role] for role in ("p1", "candidate", "p2") if role in roles}

    def _title(self, role: str, who: str = "learners'") -> str:
        phone = {"p1": self.p1, "p2": self.p2}.get(role)
        return f"{who} /{self._run.phone_set.symbol(phone)}/" if phone else self._finding.name

    def axis(self) -> list[Strip]:
        """Each token's P2 posterior as a share of its P1 and P2 together."""
        table = self._table
        a, b = map(self._run.phone_set.column, (self.p1, self.p2))

        def strip(role: str, peaks: NBest) -> Strip:
            p1, p2 = peaks.column(a), peaks.column(b)
            heard = p1 + p2 > 0
            return _strip(role, self._title(role, "natives'"), p2[heard] / (p1 + p2)[heard])

        return [
            strip("p1", table.native_peaks[table.native_phone == a]),
            strip("candidate", table.peaks[np.flatnonzero(self.roles["candidate"])]),
            strip("p2", table.native_peaks[table.native_phone == b]),
        ]

    def durations(self) -> tuple[list[Strip], int]:
        """With the axis's end in ms, which makes a bin a whole number of 10 ms steps."""
        lengths = {role: self._table.duration[chosen] * 1000 for role, chosen in self.roles.items()}
        longest = max((np.quantile(ms, 0.95) for ms in lengths.values() if len(ms)), default=1)
        end = int(np.ceil(longest / (10 * _BINS)) * 10 * _BINS)
        return [_strip(r, self._title(r), (ms + 0.01) / end) for r, ms in lengths.items()], end

    @cached_property
    def formants(self) -> list[Cloud]:
        """Empty unless both phones are vowels."""
        if not all(ipa.is_vowel(self._run.phone_set.symbol(p)) for p in (self.p1, self.p2)):
            return []
        clouds, turn = [], np.linspace(0, 2 * np.pi, 33)
        for role, chosen in self.roles.items():
            points = self._table.formants[np.flatnonzero(chosen)]
            points = points[np.isfinite(points[:, 0])].astype(np.float64)
            if len(points) >= _FEWEST_FOR_AN_ELLIPSE:
                centre, (variances, axes) = points.mean(axis=0), np.linalg.eigh(np.cov(points.T))
                circle = np.column_stack([np.cos(turn), np.sin(turn)])
                ellipse = centre + circle * np.sqrt(variances.clip(0)) @ axes.T
                drawn = points[:: -(-len(points) // _POINTS)]
                clouds.append(
                    Cloud(
                        role, self._title(role), drawn.tolist(), centre.tolist(), ellipse.tolist()
                    )
                )
        return clouds

    def in_a_row(self, db: Session, number: int) -> bytes:
        """P1, the cluster and P2, from one speaker where that speaker has all three."""
        table = self._table
        if len(self.roles) < 3 or not self.roles["candidate"].any():
            raise NotFound("the corpus lacks a token of this cluster, or of one of its anchors")
        members = table.typical_first(self.roles["candidate"])
        middle = members[number % len(members)]
        rows = []
        for role, chosen in self.roles.items():
            own = chosen & (table.speaker == table.speaker[middle])
            options = table.typical_first(own if own.any() else chosen)
            rows.append(middle if role == "candidate" else options[number % len(options)])
        parts = []
        for token in tokens_by_id(db, table.id[rows].tolist()):
            samples, rate = samples_of(token.utterance)
            span = token.start - _MARGIN_SECONDS, token.end + _MARGIN_SECONDS
            gain = clips.gain_for(samples, rate)
            parts.append(clips.faded(samples, rate, *span, gain, _GAP_SECONDS))
        return audio.wav_bytes(np.concatenate(parts), clips.RATE)


def _strip(role: str, title: str, shares: NDArray[np.floating]) -> Strip:
    counts, _ = np.histogram(shares.clip(0, 1), _BINS, (0, 1))
    return Strip(role, title, counts.tolist(), float(np.median(shares)) if len(shares) else None)
