"""Reading judgements of words and phones: tables, scores.json and L2-ARCTIC's TextGrids."""

import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from phonoscope.assessment.grids import spoken_intervals
from phonoscope.corpus.listing import Problem
from phonoscope.corpus.zips import is_zip, unpack_within
from phonoscope.errors import PhonoscopeError
from phonoscope.language.letters import letters
from phonoscope.phones import PAUSE_LABELS
from phonoscope.sheets import read_sheet
from phonoscope.textfile import read_text

# speechocean762's scales. A word of 6 or less has a wrong phone; a phone of 1 is heavily accented.
_BEST_WORD, _BEST_WRONG_WORD, _WORST_RIGHT_WORD = 10, 6, 7
_BEST_PHONE, _WORST_RIGHT_PHONE = 2, 1
_MARK_COLUMNS = ("mispronounced", "correct", "accuracy", "expert_accuracies")
_TRUTH = TypeAdapter(bool)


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


def read_labels(path: Path, left_out: list[Problem] | None = None) -> Labels:
    """Read a table, a scores.json, a TextGrid, or a folder or zip of them.

    With `left_out`, a faulty TextGrid is noted there, and costs only its own utterance.
    """
    if not path.exists():
        raise PhonoscopeError(f"{path} does not exist")
    if is_zip(path):
        with tempfile.TemporaryDirectory(prefix="phonoscope-") as scratch:
            return read_labels(unpack_within(path, Path(scratch)), left_out)
    reader, faulty = _Reader(), []
    for file in _files_in(path) if path.is_dir() else [path]:
        suffix = file.suffix.lower()
        if suffix != ".textgrid":
            (reader.read_scores if suffix == ".json" else reader.read_table)(file)
            continue
        try:
            reader.read_annotation(file)
        except PhonoscopeError as error:
            faulty.append(Problem(_utterance_of(file), str(error)))
    if faulty and (left_out is None or not reader.labels):
        raise PhonoscopeError(f"the labels of {faulty[0].file}: {faulty[0].reason}")
    if not reader.labels:
        raise PhonoscopeError(f"{path.name} holds no labels")
    if left_out is not None:
        left_out += faulty
    _require_counted_from_zero(reader.labels)
    return reader.finished()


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


def _utterance_of(annotation: Path) -> str:
    folder = annotation.absolute().parent
    speaker = folder.parent if folder.name.lower() == "annotation" else folder
    return f"{speaker.name}/{annotation.stem}"


def _files_in(folder: Path) -> list[Path]:
    files = sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(folder).parts)
    )
    # L2-ARCTIC's textgrid/ folders hold forced alignments, in which nothing is ever wrong.
    if annotations := [file for file in files if file.parent.name.lower() == "annotation"]:
        files = annotations
    suffixes = (".textgrid", ".json", ".tsv", ".csv", ".xlsx", ".xls", ".ods")
    return [file for file in files if file.suffix.lower() in suffixes]


class _ScoredWord(BaseModel):
    text: str
    accuracy: float | list[float]  # scores-detail.json lists each expert's
    phones: str | list[str] = ""
    phones_accuracy: list[float] = Field([], alias="phones-accuracy")


class _ScoredUtterance(BaseModel):
    words: list[_ScoredWord]


class _Reader:
    def __init__(self) -> None:
        self.labels: Labels = {}
        self._judged: set[tuple[str, int]] = set()  # words with a judgement of their own

    def finished(self) -> Labels:
        """A word with no judgement of its own is mispronounced if any of its phones is."""
        for utterance, words in self.labels.items():
            for index, word in words.items():
                if (utterance, index) not in self._judged:
                    marks = {phone.mispronounced for phone in word.phones.values()}
                    word.mispronounced = True in marks or (False if marks == {False} else None)
        return self.labels

    def read_table(self, path: Path) -> None:
        for number, row in read_sheet(path, ("utterance", "word_index")):
            try:
                self._read_row(row)
            except PhonoscopeError as error:
                raise PhonoscopeError(f"{path.name}, row {number}: {error}") from error

    def _read_row(self, row: dict[str, str]) -> None:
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
            self._add_word(*place, _word_is_wrong(marks) if marks else wrong)
            return
        phone = row.get("phone", "")
        label = _scored_phone(phone, marks) if marks else PhoneLabel(phone, wrong)
        self._add_phone(*place, _index(row, "phone_index"), label)

    def read_scores(self, path: Path) -> None:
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
                    self._add_scored(utterance, index, word)
                except PhonoscopeError as error:
                    raise PhonoscopeError(f"{path.name}, {utterance}: {error}") from error

    def _add_scored(self, utterance: str, index: int, word: _ScoredWord) -> None:
        marks = word.accuracy if isinstance(word.accuracy, list) else [word.accuracy]
        self._add_word(utterance, index, word.text, _word_is_wrong(marks) if marks else None)
        phones = word.phones.split() if isinstance(word.phones, str) else word.phones
        if word.phones_accuracy and len(phones) != len(word.phones_accuracy):
            raise PhonoscopeError(
                f"{word.text} has {len(phones)} phones, and {len(word.phones_accuracy)} scores"
            )
        for at, mark in enumerate(word.phones_accuracy):
            self._add_phone(utterance, index, word.text, at, _scored_phone(phones[at], [mark]))

    def read_annotation(self, path: Path) -> None:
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
        if (utterance := _utterance_of(path)) in self.labels:
            raise PhonoscopeError("another file has labelled it already")
        for index, word in enumerate(judged):
            self._add_word(utterance, index, word.word, word.mispronounced)
            self.labels[utterance][index].phones = word.phones

    def _word(self, utterance: str, index: int, text: str) -> WordLabel:
        word = self.labels.setdefault(utterance, {}).setdefault(index, WordLabel(text))
        word.word = word.word or text
        if text and letters(text) != letters(word.word):
            raise PhonoscopeError(f"word {index} of {utterance} is {word.word!r} and {text!r} too")
        return word

    def _add_word(self, utterance: str, index: int, text: str, wrong: bool | None) -> None:
        word = self._word(utterance, index, text)
        if (utterance, index) in self._judged and word.mispronounced != wrong:
            raise PhonoscopeError(f"word {index} of {utterance} already has another label")
        self._judged.add((utterance, index))
        word.mispronounced = wrong

    def _add_phone(self, utterance: str, index: int, text: str, at: int, label: PhoneLabel) -> None:
        first = self._word(utterance, index, text).phones.setdefault(at, label)
        if first.mispronounced != label.mispronounced:
            raise PhonoscopeError(
                f"phone {at} of word {index} of {utterance} already has another label"
            )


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
    _require_scale(marks, _BEST_WORD, "word")
    if max(marks) <= _BEST_WRONG_WORD:
        return True
    return False if min(marks) >= _WORST_RIGHT_WORD else None


def _scored_phone(phone: str, marks: list[float]) -> PhoneLabel:
    _require_scale(marks, _BEST_PHONE, "phone")
    mean = sum(marks) / len(marks)
    return PhoneLabel(phone, mean < _WORST_RIGHT_PHONE, mean)
