"""What speechocean762's five experts made of each phone and word."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from phonoscope.assessment.label_formats import BEST_WORD, BEST_WRONG_WORD
from phonoscope.sheets import read_sheet

MARKED_UNDER = 1.5


@dataclass
class Marks:
    """Of one utterance, in spoken order."""

    # The mean score, from 0 (wrong or missing) through 1 (a heavy accent) to 2 (right).
    phones: dict[tuple[int, int], float] = field(default_factory=dict)  # by word and phone index
    wrong_words: list[float] = field(default_factory=list)  # the share who heard a wrong phone
    word_accuracy: list[float] = field(default_factory=list)  # from 0 to 1


def read_marks(corpus: Path) -> dict[str, Marks]:
    marks: dict[str, Marks] = defaultdict(Marks)
    columns = ("utterance", "word_index", "phone_index", "accuracy")
    for _, row in read_sheet(corpus / "labels" / "phones.tsv", columns):
        place = int(row["word_index"]), int(row["phone_index"])
        marks[row["utterance"]].phones[place] = float(row["accuracy"])
    words = read_sheet(corpus / "labels" / "words.tsv", (*columns[:2], "expert_accuracies"))
    for _, row in sorted(words, key=lambda each: int(each[1]["word_index"])):
        own, scores = marks[row["utterance"]], list(map(float, row["expert_accuracies"].split()))
        own.wrong_words.append(sum(score <= BEST_WRONG_WORD for score in scores) / len(scores))
        own.word_accuracy.append(sum(scores) / len(scores) / BEST_WORD)
    return dict(marks)
