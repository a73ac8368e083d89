import json
import math
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from app import store, uploads
from app.corpora.requests import ImportRequest
from app.custody import backup
from app.custody.folders import FOLDERS, files_in
from app.custody.locks import files_in_use, files_to_ourselves
from app.database import engine, reading, writing
from app.errors import Conflict
from app.jobs import service as jobs
from app.jobs.tables import Job
from app.listening import enrolment
from app.listening.tables import Listener
from phonoscope.errors import PhonoscopeError
from phonoscope.progress import unreported
from tests.folders import data_folder
from tests.helpers import answer, new_token, phonoscope, tone_study, write_files
from tests.released.folders import assert_answers_as_recorded, client_of, open_first_release
from tests.service import listeners


def contents(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != backup.MANIFEST}


def rewrite(file, changes):
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | changes
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.only_on("sqlite")
def test_everything_goes_to_postgresql_and_back_and_no_id_is_given_twice(
    application, tmp_path, new_postgresql
):
    api, record = open_first_release(application, tmp_path)
    engine()  # It migrates, which a backup does not.
    phonoscope("backup", tmp_path / "0.zip")
    for step, url in enumerate((new_postgresql(), "")):
        with data_folder(tmp_path / f"home-{step}", url):
            phonoscope("restore", tmp_path / f"{step}.zip")
            assert_answers_as_recorded(api, record)
            phonoscope("backup", tmp_path / f"{step + 1}.zip")
            assert contents(tmp_path / f"{step + 1}.zip") == contents(tmp_path / "0.zip")
            assert enrolment.preview(1).id == 6  # The fifth withdrew.


def test_a_backup_is_of_one_moment_and_holds_up_no_vote(api, tmp_path):
    study = tone_study(api)
    listener = listeners.Listener(api, study).vote(2)
    before = listeners.votes_of(api, study)

    def vote_meanwhile(stage, done, total):
        if done == 3:
            listener.vote()
            with pytest.raises(Conflict, match="a backup is using"), files_to_ourselves():
                pass

    backup.back_up(tmp_path / "b.zip", vote_meanwhile)
    assert len(listeners.votes_of(api, study)) == 4
    phonoscope("restore", tmp_path / "b.zip", "--replace")
    assert listeners.votes_of(api, study) == before
    with reading() as db:
        assert db.scalar(select(Listener.answered)) == 2


@pytest.mark.only_on("sqlite")
def test_what_only_sqlite_can_hold_goes_to_postgresql_and_back(api, tmp_path, new_postgresql):
    with writing() as db:
        db.add(Job(kind="import", title="a\0b", request={"n": [math.nan, math.inf, "NaN"]}))
    phonoscope("backup", tmp_path / "b.zip")
    for step, url in enumerate((new_postgresql(), "")):
        with data_folder(tmp_path / f"home-{step}", url):
            phonoscope("restore", tmp_path / "b.zip")
            with reading() as db:
                job = db.get(Job, 1)
            assert (job.title, str(job.request)) == ("ab", "{'n': [nan, inf, 'NaN']}")
            phonoscope("backup", tmp_path / "b.zip")


def test_a_withdrawal_does_not_wait_for_a_backup_with_the_votes_behind_it(api, tmp_path):
    study = tone_study(api)
    leaving, staying = (listeners.Listener(api, study).vote() for _ in range(2))

    def meanwhile(stage, done, total):
        if (stage, done) == ("Copying tables", 0):
            # Only a deadlock takes this long: the backup goes on once this returns.
            pool.submit(enrolment.withdraw, leaving.screen["key"]).result(timeout=30)
            staying.vote()

    with ThreadPoolExecutor() as pool:
        backup.back_up(tmp_path / "b.zip", meanwhile)
    assert len(listeners.votes_of(api, study)) == 2


def test_a_database_that_is_not_the_folders_does_not_replace_a_backup(api, home, tmp_path):
    tone_study(api)
    phonoscope("backup", tmp_path / "b.zip")
    before = contents(tmp_path / "b.zip")
    with data_folder(home, f"sqlite:///{tmp_path / 'other.db'}"):
        new_token()
        with pytest.raises(Conflict, match="PHONOSCOPE_DATABASE_URL"):
            phonoscope("backup", tmp_path / "b.zip")
    assert contents(tmp_path / "b.zip") == before


def test_data_is_replaced_only_when_asked_and_then_wholly(application, api, tmp_path):
    phonoscope("backup", tmp_path / "empty.zip")
    tone_study(api)
    with pytest.raises(Conflict, match="already holds data"):
        phonoscope("restore", tmp_path / "empty.zip")
    with pytest.raises(Conflict, match="a job is using"), files_in_use():
        phonoscope("restore", tmp_path / "empty.zip", "--replace")
    assert answer(api.get("studies"))["total"] == 1
    later = client_of(application, new_token("later"))
    phonoscope("restore", tmp_path / "empty.zip", "--replace")
    assert answer(api.get("studies"))["total"] == 0
    assert later.get("studies").status_code == 401
    assert not list(files_in(*FOLDERS))


def test_a_waiting_job_finds_its_upload_in_the_new_folder(tmp_path):
    folder = write_files(uploads.folder_of("abc"), {"files/é.wav": b"sound"})
    jobs.submit("import", "Import", ImportRequest(path=folder / "files", name="x", upload="abc"))
    phonoscope("backup", tmp_path / "b.zip")
    with data_folder(tmp_path / "élsewhere"):
        phonoscope("restore", tmp_path / "b.zip")
        with reading() as db:
            path = ImportRequest(**db.scalar(select(Job)).request).path
        assert path.is_relative_to(tmp_path / "élsewhere")
        assert (path / "é.wav").read_bytes() == b"sound"


def test_a_backup_starts_again_if_a_job_ends_and_takes_its_upload(tmp_path, monkeypatch):
    folder = write_files(uploads.folder_of("abc"), {"files/a.wav": b"sound"})
    job = jobs.submit("import", "Import", ImportRequest(path=folder, name="x", upload="abc"))
    now = backup.now

    def end_the_job():
        with writing() as db:
            db.get(Job, job.id).state = "done"
        uploads.remove("abc")
        return now()

    monkeypatch.setattr(backup, "now", end_the_job)
    phonoscope("backup", tmp_path / "b.zip")
    assert b'"done"' in contents(tmp_path / "b.zip")["tables/jobs.jsonl"].splitlines()[1]


@pytest.mark.parametrize("harm", ["cut", "flipped", "climbing", "newer"])
def test_a_bad_backup_is_refused_and_changes_nothing(api, home, tmp_path, harm):
    file = tmp_path / "b.zip"
    store.put_bytes("runs", b"a stored file")
    manifest = backup.back_up(file, unreported).model_dump(mode="json")
    tone_study(api)
    stored = set(files_in(*FOLDERS))
    if harm == "cut":
        file.write_bytes(file.read_bytes()[:-30])
    elif harm == "flipped":
        file.write_bytes(file.read_bytes().replace(b"a stored file", b"a stored fila"))
    elif harm == "climbing":
        rewrite(file, {"files/clips/../../escaped": b"x"})
    else:
        rewrite(file, {backup.MANIFEST: json.dumps(manifest | {"revision": "9999"})})
    cause = {"cut": "not a whole", "newer": "newer Phonoscope"}.get(harm, "damaged")
    with pytest.raises(PhonoscopeError, match=cause):
        phonoscope("restore", file, "--replace")
    assert answer(api.get("studies"))["total"] == 1
    assert set(files_in(*FOLDERS)) == stored
    assert not (home / "escaped").exists()


@pytest.mark.only_on("sqlite")
def test_a_backup_is_private_and_replaces_only_another_backup(tmp_path):
    with pytest.raises(PhonoscopeError, match="nothing to back up"):
        phonoscope("backup", tmp_path / "b.zip")
    new_token()
    for _ in range(2):
        phonoscope("backup", tmp_path / "b.zip")
    assert (tmp_path / "b.zip").stat().st_mode & 0o077 == 0
    write_files(tmp_path, {"thesis.tex": "years of work"})
    with pytest.raises(PhonoscopeError, match="not a backup"):
        phonoscope("backup", tmp_path / "thesis.tex")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["b.zip", "thesis.tex"]
