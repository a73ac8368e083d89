"""Tables for spreadsheets, R and pandas."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache

from phonoscope.sheets import as_text


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    guarded = lru_cache(maxsize=2**16)(as_text)  # Most texts repeat.

    def cell(value: object) -> object:
        if isinstance(value, str):
            return guarded(value)
        if isinstance(value, bool):
            return "true" if value else "false"
        return f"{value:%Y-%m-%dT%H:%M:%S}Z" if isinstance(value, datetime) else value

    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(cell, row) for row in rows)
    return buffer.getvalue()
