"""From a recording's tiers to its utterances."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from phonoscope import audio
from phonoscope.alignment import Interval
from phonoscope.corpus.labels import join_closures, tokens_of
from phonoscope.corpus.listing import (
    MAX_UTTERANCE_SECONDS,
    Listing,
    Tier,
    TierUse,
    Timing,
    Utterance,
)
from phonoscope.corpus.notations import is_pause, is_word, reading_of
from phonoscope.corpus.roles import Use
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET

_PIECE_SECONDS = 30
# In a longer gap, one of a recording's speakers has given way to another.
_TURN_GAP_SECONDS = 2
# A CTM's starts and durations are rounded apart, so neighbours overlap by this much.
_ROUNDING_SECONDS = 0.0101
_TOUCHING = 1e-6
_EXAMPLES = 4


def record(tiers: Sequence[Tier], uses: Sequence[Use], listing: Listing) -> None:
    """Note how the tiers were understood, for the preview and the report."""
    for tier, use in zip(tiers, uses, strict=True):
        key = tier.name.strip(), use.role, use.speaker
        noted = listing.tiers.setdefault(key, TierUse(*key))
        noted.files += 1
        noted.labels += len(tier.intervals)
        noted.examples = noted.examples or list(tier.intervals[:_EXAMPLES])


def utterances_of(
    whole: Utterance, tiers: Sequence[Tier], uses: Sequence[Use], listing: Listing
) -> list[Utterance]:
    """Divide `whole` by its tiers. Its own transcript serves where they have no words."""
    speakers: dict[str, dict[str, list[Interval]]] = defaultdict(lambda: defaultdict(list))
    for tier, use in zip(tiers, uses, strict=True):
        if use.role != "ignore" and any(not is_pause(label) for _, _, label in tier.intervals):
            speakers[use.speaker][use.role] += tier.intervals
    if len(speakers) == 2 and "" in speakers:
        # Tiers "Anna" and "words" are one speaker's.
        (named,) = (roles for speaker, roles in speakers.items() if speaker)
        if named.keys().isdisjoint(speakers[""]):
            named |= speakers.pop("")
    found = [
        utterance
        for speaker, roles in speakers.items()
        for utterance in _spoken_by(
            replace(whole, speaker=speaker or whole.speaker), roles, len(speakers) > 1, listing
        )
    ]
    if len(found) <= 1:
        return found or [replace(whole, timing=None if whole.transcript else Timing())]
    # Named by time, so that an interval added to the file later renames no other.
    return [
        replace(
            each,
            name="-".join(
                [whole.name, *[each.speaker] * (len(speakers) > 1), f"{each.start * 1000:08.0f}"]
            ),
        )
        for each in found
    ]


def _spoken_by(
    whole: Utterance, roles: dict[str, list[Interval]], among_others: bool, listing: Listing
) -> Iterator[Utterance]:
    turns = [each for each in _ordered(roles["utterances"]) if not is_pause(each[2])]
    # Below a word, some write its gloss.
    words = [(a, b, label.splitlines()[0].strip().lower()) for a, b, label in roles["words"]]
    words = [each for each in _ordered(words) if is_word(each[2])]
    phones, known = _phones(whole, _ordered(roles["phones"]), listing)

    spans = _spans(turns, words or phones, among_others)
    starts = [start for start, _, _ in spans]
    shares: list[tuple[list[Interval], list[Interval]]] = [([], []) for _ in spans]
    for level, intervals in enumerate((words, phones)):
        for start, end, label in intervals:
            at = max(bisect_right(starts, (start + end) / 2) - 1, 0)
            shares[at][level].append((start, end, label))

    for (start, end, text), (own_words, own_phones) in zip(spans, shares, strict=True):
        edges = [start, end, *(t for each in (*own_words, *own_phones) for t in each[:2])]
        start, end = min(edges), max(edges)
        is_whole = not (turns or among_others) and len(spans) == 1 and _fits(whole, end)
        shift = 0.0 if is_whole else start
        timing = Timing(_shifted(own_words, shift), _shifted(own_phones, shift), among_others)
        usable = [each for each in timing.phones if each[2] in known]
        given = whole.transcript if len(spans) == 1 and not among_others else ""
        yield replace(
            whole,
            transcript=" ".join((text or " ".join(w for _, _, w in own_words) or given).split()),
            start=whole.start + shift,
            end=whole.end if is_whole else whole.start + end,
            labels=tokens_of(timing.words or _stretches(usable), usable) if usable else None,
            timing=timing,
        )


def _fits(whole: Utterance, last: float) -> bool:
    """Whether a recording whose labels end at `last` can be one utterance."""
    if whole.end is not None:
        return True
    try:
        return max(last, audio.measure(whole.recording)[0]) <= MAX_UTTERANCE_SECONDS
    except PhonoscopeError:
        return True  # The damage is reported when it is read.


def _ordered(intervals: list[Interval]) -> list[Interval]:
    if early := [start for start, _, _ in intervals if start < -_ROUNDING_SECONDS]:
        raise PhonoscopeError(f"a label starts at {early[0]:g} s, before the recording does")
    ordered = sorted(((max(a, 0.0), b, label) for a, b, label in intervals), key=lambda i: i[:2])
    return [
        (start, following[0] if 0 < end - following[0] <= _ROUNDING_SECONDS else end, label)
        for (start, end, label), following in pairwise([*ordered, (float("inf"), 0, "")])
    ]


def _phones(
    whole: Utterance, labels: list[Interval], listing: Listing
) -> tuple[list[Interval], set[str]]:
    """The phones, spelt as the phone set does where it can, and which of them it has."""
    name = listing.phone_set.name
    if listing.phone_set == ARPABET:
        labels = join_closures(labels)
    labels = [each for each in labels if each[1] - each[0] > _TOUCHING]
    reading = reading_of((label for _, _, label in labels), listing.phone_set)
    if reading is None:
        listing.warn(
            whole.recording,
            f"its phone labels ({_commonest(labels)}) are not in the phone set {name}, and are not"
            " used; to use them, give their phone list",
        )
        return [each for each in labels if not is_pause(each[2])], set()
    if unknown := [each for each in labels if each[2] not in reading]:
        listing.warn(
            whole.recording,
            f"{len(unknown)} of its {len(labels)} phone labels ({_commonest(unknown)}) are not in"
            f" the phone set {name}, and give no token",
        )
    spelt = [(start, end, reading.get(label, label)) for start, end, label in labels]
    return [each for each in spelt if each[2]], set(reading.values())


def _commonest(labels: list[Interval]) -> str:
    counts = Counter(label[:20] for _, _, label in labels)
    return ", ".join(label for label, _ in counts.most_common(8))


def _spans(turns: list[Interval], units: list[Interval], among_others: bool) -> list[Interval]:
    """The turns, and as many more as the words or phones outside them need."""
    starts = [start for start, _, _ in turns]
    outside = defaultdict(list)
    for unit in units:
        middle = (unit[0] + unit[1]) / 2
        at = bisect_right(starts, middle) - 1
        if at < 0 or middle > turns[at][1]:
            outside[at].append(unit)
    pieces = [piece for run in outside.values() for piece in _pieces(run, among_others)]
    return sorted([*turns, *pieces])


def _pieces(units: list[Interval], among_others: bool) -> Iterator[Interval]:
    """Cut where another speaker may speak and, if it is too long, at the best pause in reach."""
    is_long = units[-1][1] - units[0][0] > MAX_UTTERANCE_SECONDS
    gaps = [b[0] - a[1] for a, b in pairwise(units)]
    first = at = 0
    while at < len(gaps):
        if among_others and gaps[at] > _TURN_GAP_SECONDS:
            last = at
        elif is_long and units[at + 1][1] - units[first][0] > _PIECE_SECONDS:
            last = max(range(first, at + 1), key=lambda place: (round(gaps[place], 2), place))
        else:
            at += 1
            continue
        yield units[first][0], units[last][1], ""
        first = last + 1
        at = max(at, first)
    yield units[first][0], units[-1][1], ""


def _shifted(intervals: list[Interval], by: float) -> list[Interval]:
    if not by:
        return intervals
    return [(round(start - by, 9), round(end - by, 9), label) for start, end, label in intervals]


def _stretches(phones: Sequence[Interval]) -> list[Interval]:
    """Where no words are given, what lies between two pauses stands for one."""
    runs: list[list[Interval]] = []
    for phone in phones:
        if not runs or phone[0] - runs[-1][-1][1] > _TOUCHING:
            runs.append([])
        runs[-1].append(phone)
    return [(run[0][0], run[-1][1], f"/{' '.join(p for _, _, p in run)}/") for run in runs]
