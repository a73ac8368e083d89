"""Assessments as a table with a row for each phone."""

from collections.abc import Iterator

from app.assessments.records import UtteranceResult
from app.spreadsheets import to_csv

COLUMNS = (
    "utterance",
    "word_index",
    "word",
    "phone_index",
    "phone",
    "score",
    "heard_as",
    "word_mispronounced",
)


def tsv_part(result: UtteranceResult, is_first: bool) -> str:
    """One utterance's rows. The header comes with the first."""
    rows = list(_rows(result))
    columns = [*COLUMNS, *(name for name in rows[0] if name not in COLUMNS)]
    text = to_csv(columns, ([row.get(name) for name in columns] for row in rows), "\t")
    return text if is_first else text.partition("\n")[2]


def _rows(result: UtteranceResult) -> Iterator[dict[str, object]]:
    for word in result.words:
        row: dict[str, object] = {
            "utterance": result.utterance,
            "word_index": word.word_index,
            "word": word.word,
            "word_mispronounced": word.mispronounced,
        }
        if result.teacher:
            yield row | {"teacher": result.teacher}
        for phone in word.phones:
            own = {name: getattr(phone, name) for name in COLUMNS if name not in row}
            if phone.mispronounced is not None:
                own["phone_mispronounced"] = phone.mispronounced
            yield row | own
