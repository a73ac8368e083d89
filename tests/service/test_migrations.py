import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from app.database import engine, writing
from app.tables import Table
from phonoscope.errors import PhonoscopeError


def test_the_migrations_make_exactly_the_tables_of_the_code():
    with engine().connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []


def test_a_database_from_a_newer_release_is_refused():
    with writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    engine.cache_clear()
    with pytest.raises(PhonoscopeError, match="newer Phonoscope"):
        engine()


def test_sqlite_commits_reach_the_disk_and_keys_hold():
    with writing() as db:
        assert [db.scalar(text(f"PRAGMA {name}")) for name in ("synchronous", "foreign_keys")] == [
            2,
            1,
        ]
