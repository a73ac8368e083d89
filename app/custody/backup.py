"""A backup: one zip of the database at one moment, and of the files that it then named."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection, NullPool

from app.custody import rows
from app.custody.folders import SHELVES, WORK_FOLDERS, files_in, require_no_audio
from app.custody.locks import files_in_use
from app.database import connect, database_url, now
from app.settings import settings
from phonoscope import __version__
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import Progress

MANIFEST = "phonoscope-backup.json"


class Manifest(BaseModel):
    version: str
    revision: str  # of the database
    made_at: datetime
    home: str  # jobs name their uploads by paths in it
    last_ids: dict[str, int]
    files: int


class _JobEnded(Exception):
    """It took away files that the rows being copied may still name."""


def back_up(target: Path, progress: Progress) -> Manifest:
    """The database is read as it is, unmigrated: a backup may be the step before an upgrade."""
    if target.is_dir():
        raise PhonoscopeError(f"{target} is a folder; name a file, such as {target / 'backup.zip'}")
    if not target.parent.is_dir():
        raise PhonoscopeError(f"there is no folder {target.parent}")
    if target.exists() and target.stat().st_size:
        try:
            with opened(target):
                pass
        except PhonoscopeError:
            raise PhonoscopeError(f"{target} exists and is not a backup, so it is kept") from None
    descriptor, partial = tempfile.mkstemp(".partial", f"{target.name}.", target.parent)
    try:
        with files_in_use("a backup"), os.fdopen(descriptor, "wb") as file:
            manifest = None
            while manifest is None:
                file.seek(0)
                file.truncate()
                with (
                    suppress(_JobEnded),
                    ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as z,
                ):
                    manifest = _fill(z, progress)
            file.flush()
            os.fsync(file.fileno())
        Path(partial).replace(target)
    finally:
        Path(partial).unlink(missing_ok=True)
    return manifest


def _fill(archive: ZipFile, progress: Progress) -> Manifest:
    home = settings().home

    def add(path: Path) -> None:
        # Sound and arrays shrink too little to be worth the time.
        archive.write(path, f"files/{path.relative_to(home).as_posix()}", ZIP_STORED)

    at_work = set(files_in(*WORK_FOLDERS))
    with _snapshot() as (connection, revision):
        made_at = now()
        for path in sorted(at_work.union(files_in(*WORK_FOLDERS))):
            try:
                add(path)
            except FileNotFoundError:
                raise _JobEnded from None
        last_ids = write_tables(archive, connection, progress)
    if not any(last_ids.get(table) for table in ("corpora", "studies", "jobs")):
        require_no_audio()
    # A file is stored before the row that names it, so all that those rows name are here by now.
    stored = [path for path in files_in(*SHELVES) if path.suffix != ".partial"]
    for done, path in enumerate(stored):
        progress("Copying files", done, len(stored))
        add(path)
    manifest = Manifest(
        version=__version__,
        revision=revision,
        made_at=made_at,
        home=str(home),
        last_ids=last_ids,
        files=sum(name.startswith("files/") for name in archive.namelist()),
    )
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    return manifest


def write_tables(archive: ZipFile, connection: Connection, progress: Progress) -> dict[str, int]:
    """Gives the last id of each."""
    tables = rows.tables_of(connection)
    for done, table in enumerate(tables):
        progress("Copying tables", done, len(tables))
        with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as member:
            member.writelines(rows.lines_of(connection, table))
    return rows.last_ids(connection, tables)


@contextmanager
def _snapshot() -> Iterator[tuple[Connection, str]]:
    """A connection that sees no later write and holds none up, and its database's revision."""
    with connect(database_url(), foreign_keys=True, poolclass=NullPool).connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
        if revision is None:
            raise PhonoscopeError(
                f"there is nothing to back up: {settings().home} has not been used yet"
            )
        if revision not in revisions():
            raise PhonoscopeError(
                "the database was written by a newer Phonoscope; upgrade this one"
            )
        yield connection, revision


def revisions() -> list[str]:
    """Those that this release knows, the newest first."""
    scripts = ScriptDirectory(str(files("phonoscope_migrations")))
    return [script.revision for script in scripts.walk_revisions()]


@contextmanager
def opened(source: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    try:
        archive = ZipFile(source)
        manifest = Manifest.model_validate_json(archive.read(MANIFEST))
    except BadZipFile, KeyError, ValidationError:
        raise PhonoscopeError(f"{source} is not a whole Phonoscope backup") from None
    with archive:
        yield archive, manifest
