"""Pronouncing an unknown word by analogy with the dictionary's words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice

from phonoscope.phones import ARPABET, Pronunciation

_CONSONANT_SOUNDS = {
    "b": "b", "c": "k,s,ch,sh", "d": "d,t,jh", "f": "f,v", "g": "g,jh,zh,f", "h": "hh",
    "j": "jh,y,hh,zh", "k": "k", "l": "l,ah l", "m": "m,ah m,m ah", "n": "n,ng,ah n,n y",
    "p": "p,f", "q": "k", "r": "r,er", "s": "s,z,sh,zh", "t": "t,th,dh,sh,ch", "v": "v",
    "w": "w,v", "x": "k s,g z,z,k sh", "z": "z,s,zh,t s", "'": "ih",
}  # fmt: skip
_VOWELS = [phone for phone in ARPABET.phones if phone[0] in "aeiou" and phone != "er"]
_VOWEL_SOUNDS = ",".join([*_VOWELS, "y", "w", "y uw", "y ah", "y uh", "w ah", "w aa"])
# What each letter can stand for. Any letter can also be silent.
_SOUNDS = {
    letter: [tuple(sound.split()) for sound in sounds.split(",")]
    for letter, sounds in (_CONSONANT_SOUNDS | dict.fromkeys("aeiouy", _VOWEL_SOUNDS)).items()
}
_WIDEST_CONTEXT = 9
_EXAMPLES = 12


class Analogy:
    """Each letter sounds as it does in the known words that share most of its neighbours."""

    def __init__(self, known: Mapping[str, Sequence[Pronunciation]]) -> None:
        self._known = known
        self._spellings = "#" + "#".join(w for w in known if re.fullmatch("[a-z']+", w)) + "#"
        self._votes = cache(self._count_votes)

    def pronounce(self, word: str) -> Pronunciation:
        padded = f"#{word}#"
        sounds = [phone for at in range(1, len(word) + 1) for phone in self._sound(padded, at)]
        phones = [phone for at, phone in enumerate(sounds) if at == 0 or phone != sounds[at - 1]]
        return tuple(phones) or _SOUNDS[word[0]][0]

    def _sound(self, padded: str, at: int) -> Pronunciation:
        score: Counter[Pronunciation] = Counter()
        for width in range(min(_WIDEST_CONTEXT, len(padded)), 0, -1):
            for first in range(max(0, at - width + 1), min(at, len(padded) - width) + 1):
                offset = at - first
                if votes := self._votes(padded[first : first + width]):
                    # A letter in the middle of a match is safer than one at its edge.
                    weight = 4 ** (width + 2 * min(offset, width - 1 - offset, 2))
                    for sound, count in votes[offset].items():
                        score[sound] += weight * count // votes[offset].total()
            if score and width <= 3:
                break
        return score.most_common(1)[0][0] if score else ()

    def _count_votes(self, context: str) -> list[Counter[Pronunciation]]:
        """For each letter of `context`, how known words that hold it sound that letter."""
        votes: list[Counter[Pronunciation]] = [Counter() for _ in context]
        for match in islice(re.finditer(re.escape(context), self._spellings), _EXAMPLES):
            word_start = self._spellings.rindex("#", 0, match.start() + 1)
            word = self._spellings[word_start + 1 : self._spellings.index("#", word_start + 1)]
            if (sounds := _letter_sounds(word, self._known[word][0])) is not None:
                shared = [(), *sounds, ()][match.start() - word_start :]
                for counter, sound in zip(votes, shared, strict=False):
                    counter[sound] += 1
        return votes if votes[0] else []


def _letter_sounds(word: str, phones: Pronunciation) -> list[Pronunciation] | None:
    """Deal a word's phones out to its letters, each to the earliest that can take it."""
    dealt: dict[int, list[Pronunciation]] = {0: []}
    for letter in word:
        reached: dict[int, list[Pronunciation]] = {}
        for used, so_far in dealt.items():
            for sound in (*_SOUNDS[letter], ()):
                if phones[used : used + len(sound)] == sound:
                    reached.setdefault(used + len(sound), [*so_far, sound])
        dealt = reached
    return dealt.get(len(phones))
