"""From a transcript as typed to the words that were spoken."""

import re
from functools import cache
from typing import TYPE_CHECKING

from anyascii import anyascii

from phonoscope.errors import PhonoscopeError

if TYPE_CHECKING:
    import inflect

_MARKER = re.compile(r"\[[^\]]*\]|<[^>]*>|\{[^}]*\}")
_NUMBER = re.compile(r"(\$)?(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(\.\d+)?(st\b|nd\b|rd\b|th\b|'?s\b)?")
_WORD = re.compile(r"[a-z]+(?:['-][a-z]+|(?<=\b[a-z])\.[a-z]\b)*")
_SYMBOLS = str.maketrans({"&": " and ", "%": " percent ", "—": " ", "–": " "})
_READ_MANY_WAYS = re.compile(r"[£€¥¢₹°=+\u00d7÷¼½¾@]|\$[\d,]+\.\d+|\d+[:/]\d+")
_LONGEST_WORD = 60
# Over three times what a fast talker says in the longest utterance.
MAX_CHARACTERS = 20_000


def spoken_words(transcript: str) -> list[str]:
    if not (words := words_in(transcript)):
        raise PhonoscopeError("the transcript holds no words")
    return words


def words_in(transcript: str) -> list[str]:
    """Lower-case words, with numbers spelt out, and no punctuation or markers such as `[laugh]`."""
    if len(transcript) > MAX_CHARACTERS:
        raise PhonoscopeError(
            f"the transcript is over the limit of {MAX_CHARACTERS:,} characters; mark its"
            " utterances in a TextGrid, a manifest or Kaldi's segments"
        )
    text = _MARKER.sub(" ", transcript).translate(_SYMBOLS)
    foreign = [letter for letter in text if letter.isalpha() and "\u0370" <= letter < "\u1e00"]
    foreign += [letter for letter in text if letter.isalpha() and "\u2e80" <= letter < "\ufb00"]
    if foreign:
        raise PhonoscopeError(f"the transcript holds {foreign[0]!r}, which is not a Latin letter")
    if unsure := _READ_MANY_WAYS.search(text):
        raise PhonoscopeError(
            f"the transcript holds {unsure[0]!r}, which can be said in several ways; write it out"
            " in words"
        )
    words = _WORD.findall(_NUMBER.sub(_spell_number, anyascii(text).lower().replace("`", "'")))
    if (longest := max(map(len, words), default=0)) > _LONGEST_WORD:
        raise PhonoscopeError(f"the transcript holds a word of {longest} letters")
    return words


def _spell_number(match: re.Match[str]) -> str:
    dollars, whole, fraction, suffix = match.groups()
    engine = _inflect()
    is_year = len(whole) == 4 and "1100" <= whole < "2000" and not (dollars or fraction)
    if suffix in ("st", "nd", "rd", "th") and len(whole) < 16:
        spelt = engine.ordinal(engine.number_to_words(whole, andword=""))  # type: ignore[arg-type]
    elif is_year:
        spelt = f"{engine.number_to_words(whole[:2])} " + (
            "hundred"
            if whole.endswith("00")
            else f"{engine.number_to_words(whole[2:], group=2, zero='oh')}"
        )
    else:
        digit_by_digit = whole.startswith("0") or len(whole) >= 16
        number = whole + (fraction or "")
        spelt = str(engine.number_to_words(number, andword="", group=int(digit_by_digit)))
    if suffix in ("s", "'s"):
        spelt = re.sub("y$", "ie", spelt) + "s"
    unit = "" if not dollars else "dollar" if match[0] == "$1" else "dollars"
    return f" {spelt.replace('-', ' ')} {unit} "


@cache
def _inflect() -> inflect.engine:
    import inflect  # Takes seconds to import, and most transcripts hold no digit.

    return inflect.engine()
