"""Pointing the code at a data folder, and filling one from another."""

import os
import shutil
from contextlib import contextmanager

import pytest
from sqlalchemy import URL, NullPool, delete, func, insert, select

from app.database import connect, database_url, engine, migrate, writing
from app.jobs.broker import celery
from app.settings import settings
from app.tables import Table


@contextmanager
def data_folder(path, database_url="", broker_url=""):
    try:
        with pytest.MonkeyPatch.context() as patch:
            for name in [name for name in os.environ if name.startswith("PHONOSCOPE_")]:
                if not name.endswith("_ENCODER"):
                    patch.delenv(name)
            patch.setenv("PHONOSCOPE_HOME", str(path))
            patch.setenv("PHONOSCOPE_DATABASE_URL", database_url)
            patch.setenv("PHONOSCOPE_BROKER_URL", broker_url)
            # A worker would otherwise starve beside the tests that run in parallel.
            patch.setenv("PHONOSCOPE_WORKER_NICENESS", "0")
            _forget_connections()
            yield path
    finally:
        _forget_connections()


def _forget_connections():
    if engine.cache_info().currsize:
        engine().dispose()
    for cached in (settings, engine, celery):
        cached.cache_clear()


def fill_from(folder):
    """Make the test's data folder a copy of `folder`, which was written on SQLite."""
    _forget_connections()
    home = settings().home
    shutil.copytree(folder, home, dirs_exist_ok=True)
    if database_url().get_backend_name() == "sqlite":
        return
    file = URL.create("sqlite", database=str(home / "phonoscope.db"))
    migrate(file)
    with connect(file, False, poolclass=NullPool).connect() as source, writing() as db:
        for table in reversed(Table.metadata.sorted_tables):
            db.execute(delete(table))
        for table in Table.metadata.sorted_tables:
            if rows := source.execute(select(table)).mappings().all():
                db.execute(insert(table), list(map(dict, rows)))
                if (key := table.autoincrement_column) is not None:
                    sequence = func.pg_get_serial_sequence(table.name, key.name)
                    db.execute(select(func.setval(sequence, func.max(key))))
    (home / "phonoscope.db").unlink()
