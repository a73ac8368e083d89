"""Whether a cluster is a candidate and, in plain words, why not."""

from phonoscope.discovery.findings import Evidence, Peak, Status
from phonoscope.discovery.parameters import Parameters
from phonoscope.phones import PhoneSet


def judge(
    mapped: list[str],
    peaks: list[Peak],
    evidence: Evidence,
    phone_set: PhoneSet,
    limits: Parameters,
) -> tuple[Status, str]:
    if len(mapped) == 1:
        return "categorical", f"It holds over {limits.threshold:.0%} of native /{mapped[0]}/."
    if mapped:
        return (
            "mixed",
            f"It holds over {limits.threshold:.0%} of each of native"
            f" {' and '.join(f'/{p}/' for p in mapped)}.",
        )
    return (
        _by_shape(peaks, evidence, phone_set, limits)
        or _by_spread(evidence, limits)
        or (
            "candidate",
            f"It lies between /{peaks[0].phone}/ and /{peaks[1].phone}/, {evidence.speakers}"
            " learners make it"
            f" in {evidence.words} words, and at least {evidence.ratio_low:.1f} times as often"
            " as natives.",
        )
    )


def _by_shape(
    peaks: list[Peak], evidence: Evidence, phone_set: PhoneSet, limits: Parameters
) -> tuple[Status, str] | None:
    first, second = peaks
    two_peaks = second.probability >= limits.min_second_peak
    if first.phone in phone_set.silences:
        return "silence", "It is mostly silence: a pause, or a phone that was left out."
    if two_peaks and second.phone in phone_set.silences:
        return "silence", f"It is partly silence: a weak or missing /{first.phone}/."
    if not two_peaks:
        if first.probability < 0.5:
            return (
                "split",
                f"It has no clear second peak: /{first.phone}/, and a little of many phones.",
            )
        expected = sum(count.tokens for count in evidence.top_phones if count.label == first.phone)
        if expected < evidence.tokens / 2:
            meant = next(count.label for count in evidence.top_phones if count.label != first.phone)
            return (
                "substitution",
                f"It is a plain /{first.phone}/ said for another phone, most often /{meant}/.",
            )
        return (
            "split",
            f"It is one part of /{first.phone}/: its second peak is only {second.probability:.2f}.",
        )
    if evidence.transition_share > limits.max_transition_share:
        return (
            "transition",
            f"It is a transition: {evidence.transition_share:.0%} of it lies at a border between"
            " phones.",
        )
    return None


def _by_spread(evidence: Evidence, limits: Parameters) -> tuple[Status, str] | None:
    if evidence.tokens < limits.min_tokens:
        return (
            "few tokens",
            f"It holds too few tokens: {evidence.tokens}, where {limits.min_tokens} are needed.",
        )
    speaker, word = evidence.top_speakers[0], evidence.top_words[0]
    if speaker.tokens > limits.max_speaker_share * evidence.tokens:
        return (
            "one speaker",
            f"One speaker, {speaker.label}, makes {speaker.tokens / evidence.tokens:.0%} of it.",
        )
    if evidence.speakers < limits.min_speakers:
        return (
            "one speaker",
            f"Only {evidence.speakers} speakers make it, where {limits.min_speakers} are needed.",
        )
    if word.tokens > limits.max_word_share * evidence.tokens:
        return (
            "one word",
            f"One word, “{word.label}”, makes {word.tokens / evidence.tokens:.0%} of it.",
        )
    if evidence.ratio is not None and evidence.ratio < limits.min_ratio:
        return (
            "as common in natives",
            f"It is about as common in natives: learners make it {evidence.ratio:.1f} times as"
            " often.",
        )
    if evidence.ratio_low <= 1:
        return (
            "as common in natives",
            "It may be as common in natives: over speakers, the ratio's interval reaches 1.",
        )
    for stability, what in (
        (evidence.seed_stability, "other seeds"),
        (evidence.speaker_stability, "resamples of the speakers"),
    ):
        if stability is not None and stability < limits.min_stability:
            return (
                "unstable",
                f"It is unstable: only {stability:.0%} of {what} find this pair of phones.",
            )
    return None
