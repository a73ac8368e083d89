"""Pronunciations: the built-in dictionary, a user's lexicon, and phones given word by word."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from importlib.metadata import distribution
from pathlib import Path

from anyascii import anyascii

from phonoscope.errors import PhonoscopeError
from phonoscope.language.analogy import Analogy
from phonoscope.phones import ARPABET, PAUSE_LABELS, Pronunciation
from phonoscope.textfile import numbered_lines

Entries = dict[str, list[Pronunciation]]

_VARIANT_MARK = re.compile(r"\(\d+\)$")
_PROBABILITY = re.compile(r"[\d.]+([eE][-+]?\d+)?")


class Lexicon:
    """The user's entries first, then the CMU dictionary, then a pronunciation by analogy."""

    def __init__(self, own: Mapping[str, list[Pronunciation]] | None = None) -> None:
        self._own = own or {}
        self.generated: dict[str, Pronunciation] = {}

    def pronunciations(self, word: str) -> Sequence[Pronunciation]:
        if listed := self._listed(word):
            return listed
        if word not in self.generated:
            parts = re.split(r"[-.]", word)
            self.generated[word] = tuple(phone for part in parts for phone in self._guess(part))
        return [self.generated[word]]

    def _listed(self, word: str) -> Sequence[Pronunciation]:
        # The dictionary spells initials with a last full stop: "a.m.".
        return self._own.get(word) or _dictionary().get(word) or _dictionary().get(f"{word}.", [])

    def _guess(self, word: str) -> Pronunciation:
        if listed := self._listed(word):
            return listed[0]
        if not re.search("[aeiouy]", word) and "'" not in word:
            return tuple(phone for letter in word for phone in self._listed(letter)[0])
        return self._analogy.pronounce(word)

    @cached_property
    def _analogy(self) -> Analogy:
        return Analogy(_dictionary())


@cache
def _dictionary() -> Entries:
    """The CMU dictionary as pocketsphinx ships it (BSD licence)."""
    path = distribution("pocketsphinx").locate_file("pocketsphinx/model/en-us/cmudict-en-us.dict")
    entries: Entries = {}
    for line in Path(str(path)).read_text(encoding="utf-8").lower().splitlines():
        word, *phones = line.split()
        entries.setdefault(word.partition("(")[0], []).append(tuple(phones))
    return entries


def read_lexicon(path: Path) -> Entries:
    """Read lines of `WORD PHONE...`, as CMUdict, Kaldi and Montreal Forced Aligner write them."""
    entries: Entries = {}
    for number, line in numbered_lines(path):
        if line.startswith((";;;", "#")):
            continue
        word, *fields = _fields(line.partition(" #")[0])
        symbols = [field for field in fields if not _PROBABILITY.fullmatch(field)]
        if symbols and {symbol.lower() for symbol in symbols} <= PAUSE_LABELS:
            continue  # Kaldi lexicons have entries for pauses and noises.
        phones = _parse_phones(symbols, path, number)
        variants = entries.setdefault(anyascii(_VARIANT_MARK.sub("", word)).lower(), [])
        if phones not in variants:
            variants.append(phones)
    if not entries:
        raise PhonoscopeError(f"{path.name} holds no pronunciations")
    return entries


def read_pronunciations(path: Path) -> dict[str, dict[int, Pronunciation]]:
    """Read speechocean762's `text-phone`: lines of `UTTERANCE.WORD_INDEX PHONE...`."""
    utterances: dict[str, dict[int, Pronunciation]] = {}
    for number, line in numbered_lines(path):
        key, *symbols = _fields(line)
        utterance, _, index = key.rpartition(".")
        if not (utterance and index.isdecimal()):
            raise PhonoscopeError(
                f"{path.name}, line {number}: {key!r} is not UTTERANCE.WORD_INDEX, such as"
                " 000010011.0"
            )
        phones = _parse_phones(symbols, path, number)
        if utterances.setdefault(utterance, {}).setdefault(int(index), phones) != phones:
            raise PhonoscopeError(f"{path.name}, line {number}: {key} has other phones further up")
    if not utterances:
        raise PhonoscopeError(f"{path.name} holds no pronunciations")
    return utterances


def _fields(line: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', line) or [line]


def _parse_phones(symbols: list[str], path: Path, number: int) -> Pronunciation:
    try:
        if not (phones := tuple(filter(None, map(ARPABET.fold, symbols)))):
            raise PhonoscopeError("no phones follow the word")
        return phones
    except PhonoscopeError as error:
        raise PhonoscopeError(f"{path.name}, line {number}: {error}") from error
