"""Choosing the tokens of a study: which cluster an anchor comes from, and which of its tokens."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phonoscope.discovery.findings import Finding
from phonoscope.phones import PhoneSet


@dataclass(frozen=True)
class Anchor:
    cluster: int
    only_own_phone: bool  # the cluster is not this phone's alone, so take only tokens meant as it
    note: str | None


def pair_of(finding: Finding, phone_set: PhoneSet) -> tuple[str, str]:
    """The two highest peaks that are speech: nobody can judge likeness to silence."""
    ranked = [
        phone_set.phones[column]
        for column in np.argsort(-np.array(finding.centroid), kind="stable")
    ]
    p1, p2 = [phone for phone in ranked if phone not in phone_set.silences][:2]
    return p1, p2


def anchors_for(phone: str, findings: Sequence[Finding], candidate: Finding) -> list[Anchor]:
    """The clusters that may stand for `phone`, best first. The candidate's own is never one."""
    holding = [
        f
        for f in findings
        if f.id != candidate.id and (phone in f.native_shares or f.peaks[0].phone == phone)
    ]
    holding.sort(key=lambda finding: -finding.native_shares.get(phone, 0))
    anchors: list[Anchor] = []
    for finding in holding:
        share = finding.native_shares.get(phone, 0)
        rank = (
            "most"
            if not anchors and share >= candidate.native_shares.get(phone, 0)
            else "the most, among those usable,"
        )
        note = (
            f"/{phone}/ has no Group 1 cluster with tokens, so its clips come from cluster"
            f" {finding.id} ({finding.name}),"
            f" which holds {rank} of native /{phone}/ ({share:.0%})."
        )
        is_group_1 = finding.mapped == [phone]
        is_shared = not is_group_1 and (bool(finding.mapped) or finding.peaks[0].phone != phone)
        anchors.append(Anchor(finding.id, is_shared, None if is_group_1 else note))
    return anchors


def spread_sample(
    speakers: Sequence[int], words: Sequence[str], size: int, random: np.random.Generator
) -> list[int]:
    """Indexes drawn at random, passing over a speaker or word that is used while others are not."""
    waiting = random.permutation(len(speakers))[: 50 * size].tolist()
    by_speaker: Counter[int] = Counter()
    by_word: Counter[str] = Counter()
    chosen: list[int] = []
    while waiting and len(chosen) < size:
        pick = min(waiting, key=lambda at: by_speaker[speakers[at]] + by_word[words[at]])
        waiting.remove(pick)
        chosen.append(pick)
        by_speaker[speakers[pick]] += 1
        by_word[words[pick]] += 1
    return chosen
