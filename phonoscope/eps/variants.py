"""A lexicon of the ways in which words were said, for Montreal Forced Aligner and Kaldi."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from phonoscope.alignment import Alignment
from phonoscope.phones import Pronunciation

# Both tools take the logarithm, so nothing may round to 0.
_LEAST_PROBABILITY = 0.01
# What one token alone shows is too often the model's slip.
_FEWEST_TOKENS = 2


def variant_lexicon(utterances: Iterable[tuple[Alignment, Sequence[str]]]) -> str:
    """Lines of word, probability and phones, with Kaldi's add-one smoothing and its peak of 1.

    Canonical pronunciations are listed even if nobody used them.
    """
    heard: Counter[tuple[str, Pronunciation]] = Counter()
    weights: dict[str, Counter[Pronunciation]] = defaultdict(Counter)
    for alignment, labels in utterances:
        labelled = zip(alignment, labels, strict=True)
        for (_, spelling), group in groupby(labelled, key=lambda pair: pair[0][:2]):
            tokens, said = zip(*group, strict=True)
            word = "_".join(spelling.split())
            heard[word, said] += 1
            weights[word][tuple(token.phone for token in tokens)] = 1
    for (word, said), count in heard.items():
        if count >= _FEWEST_TOKENS or said in weights[word]:
            weights[word][said] = count + 1
    lines = []
    for word, variants in sorted(weights.items()):
        for said, weight in variants.most_common():
            probability = max(weight / max(variants.values()), _LEAST_PROBABILITY)
            lines.append(f"{word}\t{probability:.3f}\t{' '.join(said)}\n")
    return "".join(lines)
