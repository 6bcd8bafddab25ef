import os

import pytest

from tests.support.programs import git, make_repository
from tests.support.sessions import Session


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A home folder in which no client has been."""
    for name in list(os.environ):
        if name.startswith(("CODEX_", "GEMINI_", "COPILOT_", "OPENCODE", "XDG_")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    return tmp_path / "user"


@pytest.fixture
def transcripts(user):
    return user / ".claude" / "projects" / "shop"


@pytest.fixture
def session(transcripts, project):
    return lambda crib=None, cwd=project, **options: Session(transcripts, cwd, crib, **options)


@pytest.fixture
def repository(project):
    git(make_repository(project), "checkout", "-qB", "main")
    return project
