"""A lexicon of the ways in which words were said, for Montreal Forced Aligner and Kaldi."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from phonoscope.alignment import Alignment
from phonoscope.phones import Pronunciation

# Both tools take the logarithm, so nothing may be 0.
_LEAST_PROBABILITY = 0.01


def variant_lexicon(utterances: Iterable[tuple[Alignment, Sequence[str]]]) -> str:
    """Lines of word, probability and phones. Each word's commonest variant has 1, as in Kaldi.

    Canonical pronunciations are listed even if nobody used them.
    """
    counts: dict[str, Counter[Pronunciation]] = defaultdict(Counter)
    for alignment, labels in utterances:
        labelled = zip(alignment, labels, strict=True)
        for (_, word), group in groupby(labelled, key=lambda pair: pair[0][:2]):
            tokens, said = zip(*group, strict=True)
            canonical = tuple(token.phone for token in tokens)
            variants = counts["_".join(word.split())]
            variants[said] += 1
            variants[canonical] += 0
    return "".join(
        f"{word}\t{max(count / max(variants.values()), _LEAST_PROBABILITY):.3f}\t{' '.join(said)}\n"
        for word, variants in sorted(counts.items())
        for said, count in variants.most_common()
    )
