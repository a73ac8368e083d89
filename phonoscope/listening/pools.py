"""Choosing the tokens of a study: which cluster an anchor comes from, and which of its tokens."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phonoscope.discovery.findings import Finding
from phonoscope.discovery.units import Codes
from phonoscope.errors import PhonoscopeError
from phonoscope.exploring.token_table import Mask, TokenTable
from phonoscope.phones import PhoneSet


@dataclass(frozen=True)
class Anchor:
    tokens: Mask
    note: str | None  # where it is not the phone's Group 1 cluster


def pair_of(finding: Finding, phone_set: PhoneSet) -> tuple[str, str]:
    """The two highest peaks that are speech: nobody can judge likeness to silence."""
    ranked = [
        phone_set.phones[column]
        for column in np.argsort(-np.array(finding.centroid), kind="stable")
    ]
    p1, p2 = [phone for phone in ranked if phone not in phone_set.silences][:2]
    return p1, p2


def anchor_for(
    phone: str,
    candidate: Finding,
    findings: Sequence[Finding],
    table: TokenTable,
    phone_set: PhoneSet,
) -> Anchor | None:
    """The learners' tokens that stand for `phone`; None if the corpus has none."""
    column = phone_set.column(phone)
    holding = [f for f in findings if phone in f.native_shares or f.peaks[0].phone == phone]
    holding.sort(key=lambda finding: -finding.native_shares.get(phone, 0))
    for finding in holding:
        if finding is not holding[0] and finding.peaks[0].phone != phone:
            continue  # Its tokens sound like another phone.
        tokens = table.cluster == finding.id
        is_group_1 = finding.mapped == [phone]
        if not is_group_1 and (finding.mapped or finding.peaks[0].phone != phone):
            # The cluster is not this phone's alone.
            tokens &= table.phone == column
        if finding.id != candidate.id and tokens.any():
            rank = "most" if finding is holding[0] else "the most, among those usable,"
            note = (
                f"/{phone}/ has no Group 1 cluster with tokens, so its clips come from cluster"
                f" {finding.id} ({finding.name}), which holds {rank} of native /{phone}/"
                f" ({finding.native_shares.get(phone, 0):.0%})."
            )
            return Anchor(tokens, None if is_group_1 else note)
    meant = np.flatnonzero(table.phone == column)
    if len(meant) < 2:
        return None
    clearest = meant[np.argsort(-table.peaks[meant].column(column), kind="stable")]
    tokens = np.zeros(len(table), np.bool_)
    tokens[clearest[: len(meant) // 2]] = True
    return Anchor(
        tokens,
        f"/{phone}/ has no Group 1 cluster, nor another of its own, so its clips come from the"
        f" clearer half of the tokens meant as /{phone}/, and those are not among the candidate's.",
    )


def require_anchor(
    phone: str,
    candidate: Finding,
    findings: Sequence[Finding],
    table: TokenTable,
    phone_set: PhoneSet,
) -> Anchor:
    if (anchor := anchor_for(phone, candidate, findings, table, phone_set)) is None:
        raise PhonoscopeError(
            f"the corpus has too few tokens of /{phone}/ to anchor cluster {candidate.id}"
            f" ({candidate.name}) with"
        )
    return anchor


def draw(table: TokenTable, chosen: Mask, size: int, random: np.random.Generator) -> list[int]:
    """The ids of a pool of the chosen tokens."""
    rows = np.flatnonzero(chosen)
    picked = spread_sample(table.speaker[rows], table.word[rows], size, random)
    return [int(table.id[rows[at]]) for at in picked]


def spread_sample(
    speakers: Codes, words: Codes, size: int, random: np.random.Generator
) -> list[int]:
    """Indexes drawn at random, passing over a speaker or word that is used while others are not."""
    waiting = random.choice(len(speakers), min(50 * size, len(speakers)), replace=False).tolist()
    by_speaker: Counter[int] = Counter()
    by_word: Counter[int] = Counter()
    chosen: list[int] = []
    while waiting and len(chosen) < size:
        pick = min(waiting, key=lambda at: by_speaker[int(speakers[at])] + by_word[int(words[at])])
        waiting.remove(pick)
        chosen.append(pick)
        by_speaker[int(speakers[pick])] += 1
        by_word[int(words[pick])] += 1
    return chosen
