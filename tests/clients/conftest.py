import pytest

from tests.support.clients import Desk
from tests.support.programs import git, make_repository


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "user")


@pytest.fixture
def shop(tmp_path):
    folder = make_repository(tmp_path / "shop")
    (folder / "app.py").write_text("import shop_settings\n", encoding="utf-8")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Add the app")
    return folder
