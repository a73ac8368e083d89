"""Three formats of labels: tables, speechocean762's scores.json and L2-ARCTIC's TextGrids."""

import re
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from phonoscope.assessment.grids import spoken_intervals
from phonoscope.assessment.judgements import Ledger, PhoneLabel, WordLabel
from phonoscope.errors import PhonoscopeError
from phonoscope.phones import PAUSE_LABELS
from phonoscope.sheets import read_sheet
from phonoscope.textfile import read_text

# speechocean762's scales. A word of 6 or less has a wrong phone; a phone of 1 is heavily accented.
BEST_WORD, BEST_WRONG_WORD, _WORST_RIGHT_WORD = 10, 6, 7
_BEST_PHONE, _WORST_RIGHT_PHONE = 2, 1
_MARK_COLUMNS = ("mispronounced", "correct", "accuracy", "expert_accuracies")
_TRUTH = TypeAdapter(bool)


class _ScoredWord(BaseModel):
    text: str
    accuracy: float | list[float]  # scores-detail.json lists each expert's
    phones: str | list[str] = ""
    phones_accuracy: list[float] = Field([], alias="phones-accuracy")


class _ScoredUtterance(BaseModel):
    words: list[_ScoredWord]


def read_table(ledger: Ledger, path: Path) -> None:
    for number, row in read_sheet(path, ("utterance", "word_index")):
        try:
            _read_row(ledger, row)
        except PhonoscopeError as error:
            raise PhonoscopeError(f"{path.name}, row {number}: {error}") from error


def _read_row(ledger: Ledger, row: dict[str, str]) -> None:
    columns = [name for name in _MARK_COLUMNS if name in row]
    if len(columns) != 1:
        raise PhonoscopeError(
            f"the table needs exactly one of the columns {', '.join(_MARK_COLUMNS)}"
        )
    if "phone" in row and "phone_index" not in row:
        raise PhonoscopeError("a table of phones needs the column phone_index")
    if not row["utterance"]:
        raise PhonoscopeError("it names no utterance")
    place = row["utterance"], _index(row, "word_index"), row.get("word", "")
    (column,) = columns
    is_truth, is_phone = column in ("mispronounced", "correct"), bool(row.get("phone_index"))
    marks = [] if is_truth else _numbers(row[column])
    wrong = _truth(row[column]) != (column == "correct") if is_truth and row[column] else None
    if not is_phone:
        ledger.add_word(*place, _word_is_wrong(marks) if marks else wrong)
        return
    phone = row.get("phone", "")
    label = _scored_phone(phone, marks) if marks else PhoneLabel(phone, wrong)
    ledger.add_phone(*place, _index(row, "phone_index"), label)


def read_scores(ledger: Ledger, path: Path) -> None:
    try:
        scored = TypeAdapter(dict[str, _ScoredUtterance]).validate_json(read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"][:4])
        raise PhonoscopeError(
            f"{path.name} is not like speechocean762's scores.json ({where}{first['msg']})"
        ) from error
    for utterance, entry in scored.items():
        for index, word in enumerate(entry.words):
            try:
                _add_scored(ledger, utterance, index, word)
            except PhonoscopeError as error:
                raise PhonoscopeError(f"{path.name}, {utterance}: {error}") from error


def _add_scored(ledger: Ledger, utterance: str, index: int, word: _ScoredWord) -> None:
    marks = word.accuracy if isinstance(word.accuracy, list) else [word.accuracy]
    ledger.add_word(utterance, index, word.text, _word_is_wrong(marks) if marks else None)
    phones = word.phones.split() if isinstance(word.phones, str) else word.phones
    if word.phones_accuracy and len(phones) != len(word.phones_accuracy):
        raise PhonoscopeError(
            f"{word.text} has {len(phones)} phones, and {len(word.phones_accuracy)} scores"
        )
    for at, mark in enumerate(word.phones_accuracy):
        ledger.add_phone(utterance, index, word.text, at, _scored_phone(phones[at], [mark]))


def read_annotation(ledger: Ledger, path: Path) -> None:
    """An error's tag is `MEANT,HEARD,s` (swapped), `MEANT,sil,d` or `sil,HEARD,a` (added)."""
    words, tags = spoken_intervals(path, "words"), spoken_intervals(path, "phones")
    starts, ends = np.array([word[:2] for word in words]).T
    judged = [WordLabel(text, False) for _, _, text in words]
    for start, end, tag in tags:
        meant, *error = (part.strip() for part in tag.split(","))
        if error and (len(error) != 2 or error[1].lower() not in ("s", "d", "a")):
            raise PhonoscopeError(
                f"at {start:.2f} s, {tag!r} is neither a phone nor MEANT,HEARD,s (or d or a)"
            )
        word = judged[int(np.argmax(np.minimum(end, ends) - np.maximum(start, starts)))]
        word.mispronounced = word.mispronounced or bool(error)
        if meant.lower() not in PAUSE_LABELS:
            word.phones[len(word.phones)] = PhoneLabel(meant, bool(error))
    if (utterance := utterance_of(path)) in ledger.labels:
        raise PhonoscopeError("another file has labelled it already")
    for index, word in enumerate(judged):
        ledger.add_word(utterance, index, word.word, word.mispronounced)
        ledger.labels[utterance][index].phones = word.phones


def utterance_of(annotation: Path) -> str:
    folder = annotation.absolute().parent
    speaker = folder.parent if folder.name.lower() == "annotation" else folder
    return f"{speaker.name}/{annotation.stem}"


def _index(row: dict[str, str], column: str) -> int:
    if not re.fullmatch(r"\d{1,6}([.,]0+)?", row[column]):
        raise PhonoscopeError(f"its {column} is {row[column]!r}, not a whole number from 0")
    return int(re.split("[.,]", row[column])[0])


def _truth(cell: str) -> bool:
    try:
        return _TRUTH.validate_python(cell)
    except ValidationError:
        raise PhonoscopeError(f"{cell!r} is neither true nor false") from None


def _numbers(cell: str) -> list[float]:
    """One mark, or one for each judge with spaces between."""
    try:
        return [float(mark.rstrip(",;").replace(",", ".")) for mark in cell.split()]
    except ValueError:
        raise PhonoscopeError(f"{cell!r} is not a mark, or marks with spaces between") from None


def _require_scale(marks: list[float], best: int, unit: str) -> None:
    if outside := [mark for mark in marks if not 0 <= mark <= best]:
        raise PhonoscopeError(f"a {unit}'s accuracy runs from 0 to {best}, not to {outside[0]:g}")


def _word_is_wrong(marks: list[float]) -> bool | None:
    """Only where every judge agrees, as in Lee et al., section 5."""
    _require_scale(marks, BEST_WORD, "word")
    if max(marks) <= BEST_WRONG_WORD:
        return True
    return False if min(marks) >= _WORST_RIGHT_WORD else None


def _scored_phone(phone: str, marks: list[float]) -> PhoneLabel:
    _require_scale(marks, _BEST_PHONE, "phone")
    mean = sum(marks) / len(marks)
    return PhoneLabel(phone, mean < _WORST_RIGHT_PHONE, mean)
