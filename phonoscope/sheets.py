"""Reading a table as a spreadsheet saves it, and keeping text from being read as a formula."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from phonoscope.errors import PhonoscopeError
from phonoscope.textfile import MAX_BYTES, read_text

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
# Where the list separator is a semicolon, a spreadsheet starts a new cell at each one.
_BEFORE_FORMULA = r"""(?=['"\s]*[=+\-@])"""
_UNGUARDED, _GUARDED = (re.compile(f"(^|;){guard}{_BEFORE_FORMULA}") for guard in ("", "'"))
_QUOTED = re.compile(r'"(?:[^"]|"")*+"\s*')
_HEADER_WITHIN = 30
MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]{0,200}>')

Rows = Iterator[list[str]]
Aliases = Mapping[str, Sequence[str]]


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell. `read_sheet` takes it off."""
    return _UNGUARDED.sub(r"\1'", re.sub(r"[\t\r\n]+", " ", cell))


class NoHeader(PhonoscopeError):
    """The table is of another kind."""


def read_sheet(
    path: Path, required: Sequence[str], aliases: Aliases | None = None
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each filled row below a header that names all `required` columns, with its row's label.

    A column that the header lacks is the first of its `aliases` that the header has.
    """
    is_workbook, found = path.suffix.lower() in WORKBOOK_SUFFIXES, False
    try:
        for where, top, rest in _sheets(path) if is_workbook else _separations(path):
            if header := _find_header(top, required, aliases or {}, path):
                found = True
                yield from _records(rest, *header, where, path)
                if not is_workbook:
                    break
    except (
        csv.Error,
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        EOFError,
    ) as error:
        raise PhonoscopeError(f"{path.name} cannot be read as a table: {error}") from error
    if not found:
        raise NoHeader(f"{path.name} has no header row with the columns {', '.join(required)}")


def _sheets(path: Path) -> Iterator[tuple[str, Rows, Rows]]:
    _check_size(path)
    workbook = CalamineWorkbook.from_path(path)
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        cells = sheet.to_python(skip_empty_area=False)
        rows = (
            [str(int(c) if isinstance(c, float) and c.is_integer() else c) for c in row]
            for row in cells
        )
        yield f" of sheet {name!r}" * (len(workbook.sheet_names) > 1), rows, rows


def _check_size(path: Path) -> None:
    """Calamine lays a sheet out whole, so one far cell in a small file could fill the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as workbook:
        if sum(member.file_size for member in workbook.infolist()) > MAX_BYTES:
            raise PhonoscopeError(f"{path.name} unpacks to over {MAX_BYTES >> 20} MiB")
        for name in workbook.namelist():
            last, height = b"", 0
            for cell in _FILLED_CELL.finditer(workbook.read(name)):
                last, height = max(last, cell[1].rjust(3)), max(height, int(cell[2]))
            columns = sum((letter - 64) * 26**at for at, letter in enumerate(last.strip()[::-1]))
            if columns * height > MAX_CELLS:
                raise PhonoscopeError(f"a sheet of {path.name} spans over {MAX_CELLS:,} cells")


def _separations(path: Path) -> Iterator[tuple[str, Rows, Rows]]:
    """The text under each separator; the header tells which is meant."""
    text = read_text(path)
    for delimiter in ",;\t| ":
        lines = io.StringIO(text, newline=None)
        is_bare = delimiter == "\t" and _has_bare_quotes(text)
        reader = partial(
            csv.reader,
            lines,
            delimiter=delimiter,
            skipinitialspace=True,
            quoting=csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL,
        )
        # A title may hold any quotation marks. Below the header, an open one would swallow rows.
        yield "", reader(), reader(strict=True)


def _has_bare_quotes(text: str) -> bool:
    """Whether it is TSV as Common Voice writes it: a row a line, with nothing quoted."""
    rows = [line.split("\t") for line in text.splitlines() if line.strip()]
    return len(set(map(len, rows))) == 1 and any(
        cell.startswith('"') and not _QUOTED.fullmatch(cell) for row in rows for cell in row
    )


def _column_names(row: list[str]) -> list[str]:
    return ["_".join(cell.lower().split()) for cell in row]


def _find_header(
    rows: Rows, required: Sequence[str], aliases: Aliases, path: Path
) -> tuple[int, list[str], list[str]] | None:
    for number, row in enumerate(islice(rows, _HEADER_WITHIN), start=1):
        names = _column_names(row)
        for name, others in aliases.items():
            found = next((each for each in (name, *others) if each in names), None)
            names = [name if each == found else each for each in names]
        # One cell alone is a title, or a row split at the wrong separator.
        if set(required) <= set(names) and sum(map(bool, names)) > 1:
            if twice := [name for name in required if names.count(name) > 1]:
                raise PhonoscopeError(f"{path.name} has two columns named {twice[0]}")
            return number, names, _column_names(row)
    return None


def _records(
    rows: Rows, number: int, header: list[str], written: list[str], where: str, path: Path
) -> Iterator[tuple[str, dict[str, str]]]:
    try:
        for row in rows:
            number += 1
            cells = [cell.strip() for cell in row]
            # Files that were joined end to end repeat their header.
            if not any(cells) or (
                _column_names(cells[:1]) == written[:1] and _column_names(cells) == written
            ):
                continue
            if any(cells[len(header) :]):
                raise PhonoscopeError(
                    f"{path.name}, row {number}{where}: it has {len(cells)} cells, and the header"
                    f" {len(header)}"
                )
            plain = (_GUARDED.sub(r"\1", cell) if "'" in cell else cell for cell in cells)
            named = dict(zip(header, plain, strict=False))
            yield f"{number}{where}", dict.fromkeys(header, "") | named
    except csv.Error as error:
        raise PhonoscopeError(
            f"{path.name}, row {number + 1}: a quotation mark is left open or misplaced ({error})"
        ) from error
