"""English phones as other tools write them: in ARPAbet, IPA, SAMPA or CELEX's DISC."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

from phonoscope.errors import PhonoscopeError
from phonoscope.phones import ARPABET, PAUSE_LABELS, PhoneSet

# Each label's phone; empty for a pause. A label that the phone set lacks is missing.
Reading = dict[str, str]

# With fewer of its labels known, a tier is in another language or notation, and the rest only
# look familiar.
_ENOUGH = 0.8
_NOISES = PAUSE_LABELS | {"ns", "lg", "br", "cg", "ls", "laugh", "noise", "silence", "!sil"}
# Markers and nothing else: "[laugh] yes [cough]" is speech.
_MARKER = re.compile(
    r"((\[[^\]]++\]++|<[^>]++>++|\{[^}]++\}++)\s*+)++|!(enter|exit)|(sil|spn|nsn)_[bies]"
)
# L2-ARCTIC's annotators write CANONICAL,HEARD,KIND.
_ERROR_TAG = re.compile(r"\s*,[^,]*,\s*[sad]\s*$", re.IGNORECASE)
_FINE_DETAIL = re.compile("[ˈˌːˑʰʲʷ\u0329\u032a\u032f\u035c\u0361]")


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.rsplit("=", 1) for pair in pairs.split())


_CONSONANTS = {letter: letter for letter in "bdfgklmnprstvwz"} | _table("h=hh j=y")
_IPA = (
    {symbol: phone for phone, symbol in ARPABET.ipa.items()}
    | _CONSONANTS
    | _table(
        "ə=ah ɐ=ah ɚ=er ɜ=er ɒ=aa a=ae e=ey o=ow ʉ=uw ɨ=ih aj=ay aw=aw ej=ey ow=ow əw=ow ɔj=oy"
        " əʊ=ow ʧ=ch ʤ=jh ɫ=l ɾ=t ʔ=t c=k ɟ=g ɲ=n ʎ=l ç=hh ɱ=m ʍ=w"
    )
)
_SAMPA_CONSONANTS = _CONSONANTS | _table("T=th D=dh S=sh Z=zh N=ng")
_SAMPA = _SAMPA_CONSONANTS | _table(
    "tS=ch dZ=jh r\\=r R=r 4=t ?=t l==l m==m n==n h\\=hh i=iy I=ih e=eh E=eh {=ae A=aa Q=aa O=ao"
    " U=uh u=uw V=ah @=ah 6=ah 3=er 3`=er @`=er eI=ey aI=ay OI=oy aU=aw oU=ow @U=ow o=ow"
)
_DISC = _SAMPA_CONSONANTS | _table(
    "J=ch _=jh R=r C=ng F=m H=n P=l i=iy I=ih E=eh {=ae #=aa Q=aa $=ao U=uh u=uw V=ah @=ah 3=er"
    " 1=ey 2=ay 4=oy 5=ow 6=aw 7=ih 8=eh 9=uh"
)
_OTHERS: tuple[Callable[[str], str | None], ...] = (
    lambda label: _IPA.get(_FINE_DETAIL.sub("", unicodedata.normalize("NFC", label))),
    lambda label: _SAMPA.get(label.strip("\"%':")),
    # HTK takes no name that starts with a digit, so DISC's are given an underscore.
    lambda label: _DISC.get(label[1:] if len(label) == 2 and label[0] == "_" else label),
)


def is_pause(label: str) -> bool:
    return label.lower() in _NOISES or bool(_MARKER.fullmatch(label.lower()))


def is_word(label: str) -> bool:
    """On a tier of words, these three are what was said."""
    return label.lower() in ("laugh", "noise", "silence") or not is_pause(label)


def reading_of(labels: Iterable[str], phone_set: PhoneSet) -> Reading | None:
    """In the notation that explains most of a tier's labels. None if none explains enough."""
    counts = Counter(labels)
    sounds = set(phone_set.phones) - set(phone_set.silences)
    pauses = {label: "" for label in counts if label not in sounds and is_pause(label)}
    spoken = [label for label in counts if label not in pauses]
    own = {label: phone for label in spoken if (phone := _fold(label, phone_set)) is not None}
    readings = [own]
    if phone_set == ARPABET:
        readings += [
            {label: phone for label in spoken if (phone := notation(label))} for notation in _OTHERS
        ]
        # "S" beside "s" is no ARPAbet: letter case tells phones apart.
        letters = [label for label in own if len(label) == 1]
        if any(map(str.isupper, letters)) and any(map(str.islower, letters)):
            readings.append(readings.pop(0))
    best = max(readings, key=lambda reading: sum(counts[label] for label in reading))
    known, total = (sum(counts[label] for label in some) for some in (best, spoken))
    return best | pauses if known >= _ENOUGH * total else None


def _fold(label: str, phone_set: PhoneSet) -> str | None:
    try:
        return phone_set.fold(_ERROR_TAG.sub("", label[:100])) or ""
    except PhonoscopeError:
        return None
