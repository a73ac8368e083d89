"""Telling whether two spellings are of the same words."""

import unicodedata


def letters(text: str) -> str:
    """What is left of a text without case, spaces and punctuation, in any script."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Many scripts write their vowels as marks.
    return "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")
