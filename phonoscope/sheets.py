"""Reading a table as a spreadsheet saves it, and keeping text from being read as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from phonoscope.errors import PhonoscopeError
from phonoscope.textfile import read_text

WORKBOOK_SUFFIXES = (".xlsx", ".xls", ".ods")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_HEADER_WITHIN = 30


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell. `read_sheet` takes it off."""
    cell = re.sub(r"[\t\r\n]+", " ", cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell


def read_sheet(path: Path, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each filled row below the header that names all `required` columns, with its row number."""
    try:
        for grid in _readings(path):
            rows = enumerate(grid, start=1)
            if header := _find_header(rows, required, path):
                yield from _records(rows, header, required, path)
                return
    except (csv.Error, CalamineError) as error:
        raise PhonoscopeError(f"{path.name} cannot be read as a table: {error}") from error
    raise PhonoscopeError(f"{path.name} has no header row with the columns {', '.join(required)}")


def _readings(path: Path) -> Iterator[Iterable[list[str]]]:
    """Each sheet of a workbook, or the text under each separator. The header tells which."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            cells = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
            yield (
                [str(int(c) if isinstance(c, float) and c.is_integer() else c) for c in row]
                for row in cells
            )
        return
    text = read_text(path)
    for delimiter in ",;\t| ":
        yield csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )


def _column_names(row: list[str]) -> list[str]:
    return ["_".join(cell.lower().split()) for cell in row]


def _find_header(
    rows: Iterator[tuple[int, list[str]]], required: Sequence[str], path: Path
) -> list[str] | None:
    for number, row in rows:
        names = _column_names(row)
        if set(required) <= set(names):
            if twice := [name for name in required if names.count(name) > 1]:
                raise PhonoscopeError(f"{path.name} has two columns named {twice[0]}")
            return names
        if number >= _HEADER_WITHIN:
            break
    return None


def _records(
    rows: Iterator[tuple[int, list[str]]], header: list[str], required: Sequence[str], path: Path
) -> Iterator[tuple[int, dict[str, str]]]:
    for number, row in rows:
        cells = [cell.strip() for cell in row]
        # Files that were joined end to end repeat their header.
        if not any(cells) or (
            required[0] in map(str.lower, cells) and _column_names(cells) == header
        ):
            continue
        if any(cells[len(header) :]):
            raise PhonoscopeError(
                f"{path.name}, row {number}: it has {len(cells)} cells, and the header"
                f" {len(header)}"
            )
        plain = (cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells)
        yield number, dict.fromkeys(header, "") | dict(zip(header, plain, strict=False))
