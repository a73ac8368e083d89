"""Phone sets. The built-in ones are the tables in `phonesets/`; a user's is a list in a file."""

import csv
import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from phonoscope.errors import PhonoscopeError
from phonoscope.sheets import read_sheet
from phonoscope.textfile import numbered_lines

Pronunciation = tuple[str, ...]

BUILT_IN = ("arpabet", "timit61", "timit48", "timit39")
# What aligners and recognisers call a pause or a noise.
PAUSE_LABELS = frozenset(
    {"", "sil", "sp", "spn", "nsn", "pau", "h#", "<sil>", "<eps>", "<p:>", "<unk>"}
)
_NOT_SPEECH = PAUSE_LABELS | {"<blank>", "<blk>", "<pad>", "<s>", "</s>", "[pad]", "[unk]"}
_HEADINGS = {"phone", "phones", "phoneme", "phonemes", "symbol", "label"}
_STRESS_AND_POSITION = re.compile(r"[012]?(_[BIES])?$")


@dataclass(frozen=True)
class PhoneSet:
    name: str
    phones: tuple[str, ...]  # in the order of a posteriorgram's columns
    silences: tuple[str, ...]  # the last one stands for a pause
    ipa: dict[str, str] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)
    folded: dict[str, str] = field(default_factory=dict)  # finer symbols, each to its phone

    @cached_property
    def _columns(self) -> dict[str, int]:
        columns = {phone: column for column, phone in enumerate(self.phones)}
        lower_case = {phone.lower(): column for phone, column in columns.items()}
        return (
            lower_case | {symbol: columns[phone] for symbol, phone in self.folded.items()} | columns
        )

    @property
    def pause(self) -> int:
        """The column of a pause; -1 if the set has none."""
        return self._columns[self.silences[-1]] if self.silences else -1

    def column(self, symbol: str) -> int:
        """The column for a symbol as it is written, or else in lower case and without stress."""
        column = self._columns.get(symbol)
        if column is None:
            column = self._columns.get(_STRESS_AND_POSITION.sub("", symbol, count=1).lower())
        if column is None:
            raise PhonoscopeError(f"{symbol!r} is not in the phone set {self.name}")
        return column

    def spelt(self, symbol: str) -> str:
        """The phone as this set writes it."""
        return self.phones[self.column(symbol)]

    def symbol(self, phone: str) -> str:
        """The phone in IPA. One with no listed symbol is taken to be IPA itself."""
        return self.ipa.get(phone, phone)

    def fold(self, symbol: str) -> str | None:
        """This set's phone for a corpus's label; None for a pause."""
        if symbol not in self.phones and symbol.lower() in PAUSE_LABELS:
            return None
        phone = self.spelt(symbol)
        return None if phone in self.silences else phone


@cache
def built_in(name: str) -> PhoneSet:
    with (Path(__file__).parent / "phonesets" / f"{name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return PhoneSet(
        name,
        phones=tuple(row["phone"] for row in rows),
        silences=tuple(row["phone"] for row in rows if row["silence"] == "true"),
        ipa={row["phone"]: row["ipa"] for row in rows},
        examples={row["phone"]: row["example"] for row in rows if row["example"]},
        folded={symbol: row["phone"] for row in rows for symbol in row["also"].split()},
    )


def find_phone_set(name_or_file: str) -> PhoneSet:
    if name_or_file.lower() in BUILT_IN:
        return built_in(name_or_file.lower())
    if not Path(name_or_file).is_file():
        raise PhonoscopeError(
            f"the phone set {name_or_file!r} is neither a file nor one of {', '.join(BUILT_IN)}"
        )
    return read_phone_list(Path(name_or_file))


def read_phone_list(path: Path) -> PhoneSet:
    """Read one phone a line: `PHONE [IPA [EXAMPLE]]`, or Kaldi's `PHONE COLUMN`."""
    lines = [_cells(line) for _, line in numbered_lines(path) if not line.startswith("# ")]
    if any({"phone", "ipa"} <= set(map(str.lower, line)) for line in lines):
        rows = (row for _, row in read_sheet(path, ("phone", "ipa")))
        lines = [[row["phone"], row["ipa"], row.get("example", "")] for row in rows]
    lines = [line for line in lines if line and line[0].lower() not in _HEADINGS]
    lines = [line for line in lines if not line[0].startswith("```")]
    if lines and all(len(line) == 2 and line[1].isdecimal() for line in lines):
        lines.sort(key=lambda line: int(line[1]))
        if any(int(line[1]) != at for at, line in enumerate(lines, start=int(lines[0][1]))):
            raise PhonoscopeError(f"{path.name} must number its phones with no gap or repeat")
        lines = [line[:1] for line in lines]
    if odd := [line for line in lines if len(line) > 3 or not line[0] or line[0].count(" ")]:
        raise PhonoscopeError(f"{path.name} holds {' '.join(odd[0])!r}, not PHONE [IPA [EXAMPLE]]")
    phones = tuple(line[0] for line in lines)
    if phones and all(map(str.isdecimal, phones)) and any(line[1:] for line in lines):
        raise PhonoscopeError(f"{path.name} must give each phone first, and then its number")
    if len(phones) < 2:
        raise PhonoscopeError(f"{path.name} must list at least two phones, one a line")
    if repeated := [phone for phone in phones if phones.count(phone) > 1]:
        raise PhonoscopeError(f"{path.name} lists {repeated[0]!r} twice")
    silences = [phone for phone in phones if phone.lower() in _NOT_SPEECH]
    return PhoneSet(
        path.name,
        phones,
        silences=tuple(sorted(silences, key=lambda phone: phone.lower() == "sil")),
        ipa={line[0]: line[1] for line in lines if any(line[1:2])},
        examples={line[0]: line[2] for line in lines if any(line[2:])},
    )


def _cells(line: str) -> list[str]:
    cells = re.split(r"[,;\t]" if re.search(r"[,;\t]", line) else " +", line.rstrip(",;\t "))
    return [cell.strip(' "') for cell in cells] if any(cells) else []


# What the dictionary, the aligner and the default model speak.
ARPABET = built_in("arpabet")
