"""The database: connections, transactions, and migration on first use."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Annotated, Any, ClassVar, TypeVar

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
)
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

from app.errors import NotFound
from app.settings import settings
from phonoscope.errors import PhonoscopeError

_BUSY_SECONDS = 60
# SQLite polls for its write lock with growing sleeps; threads of one process queue here instead.
_sqlite_writer = threading.RLock()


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


Row = TypeVar("Row", bound=Table)


def get(db: Session, table: type[Row], key: int) -> Row:
    row = db.get(table, key) if 0 <= key < 2**31 else None
    if row is None:
        raise NotFound(f"there is no {table.__name__.lower()} {key}")
    return row


@contextmanager
def reading() -> Iterator[Session]:
    with Session(engine()) as db:
        yield db


@contextmanager
def writing() -> Iterator[Session]:
    """A transaction that is on disk when the block ends. Answer the user only after it."""
    writer = engine().execution_options(immediate=True)
    with (
        _sqlite_writer if writer.name == "sqlite" else nullcontext(),
        Session(writer, expire_on_commit=False) as db,
        db.begin(),
    ):
        yield db


@cache
def engine() -> Engine:
    home = settings().home
    url = settings().database_url or URL.create("sqlite", database=str(home / "phonoscope.db"))
    with FileLock(home / "migration.lock"):
        migrate(url)
    return connect(url, foreign_keys=True, pool_size=10, max_overflow=-1)


def connect(url: str | URL, foreign_keys: bool, **options: Any) -> Engine:
    made = create_engine(url, **options)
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
    with connect(url, foreign_keys=False, poolclass=NullPool).begin() as connection:
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, revision)
        except util.CommandError as error:
            raise PhonoscopeError(
                f"the database was written by a newer Phonoscope; upgrade this one ({error})"
            ) from error
