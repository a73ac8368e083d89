"""Restoring a backup. A service that runs meanwhile sees the old data, and then all of the new."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from sqlalchemy import URL, Connection, NullPool, select
from sqlalchemy.orm import Session

from app.accounts.service import any_has_password
from app.custody import rows
from app.custody.backup import Manifest, opened, revisions, write_tables
from app.custody.folders import FOLDERS, files_in
from app.custody.locks import files_to_ourselves
from app.database import connect, migrate, reading, writing
from app.errors import Conflict
from app.settings import settings
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress


def restore(source: Path, progress: Progress, replace: bool = False) -> Manifest:
    home = settings().home
    with ExitStack() as stack:
        archive, manifest = stack.enter_context(opened(source))
        if manifest.revision not in revisions():
            raise PhonoscopeError(
                f"{source} was written by a newer Phonoscope ({manifest.version}); upgrade this one"
            )
        stack.enter_context(files_to_ourselves())
        with reading() as db:
            _require_room(db, replace)
        for interrupted in home.glob("restoring-*"):
            shutil.rmtree(interrupted)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory("", "restoring-", home)))
        try:
            unpacked = _unpack(archive, scratch, progress)
            last_ids = manifest.last_ids
            if manifest.revision != revisions()[0]:
                upgraded = stack.enter_context(ZipFile(scratch / "tables.zip", "w"))
                last_ids = _upgrade(archive, manifest, scratch, upgraded, progress)
                archive = upgraded
            with writing() as db:
                _require_room(db, replace)
                load_tables(db.connection(), archive, last_ids, _mover(manifest.home), progress)
                # Files come before the rows that name them commit, as everywhere.
                for name in unpacked:
                    (home / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(scratch / name, home / name)
        except (BadZipFile, zlib.error, EOFError, KeyError) as error:
            raise PhonoscopeError(
                f"{source} is damaged, so nothing was restored: {error}"
            ) from error
        for replaced in set(files_in(*FOLDERS)) - {home / name for name in unpacked}:
            replaced.unlink()
    return manifest


def _require_room(db: Session, replace: bool) -> None:
    """`serve` makes an account on its first start. With no password, that is nobody's data."""
    tables = (
        t
        for t in rows.tables_of(db.connection())
        if t.name not in ("accounts", "credentials", *rows.TRANSIENT)
    )
    if not replace and (
        any_has_password(db)
        or any(files_in(*FOLDERS))
        or any(db.execute(select(table).limit(1)).first() for table in tables)
    ):
        raise Conflict(
            f"{settings().home} or its database already holds data; restore into an empty one, or"
            " give --replace to lose what is there"
        )


def _unpack(archive: ZipFile, scratch: Path, progress: Progress) -> list[str]:
    names = [n.removeprefix("files/") for n in archive.namelist() if n.startswith("files/")]
    for done, name in enumerate(names):
        progress("Unpacking files", done, len(names))
        parts = PurePosixPath(name.replace("\\", "/")).parts
        if len(parts) < 2 or parts[0] not in FOLDERS or ".." in parts:
            raise BadZipFile(f"{name!r} has no place in a data folder")
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        with archive.open(f"files/{name}") as member, (scratch / name).open("wb") as file:
            shutil.copyfileobj(member, file)
            file.flush()
            os.fsync(file.fileno())
    return names


def _upgrade(
    old: ZipFile, manifest: Manifest, scratch: Path, new: ZipFile, progress: Progress
) -> dict[str, int]:
    """An older release's tables go through the migrations in a database of their own."""
    url = URL.create("sqlite", database=str(scratch / "upgrading.db"))
    database = connect(url, foreign_keys=True, poolclass=NullPool)
    migrate(url, manifest.revision)
    with database.begin() as connection:
        load_tables(connection, old, manifest.last_ids, str, progress)
    migrate(url)
    with database.begin() as connection:
        last_ids = write_tables(new, connection, progress)
    # Rebuilding a SQLite table forgets the ids of its deleted rows.
    return {name: max(last, manifest.last_ids.get(name, 0)) for name, last in last_ids.items()}


def load_tables(
    connection: Connection,
    archive: ZipFile,
    last_ids: dict[str, int],
    edit_json: Callable[[str], str],
    progress: Progress,
) -> None:
    tables = rows.tables_of(connection)
    rows.empty(connection, tables)
    for done, table in enumerate(tables):
        progress("Loading tables", done, len(tables))
        with archive.open(f"tables/{table.name}.jsonl") as member:
            rows.load(connection, table, member, edit_json)
    rows.resume_ids(connection, tables, last_ids)


def _mover(old_home: str) -> Callable[[str], str]:
    """Points the requests of unfinished jobs to where their uploads now lie."""
    old, new = (json.dumps(str(Path(home, "uploads")))[:-1] for home in (old_home, settings().home))
    return lambda record: record.replace(old, new)
