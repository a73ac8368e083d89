"""Where SQLite and PostgreSQL differ: in how they fail, and in what JSON they hold."""

import json
import math
import re
import sqlite3

from sqlalchemy.engine import ExceptionContext

from app.errors import DISK_FULL, Unavailable, one_line
from phonoscope.errors import PhonoscopeError

UNREACHABLE = "the database cannot be reached; `phonoscope doctor` says why"

# PostgreSQL refuses Python's NaN and Infinity, and keeps these numbers as they are written.
_NAN = "0.0E-999"
_STAND_INS = {"NaN": _NAN, "Infinity": "1E999", "-Infinity": "-1E999"}
_STRING_OR_CONSTANT = re.compile(r'"(?:[^"\\]|\\.)*"|NaN|-?Infinity')


def to_strict_json(value: object) -> str:
    return made_strict(json.dumps(value))


def made_strict(text: str) -> str:
    if "NaN" not in text and "Infinity" not in text:
        return text
    return _STRING_OR_CONSTANT.sub(lambda m: _STAND_INS.get(m[0], m[0]), text)


def from_strict_json(stored: str | bytes) -> object:
    text = stored if isinstance(stored, str) else stored.decode()
    if _NAN not in text:
        return json.loads(text)
    return json.loads(
        text, parse_float=lambda number: math.nan if number == _NAN else float(number)
    )


def explain_failure(context: ExceptionContext) -> Exception | None:
    """In plain words, if it is the fault of the input or the machine and not of the code."""
    error = context.original_exception
    if context.is_pre_ping:
        return None
    # By name and code, so that psycopg need not be imported.
    kinds = {kind.__name__ for kind in type(error).__mro__}
    if kinds & {"DataError", "OverflowError", "UnicodeEncodeError", "ProgramLimitExceeded"}:
        return PhonoscopeError(f"a value cannot be stored or looked up ({_cause(error)})")
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            return Unavailable(DISK_FULL)
        if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
            return Unavailable(f"the database cannot be used; is the disk full? ({error})")
        if code == sqlite3.SQLITE_BUSY:
            return Unavailable("the database is busy; try again")
    elif "DiskFull" in kinds:
        return Unavailable(f"the database's server says that {DISK_FULL}")
    elif "OperationalError" in kinds:
        return Unavailable(UNREACHABLE)
    return None


def _cause(error: BaseException) -> str:
    return one_line(error).partition(": ")[2]
