"""Synthetic teachers, kept in the data folder so that each text is spoken once."""

from collections.abc import Sequence

from app import store
from phonoscope.comparison.teachers import Teacher, synthesise
from phonoscope.language.lexicon import Lexicon
from phonoscope.language.transcript import spoken_words

# Raise this when `synthesise` starts to give other sound or times for the same phones.
_EDITION = 1


def dictionary_entries(words: Sequence[str]) -> tuple[str, ...]:
    """One for each word, though a number is spoken as several."""
    return tuple("-".join(spoken_words(word)) for word in words)


def synthetic_teacher(voice: str, entries: Sequence[str], lexicon: Lexicon) -> Teacher:
    phones = [lexicon.pronunciations(entry)[0] for entry in entries]
    key = store.key_of(voice, entries, phones, _EDITION)
    if not store.path_of("teachers", key).exists():
        store.put_as("teachers", key, synthesise(entries, voice, lexicon).to_bytes())
    return Teacher.from_bytes(store.path_of("teachers", key).read_bytes())
