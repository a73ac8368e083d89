"""A whole run: cluster the learners, group the clusters by native speech, weigh the evidence."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from phonoscope.discovery import grouping, membership, occupancy, stability
from phonoscope.discovery.findings import Evidence, Finding, Peak, Substitution
from phonoscope.discovery.judging import judge
from phonoscope.discovery.kmeans import best_of_starts
from phonoscope.discovery.parameters import Parameters
from phonoscope.discovery.substitutions import find_substitutions
from phonoscope.discovery.units import Codes, LearnerUnits, Units
from phonoscope.phones import PhoneSet
from phonoscope.progress import Progress, unreported


@dataclass(frozen=True)
class Discovery:
    dbi: float
    findings: list[Finding]  # in the order of their ids
    substitutions: list[Substitution]
    tokens: LearnerUnits  # one unit for each of the corpus's tokens
    token_clusters: Codes
    token_distances: NDArray[np.float32]  # Manhattan, to its cluster's centroid


def discover(
    learners: LearnerUnits,
    natives: Units,
    phone_set: PhoneSet,
    parameters: Parameters,
    metadata: membership.Metadata | None = None,
    progress: Progress = unreported,
) -> Discovery:
    k, phones = parameters.k, phone_set.phones
    clustering, starts = best_of_starts(
        learners.rows, k, parameters.restarts, parameters.seed, parameters.consensus, progress
    )
    centroids, labels = clustering.centroids, clustering.labels
    resamples = stability.resampled_centroids(learners, parameters, progress)

    progress("Grouping", 0, 1)
    native_labels = grouping.nearest_centroids(natives.rows, centroids)
    native_shares = grouping.native_shares(natives.phone, native_labels, (len(phones), k))
    mapped = [
        [phones[column] for column in columns]
        for columns in grouping.mapped_phones(native_shares, parameters.threshold)
    ]
    corrected_alpha = parameters.alpha / max(sum(not held for held in mapped), 1)
    filled = occupancy.compare(
        occupancy.Placed(learners.speaker, learners.phone, labels),
        occupancy.Placed(natives.speaker, natives.phone, native_labels),
        k,
        corrected_alpha,
    )

    distances = learners.rows.manhattan(centroids, labels)
    chosen = membership.representatives(learners, labels, distances)
    tokens, token_clusters = learners.take(chosen), labels[chosen]
    by_speaker = occupancy.crosstab(tokens.speaker, token_clusters, (len(tokens.speakers), k))
    groups = membership.speaker_groups(tokens.speakers, metadata or {})
    by_seed = stability.recurrence(
        centroids, starts if len(starts) > 1 else [], parameters.min_second_peak
    )
    by_resample = stability.recurrence(centroids, resamples, parameters.min_second_peak)

    findings = []
    for index, (first, second) in enumerate(stability.peak_columns(centroids).tolist()):
        members = tokens.take(np.flatnonzero(token_clusters == index))
        units = learners.take(np.flatnonzero(labels == index))
        evidence = Evidence(
            tokens=len(members.rows),
            speakers=len(np.unique(members.speaker)),
            words=len(np.unique(members.word)),
            top_phones=membership.commonest(members.phone, phones),
            top_speakers=membership.commonest(members.speaker, members.speakers),
            top_words=membership.commonest(members.word, members.words),
            transition_share=membership.transition_share(units, (first, second)),
            learner_share=float(filled.learner[index]),
            native_share=float(filled.native[index]),
            ratio=_finite(filled.ratio[index]),
            ratio_low=float(filled.low[index]),
            ratio_high=_finite(filled.high[index]),
            seed_stability=by_seed[index],
            speaker_stability=by_resample[index],
            subgroups=membership.subgroups(groups, by_speaker[:, index], by_speaker.sum(axis=1)),
        )
        peaks = [
            Peak(phones[column], float(centroids[index, column])) for column in (first, second)
        ]
        status, reason = judge(mapped[index], peaks, evidence, phone_set, parameters)
        findings.append(
            Finding(
                id=index,
                name="+".join(mapped[index]) or f"{phones[first]}_{phones[second]}",
                group=grouping.group_of(len(mapped[index])),
                candidate=status == "candidate",
                rank=None,
                status=status,
                reason=reason,
                size=len(units.rows),
                peaks=peaks,
                mapped=mapped[index],
                centroid=centroids[index].astype(float).round(6).tolist(),
                native_shares={
                    p: float(share)
                    for p, share in zip(phones, native_shares[:, index], strict=True)
                    if share
                },
                evidence=evidence,
            )
        )
    progress("Grouping", 1, 1)
    return Discovery(
        grouping.davies_bouldin(learners.rows, centroids, labels),
        _ranked(findings),
        find_substitutions(
            tokens, token_clusters, natives, native_labels, centroids, phone_set, parameters
        ),
        tokens,
        token_clusters,
        distances[chosen],
    )


def _ranked(findings: list[Finding]) -> list[Finding]:
    """Candidates rank by the low end of their ratio, which grows with both size and excess."""
    order = sorted((f for f in findings if f.candidate), key=lambda f: -f.evidence.ratio_low)
    ranks = {finding.id: rank for rank, finding in enumerate(order, start=1)}
    return [replace(finding, rank=ranks.get(finding.id)) for finding in findings]


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
