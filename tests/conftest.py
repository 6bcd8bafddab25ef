import os
from contextlib import ExitStack
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from tests.support.crib import Crib
from tests.support.kinds import checkout_with_incidents
from tests.support.model import fetch_default_model
from tests.support.postgres import PostgresServer
from tests.support.programs import need, run_toolcrib
from tests.support.stdio import StdioServer
from toolcrib.clients import all_clients

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

# A test here that opens the store runs on both back ends, unless it is marked `sqlite_only`.
ON_BOTH_BACK_ENDS = (
    "tests/store/",
    "tests/recall/",
    "tests/capture/test_storing.py",
    "tests/modules/memory/",
    "tests/modules/trace/",
    "tests/modules/session/test_hooks.py",
    "tests/modules/session/test_lessons.py",
    "tests/server/test_approvals.py",
    "tests/server/test_binding.py",
    "tests/server/test_context.py",
    "tests/interfaces/test_http.py",
    "tests/interfaces/dashboard/test_api.py",
)


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_only: is about the SQLite file, or the index kept beside it")


def pytest_generate_tests(metafunc):
    used = set(metafunc.fixturenames)
    if (
        metafunc.definition.nodeid.startswith(ON_BOTH_BACK_ENDS)
        and "project" in used
        and "postgres" not in used  # such a test picks its own stores
        and not metafunc.definition.get_closest_marker("sqlite_only")
    ):
        metafunc.parametrize("back_end", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    """Makes an empty folder. pytest's own way lists all earlier ones first, which adds up over thousands of tests."""
    parent, numbers = tmp_path_factory.mktemp("folders").resolve(), count()

    def make(name):
        (folder := parent / f"{name}{next(numbers)}").mkdir(mode=0o700)
        return folder

    return make


@pytest.fixture(autouse=True)
def home(new_folder, monkeypatch):
    """A fresh home for every test, with no embedder and none of the developer's settings."""
    for name in list(os.environ):
        if name.startswith(("TOOLCRIB_", "CLAUDE_", "LME_", "AGENTIC_MEMORY_")):
            monkeypatch.delenv(name)
    path = new_folder("home")
    monkeypatch.setenv("TOOLCRIB_HOME", str(path))
    monkeypatch.setenv("TOOLCRIB_EMBEDDER", "none")
    monkeypatch.setenv("TOOLCRIB_HOOK_WAIT_MS", "20000")  # or a busy machine could pass for an outage
    return path


@pytest.fixture
def user(tmp_path_factory, monkeypatch):
    """An empty home folder, in which no client is set up."""
    folder = tmp_path_factory.mktemp("user")
    for name in list(os.environ):
        if name.startswith(tuple(prefix for client in all_clients() for prefix in client.variables)):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture(scope="session")
def postgres():
    """One real server for the whole run."""
    pytest.importorskip("psycopg")
    with PostgresServer(need("initdb")) as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """An empty store."""
    yield (url := postgres.empty_store())
    postgres.drop(url)


@pytest.fixture
def back_end(request, home, monkeypatch):
    """`sqlite` or `postgres`: where this test's store is."""
    name = getattr(request, "param", "sqlite")
    if name == "postgres":
        monkeypatch.setenv("TOOLCRIB_STORE", request.getfixturevalue("postgres_url"))
    return name


@pytest.fixture
def second_store(request, back_end, tmp_path):
    """The location of another empty store on the same back end."""
    if back_end == "sqlite":
        yield str(tmp_path / "second.db")
    else:
        server = request.getfixturevalue("postgres")
        yield (url := server.empty_store())
        server.drop(url)


@pytest.fixture
def project(new_folder, back_end):
    """The project folder that `crib`, `serve` and `cli` start in."""
    return new_folder("project")


@pytest.fixture
def make_crib(project):
    """Opens in-process toolboxes on the test's home: `make_crib(mode="auto", allow_host=[...])`."""
    with ExitStack() as stack:
        yield lambda cwd=project, **flags: stack.enter_context(Crib(cwd, {"mode": "permissive"} | flags))


@pytest.fixture
def crib(make_crib):
    return make_crib()


@pytest.fixture
def serve(project):
    """Starts real server processes on the test's home: `serve("--mode", "auto", env={...})`."""
    with ExitStack() as stack:
        yield lambda *flags, cwd=project, **options: stack.enter_context(StdioServer(flags, cwd, **options))


@pytest.fixture
def cli(project):
    """Runs the toolcrib command, and returns the finished process."""
    return lambda *words, cwd=project, **options: run_toolcrib(*words, cwd=cwd, **options)


@pytest.fixture
def with_model(monkeypatch):
    """Use the default embedding model, fetching it once."""
    monkeypatch.delenv("TOOLCRIB_EMBEDDER")
    fetch_default_model()


@pytest.fixture(scope="session")
def with_incidents(tmp_path_factory):
    """The environment that runs a copy of toolcrib with one more kind."""
    return checkout_with_incidents(tmp_path_factory.mktemp("checkout"))
