"""Data folders for the tests. All speech in them is synthesised, and all votes are simulated."""

import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings as hypothesis

from app import scripting
from app.database import engine
from app.demo.speech import synthesise_corpus
from app.jobs import short
from app.jobs.broker import celery
from app.settings import settings
from app.web.application import create_app
from phonoscope.progress import unreported
from tests.helpers import new_token

hypothesis.register_profile("quick", derandomize=True, max_examples=40, deadline=None)
hypothesis.load_profile("quick")


@contextmanager
def data_folder(path):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("PHONOSCOPE_")]:
            if name != "PHONOSCOPE_ENCODER":
                patch.delenv(name)
        patch.setenv("PHONOSCOPE_HOME", str(path))
        for cached in (settings, engine, celery):
            cached.cache_clear()
        yield path
        if engine.cache_info().currsize:
            engine().dispose()


@pytest.fixture(autouse=True)
def home(tmp_path_factory):
    """No test can reach the data folder of whoever runs it."""
    with data_folder(tmp_path_factory.mktemp("home")) as path:
        yield path


@pytest.fixture(scope="session")
def speech(tmp_path_factory):
    """`learners` with errors planted, and `natives` without."""
    folder = tmp_path_factory.mktemp("speech")
    synthesise_corpus(folder / "learners", 6, 6, unreported)
    synthesise_corpus(folder / "natives", 3, 5, unreported, seed=1, errors=False)
    return folder


@pytest.fixture(scope="session")
def finished_home(speech, tmp_path_factory):
    with data_folder(tmp_path_factory.mktemp("finished")) as path:
        scripting.import_corpus(speech / "learners", "learners", synthetic=True)
        scripting.import_corpus(speech / "natives", "natives", synthetic=True, native=True)
        return path, scripting.discover("learners", k=50)


@pytest.fixture
def run(finished_home, home):
    """Fills the test's data folder with two corpora and a run, and gives that run's report."""
    path, report = finished_home
    shutil.copytree(path, home, dirs_exist_ok=True)
    return report


@pytest.fixture(scope="session")
def application():
    return create_app()


@pytest.fixture
def stranger(application):
    return TestClient(application)


@pytest.fixture
def api(application, request):
    if "run" in request.fixturenames:
        request.getfixturevalue("run")  # It replaces the database, so it must come first.
    headers = {"Authorization": f"Bearer {new_token()}"}
    return TestClient(application, base_url="http://testserver/api/v1", headers=headers)


@pytest.fixture
def short_worker(api):
    """Answers short requests in a thread, which spares a process that would load the model."""
    import worker.tasks  # noqa: F401

    ended = threading.Event()

    def answer_all():
        while not ended.wait(short.POLLING_SECONDS):
            short.answer_next()

    thread = threading.Thread(target=answer_all)
    thread.start()
    yield
    ended.set()
    thread.join()


@pytest.fixture
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real speech in ../shared/data is not here")
    return folder
