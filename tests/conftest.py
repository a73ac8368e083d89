"""Data folders for the tests. All speech in them is synthesised, and all votes are simulated."""

import os
import pickle
import shutil
import threading
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from filelock import FileLock
from hypothesis import settings as hypothesis
from redis import Redis

from app import scripting
from app.database import migrate
from app.demo.speech import synthesise_corpus
from app.jobs import short
from app.web.application import create_app
from benchmarks import servers
from phonoscope.progress import unreported
from tests.folders import data_folder, fill_from
from tests.helpers import new_token

hypothesis.register_profile("quick", derandomize=True, max_examples=40, deadline=None)
hypothesis.load_profile("quick")

DATABASES = ("sqlite", "postgresql")


def pytest_addoption(parser):
    parser.addoption(
        "--database",
        choices=[*DATABASES, "both"],
        default="sqlite",
        help="where the service's tests run; postgresql starts PostgreSQL and Redis on loopback",
    )
    parser.addoption(
        "--keep-built", type=Path, metavar="FOLDER", help="keep the slow fixtures for the next run"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "only_on(database): it concerns this database alone")
    config.addinivalue_line("markers", "either_database: slow, so `both` runs it on one")


def pytest_generate_tests(metafunc):
    chosen, test = metafunc.config.getoption("database"), metafunc.definition
    if only := test.get_closest_marker("only_on"):
        databases = only.args
    elif chosen != "both":
        databases = () if chosen == "sqlite" or "library" in test.path.parts else (chosen,)
    elif test.path.parent.name == "service":
        databases = DATABASES[1:] if test.get_closest_marker("either_database") else DATABASES
    else:
        databases = ()
    if databases:
        metafunc.parametrize("database", databases, indirect=True)


@pytest.fixture
def database(request):
    return getattr(request, "param", "sqlite")


@pytest.fixture(scope="session")
def postgresql(pytestconfig):
    if not (servers.postgresql_programs() and shutil.which("redis-server")):
        leave = pytest.skip if pytestconfig.getoption("database") == "sqlite" else pytest.fail
        leave("PostgreSQL or Redis is not installed")
    with servers.postgresql(durable=False) as server:
        yield server


@pytest.fixture(scope="session")
def redis_url(postgresql):
    with servers.redis() as url:
        yield url


@pytest.fixture(scope="session")
def migrated(postgresql):
    migrate(url := postgresql.new_database())
    return url


@pytest.fixture
def new_postgresql(postgresql):
    """Call it for the URL of a new, empty database."""
    made = []

    def new(*copy_of):
        made.append(postgresql.new_database(*copy_of))
        return made[-1]

    yield new
    for url in made:
        postgresql.drop(url)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, database, request):
    """No test can reach the data folder of whoever runs it."""
    urls = []
    if database == "postgresql":
        new, migrated, broker = map(
            request.getfixturevalue, ("new_postgresql", "migrated", "redis_url")
        )
        with Redis.from_url(broker) as client:
            client.flushall()
        urls = [new(migrated), broker]
    with data_folder(tmp_path_factory.mktemp("home"), *urls) as path:
        yield path


@pytest.fixture(scope="session")
def built_once(tmp_path_factory, pytestconfig):
    """`built_once(name, build)` gives a folder and what `build(folder)` returned.

    Under pytest-xdist one process builds it, and the others wait. Nothing may change it afterwards.
    """
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    shared = (pytestconfig.getoption("keep_built") or shared).resolve()

    def once(name, build):
        folder, result = shared / f"{name}-built", shared / f"{name}.pickle"
        with FileLock(shared / f"{name}.lock"):
            if not result.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                result.write_bytes(pickle.dumps(build(folder)))
        return folder, pickle.loads(result.read_bytes())

    return once


@pytest.fixture(scope="session")
def speech(built_once):
    """`learners` with errors planted, and `natives` without."""

    def build(folder):
        synthesise_corpus(folder / "learners", 6, 6, unreported)
        synthesise_corpus(folder / "natives", 3, 5, unreported, seed=1, errors=False)

    return built_once("speech", build)[0]


@pytest.fixture(scope="session")
def finished_home(speech, built_once):
    def build(folder):
        with data_folder(folder):
            scripting.import_corpus(speech / "learners", "learners", synthetic=True)
            scripting.import_corpus(speech / "natives", "natives", synthetic=True, native=True)
            return scripting.discover("learners", k=50)

    return built_once("finished", build)


@pytest.fixture
def run(finished_home, home):
    """Fills the test's data folder with two corpora and a run, and gives that run's report."""
    path, report = finished_home
    fill_from(path)
    return report


@pytest.fixture(scope="session")
def application():
    return create_app()


@pytest.fixture
def stranger(application):
    return TestClient(application)


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("migrated") / "phonoscope.db"
    migrate(f"sqlite:///{file}")
    return file


@pytest.fixture
def api(application, database, home, migrated_file, request):
    if "run" in request.fixturenames:
        request.getfixturevalue("run")  # It replaces the database, so it must come first.
    if database == "sqlite" and not (home / migrated_file.name).exists():
        shutil.copy(migrated_file, home)  # Migrating takes longer than most tests.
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
