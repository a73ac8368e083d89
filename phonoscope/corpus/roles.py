"""What each tier is for and whose speech it holds: from its name, unless the user has chosen."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from phonoscope.alignment import Interval
from phonoscope.corpus.listing import Tier
from phonoscope.corpus.notations import is_pause, reading_of
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET

ROLES = ("utterances", "words", "phones", "ignore")
_NAMES = {
    "words": "word|wrd|wd|ort|ort-mau|mot",
    "phones": "phone|phon|phoneme|phn|mau",
    "utterances": "utterance|utt|sentence|phrase|transcript|transcription|text|tx|trn|ipu|ortho"
    "|orthography|default",
    "ignore": "note|comment|misc|noise|style|translation|gloss|ft|ref|syllable|kan|kan-mau|mas"
    "|tone|break|silence",
}
# "phones", "Anna - phones", "Anna_phones" and ELAN's "phones@Anna".
_SHAPES = ("()(?:{})s?", "(.+?)(?: - |[-_:. ])(?:{})s?", "(?:{})s?(?:@| - |-)(.+)")
_PATTERNS = [
    (role, re.compile(shape.format(names), re.IGNORECASE))
    for shape in _SHAPES
    for role, names in _NAMES.items()
]
# In "target phones" and "orthographic transcription" these name no speaker. Of tiers with one role
# the plainest name is read, and what was meant before what was heard.
_MEANT = (
    "orthographic|ortho|english|target|canonical|intended|expected|reference|corrected|manual"
    "|aligned|mfa|auto|automatic|level|tier"
)
_HEARD = "actual|reali[sz]ed|produced|spoken|heard|perceived|phonetic|phonemic|ipa"
_QUALIFIERS = [re.compile(rf"\b({names})\b", re.IGNORECASE) for names in (_MEANT, _HEARD)]
_LONGEST_MEAN_PHONE = 0.3


class Use(NamedTuple):
    role: str
    speaker: str = ""
    guessed: bool = False  # its name says nothing of its role


def parse_choice(choice: str) -> Use:
    role, _, speaker = (part.strip() for part in choice.partition(":"))
    if (full := next((r for r in ROLES if role.lower() in (r, r[:-1])), None)) is None:
        raise PhonoscopeError(f"a tier's role is one of {', '.join(ROLES)}, not {role!r}")
    return Use(full, speaker)


def by_content(intervals: Sequence[Interval]) -> Tier:
    """A tier from a format that names none."""
    spoken = [(start, end, label) for start, end, label in intervals if not is_pause(label)]
    if sum(" " in label for _, _, label in spoken) > len(spoken) / 4:
        return Tier("utterances", intervals)
    is_brief = sum(end - start for start, end, _ in spoken) < _LONGEST_MEAN_PHONE * len(spoken)
    labels = [label for _, _, label in spoken]
    are_phones = is_brief and reading_of(labels, ARPABET) is not None
    return Tier("phones" if are_phones else "words", intervals)


def uses_of(tiers: Sequence[Tier], chosen: Mapping[str, str]) -> list[Use]:
    uses = [_by_name(tier) for tier in tiers]
    picked = {
        at: _as_chosen(tier, uses[at], parse_choice(chosen[tier.name.strip()]))
        for at, tier in enumerate(tiers)
        if tier.name.strip() in chosen and not tier.points
    }
    # Only with nothing better does Montreal Forced Aligner's rule hold: a tier is a speaker.
    has_better = any(use.role in ("words", "phones") for use in picked.values()) or any(
        tier.intervals and use.role != "ignore" and not use.guessed
        for at, (tier, use) in enumerate(zip(tiers, uses, strict=True))
        if at not in picked
    )
    taken = Counter(picked.values())
    for at in sorted(range(len(tiers)), key=lambda at: _rank(tiers[at].name)):
        tier, use = tiers[at], uses[at]
        if choice := picked.get(at):
            # Two tiers chosen as words are two speakers' words.
            is_one_of_several = taken[choice] > 1 and choice.role != "ignore"
            speaker = choice.speaker or (tier.name.strip() if is_one_of_several else "")
            uses[at] = Use(choice.role, speaker)
        elif use in taken or (use.guessed and has_better):
            uses[at] = Use("ignore")
        elif tier.intervals and not use.guessed:
            taken[use] = 1
    return uses


def _by_name(tier: Tier) -> Use:
    name = tier.name.strip(' "')
    if tier.points:
        return Use("ignore")
    for role, pattern in _PATTERNS:
        if match := pattern.fullmatch(name[:200]):
            return Use(role, "" if role == "ignore" else tier.speaker or _speaker_in(match[1]))
    return Use("ignore") if tier.dependent else Use("utterances", tier.speaker or name, True)


def _speaker_in(rest: str) -> str:
    """From what a tier's name holds beside its role."""
    rest = rest.strip()
    return "" if any(each.fullmatch(rest) for each in _QUALIFIERS) else rest


def _rank(name: str) -> list[bool]:
    return [bool(each.search(name.replace("_", " "))) for each in reversed(_QUALIFIERS)]


def _as_chosen(tier: Tier, named: Use, choice: Use) -> Use:
    if choice.speaker or choice.role == "ignore":
        return choice
    is_speakers_name = not named.guessed or choice.role == "utterances"
    return Use(choice.role, tier.speaker or (named.speaker if is_speakers_name else ""))
