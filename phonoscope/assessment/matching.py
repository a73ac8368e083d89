"""Putting labels on a corpus's own words and phones, and saying which do not fit."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phonoscope.alignment import Alignment
from phonoscope.assessment.judgements import Labels, WordLabel
from phonoscope.corpus.listing import Problem
from phonoscope.language.letters import letters


class Prompt(NamedTuple):
    """What a speaker was to say in an utterance."""

    speaker: str
    words: Sequence[str]


@dataclass
class Matched:
    labels: Labels = field(default_factory=dict)  # under the corpus's names for its utterances
    elsewhere: int = 0  # labelled utterances that the corpus lacks
    problems: list[Problem] = field(default_factory=list)  # those whose words are others


def match(labels: Labels, corpus: Mapping[str, Prompt]) -> Matched:
    matched, names = Matched(), corpus_names(labels, {n: p.speaker for n, p in corpus.items()})
    for key, words in labels.items():
        if (name := names.get(key)) is None:
            matched.elsewhere += 1
        elif name in matched.labels:
            matched.problems.append(Problem(name, f"it is labelled twice; {key} is not used"))
        elif misfit := _misfit(words, corpus[name].words):
            matched.problems.append(Problem(name, misfit))
        else:
            matched.labels[name] = words
    return matched


def token_labels(words: Mapping[int, WordLabel], alignment: Alignment) -> list[bool | None]:
    """Whether each token is mispronounced. None where its label is missing, or another phone's."""
    found = (
        words[token.word_index].phones.get(token.phone_index) if token.word_index in words else None
        for token in alignment
    )
    return [
        label.mispronounced if label and _bare(label.phone) in ("", _bare(token.phone)) else None
        for token, label in zip(alignment, found, strict=True)
    ]


def _bare(phone: str) -> str:
    return re.sub(r"[012]?(_[BIES])?$", "", phone, count=1).lower()


def _misfit(labelled: Mapping[int, WordLabel], words: Sequence[str]) -> str | None:
    for index, label in sorted(labelled.items()):
        if index >= len(words):
            return f"it has words 0 to {len(words) - 1}, and a label for word {index}"
        if label.word and letters(label.word) != letters(words[index]):
            return f"its word {index} is {words[index]!r}, and the label's is {label.word!r}"
    return None


def corpus_names(labels: Labels, speaker_of: Mapping[str, str]) -> dict[str, str]:
    """For each labelled utterance that the corpus holds, its name there."""
    # A spreadsheet makes a number of 000010011.
    aliases = [(name.lstrip("0"), name) for name in speaker_of if name.isdecimal()]
    # A corpus puts folders before a stem that repeats; a TextGrid is called SPEAKER/STEM.
    for name, speaker in speaker_of.items():
        aliases += [(f"{speaker}/{name[cut.end() :]}", name) for cut in re.finditer("^|-", name)]
    if set(speaker_of.values()).isdisjoint(key.partition("/")[0] for key in labels if "/" in key):
        # No folder is a speaker's, so stems alone must tell.
        stems = {key: key.partition("/")[2] for key in labels}
        repeats = Counter(stems.values())
        aliases += [(k, s) for k, s in stems.items() if repeats[s] == 1 and s in speaker_of]
    counts = Counter(alias for alias, _ in aliases)
    known = {alias: name for alias, name in aliases if counts[alias] == 1}
    known |= {name: name for name in speaker_of}
    return {key: known[key] for key in labels if key in known}
