"""The database: connections, transactions, and migration on first use."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, ClassVar, Literal

from filelock import FileLock
from sqlalchemy import (
    JSON,
    URL,
    Connection,
    Double,
    Engine,
    MetaData,
    NullPool,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

from app import dialects
from app.errors import NotFound
from app.settings import settings
from phonoscope.errors import PhonoscopeError

_BUSY_SECONDS = 60
_MOMENT_SECONDS = 0.05
_CHECKPOINT_TRIES = 20

# The code checks and then writes, which is right only if writers take turns. SQLite makes them, and
# on PostgreSQL these advisory locks do. A job's results and listeners' answers share no rows, so
# there neither waits for the other. "one row" is for statements that are right by themselves.
Lane = Literal["all", "results", "listening", "one row"]
_MIGRATION, _RESULTS, _LISTENING = range(0x50484F00, 0x50484F03)
_LOCKS: dict[Lane, tuple[int, ...]] = {
    "all": (_RESULTS, _LISTENING),
    "results": (_RESULTS,),
    "listening": (_LISTENING,),
    "one row": (),
}
# Threads of one process queue here: SQLite polls for its write lock with growing sleeps, and
# PostgreSQL would spend a connection on each.
_turns: dict[Lane, AbstractContextManager[object]] = {lane: threading.RLock() for lane in _LOCKS}


def now() -> datetime:
    """UTC without a zone, as every time column holds it."""
    return datetime.now(UTC).replace(tzinfo=None)


Key = Annotated[int, mapped_column(primary_key=True)]
CreatedAt = Annotated[datetime, mapped_column(default=now)]
Json = dict[str, Any]
# Without this SQLite gives a deleted row's id to the next row.
STABLE_IDS = {"sqlite_autoincrement": True}


class Table(DeclarativeBase):
    type_annotation_map: ClassVar = {Json: JSON, list[Any]: JSON, float: Double}
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )


def get[Row: Table](db: Session, table: type[Row], key: int) -> Row:
    row = db.get(table, key) if 0 <= key < 2**31 else None
    if row is None:
        raise NotFound(f"there is no {table.__name__.lower()} {key}")
    return row


@contextmanager
def reading() -> Iterator[Session]:
    """Sees the database as it was at the first query."""
    with Session(engine()) as db:
        yield db


@contextmanager
def writing(lane: Lane = "all") -> Iterator[Session]:
    """A transaction that is on disk when the block ends. Answer the user only after it."""
    writer = engine().execution_options(immediate=True)
    is_sqlite = writer.name == "sqlite"
    with (
        _turns["all" if is_sqlite else lane],
        Session(writer, expire_on_commit=False) as db,
        db.begin(),
    ):
        if not is_sqlite:
            # A snapshot would date from before the lock was granted.
            connection = db.connection(execution_options={"isolation_level": "READ COMMITTED"})
            _lock(connection, *_LOCKS[lane])
        yield db


def forget_old_pages() -> None:
    """After erasing: SQLite's write-ahead log would keep what was deleted."""
    if engine().name != "sqlite":
        return
    # While a checkpoint waits for a reader, such as a backup, it holds up every vote.
    with closing(
        sqlite3.connect(str(engine().url.database), timeout=_MOMENT_SECONDS)
    ) as connection:
        for _ in range(_CHECKPOINT_TRIES):
            is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_busy:
                return
            time.sleep(_MOMENT_SECONDS)


def _lock(connection: Connection, *keys: int) -> None:
    for key in keys:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({key})")


def database_url() -> URL:
    embedded = URL.create("sqlite", database=str(settings().home / "phonoscope.db"))
    return _with_driver(settings().database_url or embedded)


def _with_driver(given: str | URL) -> URL:
    url = make_url(given)
    is_plain = url.drivername in ("postgres", "postgresql")
    return url.set(drivername="postgresql+psycopg") if is_plain else url


@cache
def engine() -> Engine:
    url = database_url()
    with FileLock(settings().home / "migration.lock"):
        migrate(url)
    return connect(url, foreign_keys=True, pool_size=10, max_overflow=-1)


def connect(url: str | URL, foreign_keys: bool, **options: Any) -> Engine:
    url = _with_driver(url)
    if url.get_backend_name() != "sqlite":
        options |= {
            "isolation_level": "REPEATABLE READ",
            "pool_pre_ping": True,
            "json_serializer": dialects.to_strict_json,
        }
        url = url.update_query_dict({"connect_timeout": str(url.query.get("connect_timeout", 10))})
    options["json_deserializer"] = dialects.from_strict_json  # A restore brings it to SQLite too.
    # Parameters in an error would carry listeners' keys into the log.
    made = create_engine(url, hide_parameters=True, **options)
    event.listen(made, "handle_error", dialects.explain_failure, retval=True)
    if made.name != "sqlite":
        return made

    @event.listens_for(made, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # We say BEGIN ourselves.
        connection.execute(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")
        for pragma in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "secure_delete=ON",
            f"foreign_keys={foreign_keys}",
        ):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(made, "begin")
    def begin(connection: Connection) -> None:
        # A reader that turns writer fails at once if another has written, whatever the timeout.
        immediate = connection.get_execution_options().get("immediate")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if immediate else "BEGIN")

    return made


def migrate(url: str | URL, revision: str = "head") -> None:
    from alembic import command, util
    from alembic.config import Config

    config = Config()
    config.set_main_option(
        "script_location", str(files("phonoscope_migrations")).replace("%", "%%")
    )
    # With foreign keys on, rebuilding a SQLite table deletes its children: here, the votes.
    with connect(url, foreign_keys=False, poolclass=NullPool).connect() as connection:
        if connection.dialect.name != "sqlite":
            # Other machines start at the same moment, and a file lock may not reach them.
            _lock(connection.execution_options(isolation_level="READ COMMITTED"), _MIGRATION)
        else:
            connection.begin()
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, revision)
        except util.CommandError as error:
            raise PhonoscopeError(
                f"the database was written by a newer Phonoscope; upgrade this one ({error})"
            ) from error
        connection.commit()
