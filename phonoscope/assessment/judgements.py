"""Judgements of words and phones, and gathering them so that none contradicts another."""

from dataclasses import dataclass, field

from phonoscope.errors import PhonoscopeError
from phonoscope.language.letters import letters


@dataclass(frozen=True)
class PhoneLabel:
    phone: str  # as the file writes it; empty if it does not
    mispronounced: bool | None
    accuracy: float | None = None  # from 0 to 2, where the file gives it


@dataclass
class WordLabel:
    word: str  # as the file writes it; empty if it does not
    mispronounced: bool | None = None  # None: not judged, or its judges disagree
    phones: dict[int, PhoneLabel] = field(default_factory=dict)  # by phone_index


# By utterance, and then by word_index. A TextGrid's utterance is called FOLDER/STEM.
Labels = dict[str, dict[int, WordLabel]]


class Ledger:
    def __init__(self) -> None:
        self.labels: Labels = {}
        self._judged: set[tuple[str, int]] = set()  # words with a judgement of their own

    def finished(self) -> Labels:
        """A word with no judgement of its own is mispronounced if any of its phones is."""
        _require_counted_from_zero(self.labels)
        for utterance, words in self.labels.items():
            for index, word in words.items():
                if (utterance, index) not in self._judged:
                    marks = {phone.mispronounced for phone in word.phones.values()}
                    word.mispronounced = True in marks or (False if marks == {False} else None)
        return self.labels

    def _word(self, utterance: str, index: int, text: str) -> WordLabel:
        word = self.labels.setdefault(utterance, {}).setdefault(index, WordLabel(text))
        word.word = word.word or text
        if text and letters(text) != letters(word.word):
            raise PhonoscopeError(f"word {index} of {utterance} is {word.word!r} and {text!r} too")
        return word

    def add_word(self, utterance: str, index: int, text: str, wrong: bool | None) -> None:
        word = self._word(utterance, index, text)
        if (utterance, index) in self._judged and word.mispronounced != wrong:
            raise PhonoscopeError(f"word {index} of {utterance} already has another label")
        self._judged.add((utterance, index))
        word.mispronounced = wrong

    def add_phone(self, utterance: str, index: int, text: str, at: int, label: PhoneLabel) -> None:
        first = self._word(utterance, index, text).phones.setdefault(at, label)
        if first.mispronounced != label.mispronounced:
            raise PhonoscopeError(
                f"phone {at} of word {index} of {utterance} already has another label"
            )


def _require_counted_from_zero(labels: Labels) -> None:
    """Indexes from 1 would put each label on its neighbour, and only a name could show it."""
    words = [(at, word) for own in labels.values() for at, word in own.items()]
    named = {
        "word": [(at, word.word) for at, word in words],
        "phone": [(at, phone.phone) for _, word in words for at, phone in word.phones.items()],
    }
    for unit, places in named.items():
        if places and all(at and not name for at, name in places):
            raise PhonoscopeError(
                f"no {unit}_index is 0; count from 0 or, if you do, add a column {unit!r}"
            )
