"""Which phones speechocean762's five experts heard as wrong."""

from pathlib import Path

from phonoscope.sheets import read_sheet

# Their mean score runs from 0 (wrong or missing) through 1 (a heavy accent) to 2 (right).
MARKED_UNDER = 1.5
Marks = dict[tuple[str, int, int], bool]  # by utterance, word index and phone index


def read_marks(corpus: Path) -> Marks:
    columns = ("utterance", "word_index", "phone_index", "accuracy")
    rows = (row for _, row in read_sheet(corpus / "labels" / "phones.tsv", columns))
    return {key_of(row): float(row["accuracy"]) < MARKED_UNDER for row in rows}


def key_of(row: dict[str, str]) -> tuple[str, int, int]:
    return row["utterance"], int(row["word_index"]), int(row["phone_index"])
