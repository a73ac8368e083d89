"""Where a symbol stands on the IPA's vowel chart or in its consonant table."""

import unicodedata
from typing import NamedTuple

# Height from close (0) to open (1), then each backness from front (0) to back (1) with its
# unrounded and rounded vowel.
_VOWELS: dict[float, dict[float, str]] = {
    0: {0: "iy", 0.5: "ɨʉ", 1: "ɯu"},
    1 / 6: {0.2: "ɪʏ", 0.8: " ʊ"},
    2 / 6: {0: "eø", 0.5: "ɘɵ", 1: "ɤo"},
    3 / 6: {0.5: "əɚ"},
    4 / 6: {0: "ɛœ", 0.5: "ɜɞ", 1: "ʌɔ"},
    5 / 6: {0: "æ", 0.5: "ɐ"},
    1: {0: "aɶ", 1: "ɑɒ"},
}
_SAME_PLACE = str.maketrans({"ɝ": "ɜ", "g": "ɡ", "ɫ": "l"})
PLACES = (
    "bilabial", "labiodental", "dental", "alveolar", "postalveolar", "retroflex", "palatal",
    "velar", "uvular", "glottal",
)  # fmt: skip
# For each place in turn: the voiceless sound, a slash, the voiced one.
MANNERS = {
    "plosive": "p/b / / t/d / ʈ/ɖ c/ɟ k/ɡ q/ɢ ʔ/",
    "nasal": "/m /ɱ / /n / /ɳ /ɲ /ŋ /ɴ /",
    "trill": "/ʙ / / /r / / / / /ʀ /",
    "tap": "/ /ⱱ / /ɾ / /ɽ / / / /",
    "affricate": "/ pf/ / ts/dz tʃ/dʒ ʈʂ/ɖʐ tɕ/dʑ / / /",
    "fricative": "ɸ/β f/v θ/ð s/z ʃ/ʒ ʂ/ʐ ç/ʝ x/ɣ χ/ʁ h/ɦ",
    "approximant": "ʍ/w /ʋ / /ɹ / /ɻ /j /ɰ / /",
    "lateral": "/ / / ɬ/l / /ɭ /ʎ /ʟ / /",
}
# A diphthong is drawn this far along its glide.
_GLIDE = 0.3


class Spot(NamedTuple):
    is_vowel: bool
    across: float  # backness from 0 to 1, or the index of a place
    down: float  # height from 0 to 1, or the index of a manner
    right: bool  # rounded, or voiced


_SPOTS = {
    symbol: Spot(True, backness, height, bool(side))
    for height, row in _VOWELS.items()
    for backness, pair in row.items()
    for side, symbol in enumerate(pair)
    if symbol != " "
} | {
    symbol: Spot(False, place, manner, bool(side))
    for manner, row in enumerate(MANNERS.values())
    for place, pair in enumerate(row.split())
    for side, symbol in enumerate(pair.split("/"))
    if symbol
}


def spot_of(symbol: str) -> Spot | None:
    """Diacritics and length marks do not move a sound. None if it is on neither chart."""
    if symbol in _SPOTS:
        return _SPOTS[symbol]
    letters = unicodedata.normalize("NFD", symbol).translate(_SAME_PLACE)
    plain = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Lm", "Sk"))
    parts = [_SPOTS.get(letter) for letter in plain]
    vowels = [part for part in parts if part and part.is_vowel]
    if not 1 < len(vowels) == len(parts):
        return _SPOTS.get(plain)
    first, last = vowels[0], vowels[-1]
    return first._replace(
        across=first.across + _GLIDE * (last.across - first.across),
        down=first.down + _GLIDE * (last.down - first.down),
    )


def is_vowel(symbol: str) -> bool:
    return bool((spot := spot_of(symbol)) and spot.is_vowel)
