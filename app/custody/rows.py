"""Any revision's tables as lines of JSON, which SQLite and PostgreSQL both give and take."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import islice
from typing import Any

from sqlalchemy import (
    JSON,
    Column,
    Connection,
    DateTime,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    cast,
    column,
    func,
    select,
    table,
    text,
)
from sqlalchemy.dialects.postgresql import REGCLASS

from app.dialects import made_strict

# Their rows mean something only to the processes that are running.
TRANSIENT = ("errands", "workers")
_BATCH = 5000
_READERS: dict[type, Callable[[str], object]] = {
    DateTime: datetime.fromisoformat,
    LargeBinary: bytes.fromhex,
}


def tables_of(connection: Connection) -> list[Table]:
    """As the database has them, parents first."""
    metadata = MetaData()
    metadata.reflect(connection)
    return [each for each in metadata.sorted_tables if each.name != "alembic_version"]


def lines_of(connection: Connection, source: Table) -> Iterator[bytes]:
    """The names of the columns, then the rows, a batch to a line."""
    yield json.dumps(source.columns.keys()).encode() + b"\n"
    # JSON travels as its text, which keeps its null apart from SQL's.
    columns = [cast(each, Text) if isinstance(each.type, JSON) else each for each in source.columns]
    query = select(*columns).order_by(*source.primary_key)
    if source.name in TRANSIENT:
        return
    rows = iter(connection.execute(query.execution_options(yield_per=_BATCH)))
    while batch := list(map(tuple, islice(rows, _BATCH))):
        yield json.dumps(batch, default=_as_text).encode() + b"\n"


def _as_text(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else value.hex()


def load(
    connection: Connection, target: Table, lines: Iterable[bytes], edit_json: Callable[[str], str]
) -> None:
    batches = map(json.loads, lines)
    columns = [target.columns[name] for name in next(batches)]
    readers: dict[type, Callable[[str], object]] = _READERS | {JSON: edit_json}
    if connection.dialect.name != "sqlite":
        # PostgreSQL refuses NaN in JSON and NUL in text, both of which SQLite holds.
        readers[JSON] = lambda record: made_strict(edit_json(record))
        readers[String] = lambda written: written.replace("\0", "")
    read = {
        place: reader
        for place, each in enumerate(columns)
        for kind, reader in readers.items()
        if isinstance(each.type, kind)
    }
    for batch in batches:
        for place, reader in read.items():
            for row in batch:
                row[place] = None if row[place] is None else reader(row[place])
        _insert(connection, target, columns, batch)


def _insert(
    connection: Connection, target: Table, columns: list[Column[Any]], rows: list[list[Any]]
) -> None:
    names = [each.name for each in columns]
    if connection.dialect.name == "sqlite":
        as_text = (column(c.name, None if isinstance(c.type, JSON) else c.type) for c in columns)
        values = [dict(zip(names, row, strict=True)) for row in rows]
        connection.execute(table(target.name, *as_text).insert(), values)
        return
    quote = connection.dialect.identifier_preparer.quote
    statement = f"COPY {quote(target.name)} ({', '.join(map(quote, names))}) FROM STDIN"
    with closing(connection.connection.cursor()) as cursor, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row(row)


def empty(connection: Connection, tables: list[Table]) -> None:
    if connection.dialect.name == "sqlite":
        for each in reversed(tables):
            connection.execute(each.delete())
    else:
        names = map(connection.dialect.identifier_preparer.format_table, tables)
        connection.execute(text(f"TRUNCATE {', '.join(names)}"))


def last_ids(connection: Connection, tables: list[Table]) -> dict[str, int]:
    """The highest id that each table has given, which may be a deleted row's."""
    if connection.dialect.name == "sqlite":
        return dict(connection.execute(text("SELECT name, seq FROM sqlite_sequence")).all())
    return {
        each.name: connection.scalar(select(func.pg_sequence_last_value(_sequence(each, key)))) or 0
        for each in tables
        if (key := each.autoincrement_column) is not None
    }


def resume_ids(connection: Connection, tables: list[Table], last: dict[str, int]) -> None:
    """No id is given twice: a new listener must not take an erased one's code."""
    for each in tables:
        if (key := each.autoincrement_column) is None:
            continue
        highest = max(last.get(each.name, 0), connection.scalar(select(func.max(key))) or 0)
        if connection.dialect.name == "sqlite":
            given = {"name": each.name, "last": highest}
            connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), given)
            connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), given)
        else:
            # Sequences ignore a rollback, so one is never set back.
            sequence = _sequence(each, key)
            reached = func.greatest(highest, func.pg_sequence_last_value(sequence))
            connection.execute(select(func.setval(sequence, func.nullif(reached, 0))))


def _sequence(owner: Table, key: Column[int]) -> Any:
    return cast(func.pg_get_serial_sequence(owner.name, key.name), REGCLASS)
