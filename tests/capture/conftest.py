import pytest

from tests.support.programs import git, make_repository
from tests.support.sessions import Session


@pytest.fixture(autouse=True)
def transcripts(user):
    return user / ".claude" / "projects" / "shop"


@pytest.fixture
def session(transcripts, project):
    return lambda crib=None, cwd=project, **options: Session(transcripts, cwd, crib, **options)


@pytest.fixture
def repository(project):
    git(make_repository(project), "checkout", "-qB", "main")
    return project
