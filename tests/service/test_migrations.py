import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, text

from app.custody import backup, restoring
from app.database import connect, database_url, engine, migrate, writing
from app.tables import Table
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import unreported
from tests.folders import data_folder
from tests.helpers import phonoscope
from tests.released.folders import RELEASES, assert_answers_as_recorded, client_of, unpack
from tests.service.crawling import crawl


def test_the_migrations_make_exactly_the_tables_of_the_code():
    with engine().connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    with writing() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    engine.cache_clear()
    with pytest.raises(PhonoscopeError, match="newer Phonoscope"):
        engine()
    with pytest.raises(PhonoscopeError, match="newer Phonoscope"):
        phonoscope("backup", tmp_path / "b.zip")


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.stem)
def test_a_released_data_folder_opens_whole(
    release, application, stranger, database, request, tmp_path
):
    old, record = unpack(release, tmp_path)
    url = ""
    if database == "postgresql":
        # Its tables as that release would have left them there, for the migrations to work on.
        with data_folder(old):
            phonoscope("backup", tmp_path / "b.zip")
        migrate(url := request.getfixturevalue("new_postgresql")(), release.stem)
        with (
            backup.opened(tmp_path / "b.zip") as (archive, manifest),
            connect(url, True, poolclass=NullPool).begin() as connection,
        ):
            restoring.load_tables(connection, archive, manifest.last_ids, str, unreported)
    with data_folder(old, url):
        api = client_of(application, record["tokens"]["second"])
        assert_answers_as_recorded(api, record)
        form = {"name": "first", "password": record["password"]}
        assert stranger.post("/sign-in", data=form).url.path == "/"
        assert len(crawl(stranger, each_kind=1)) > 50
        unfinished = api.get("studies/1/listeners").json()["items"][3]
        screen = stranger.post(f"/listen/{unfinished['key']}/answers", json={"step": "resume"})
        ballot = {"option": "equal", "replays": 0, "response_ms": 900}
        ballot |= {"step": "trial", "trial": screen.json()["trial"]}
        stranger.post(f"/listen/{unfinished['key']}/answers", json=ballot)
        assert api.get("studies/1/listeners").json()["items"][3]["votes"] == unfinished["votes"] + 1


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.stem)
def test_a_released_schemas_backup_restores(release, application, home, tmp_path):
    old, record = unpack(release, tmp_path)
    here = database_url().render_as_string(hide_password=False)
    with data_folder(old):
        assert backup.back_up(tmp_path / "b.zip", unreported).revision == release.stem
    with data_folder(home, here):
        phonoscope("restore", tmp_path / "b.zip")
        assert_answers_as_recorded(client_of(application, record["tokens"]["first"]), record)


@pytest.mark.only_on("sqlite")
def test_sqlite_commits_reach_the_disk_and_keys_hold():
    with writing() as db:
        assert [db.scalar(text(f"PRAGMA {name}")) for name in ("synchronous", "foreign_keys")] == [
            2,
            1,
        ]
