"""One server serves all these tests. A test that changes anything has a project of its own."""

import pytest

from tests.interfaces.dashboard import sample
from tests.interfaces.dashboard.running import chromium, dashboard
from tests.support.crib import Crib

# Auto mode and `ask` must yield to a person's click, and a deny rule must not.
CONFIG = (
    'mode = "auto"\nask = ["write_memory_update"]\ndeny = ["write_memory_import", "write_commitment_checker_retire"]\n'
)


@pytest.fixture(scope="package")
def shared_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("dashboard")
    sample.fill(home, home)
    return home


@pytest.fixture(scope="package")
def served(shared_home, tmp_path_factory):
    start = tmp_path_factory.mktemp("start")
    (start / ".toolcrib.toml").write_text(CONFIG, encoding="utf-8")
    with dashboard(shared_home, start, "--project", sample.PROJECT) as running:
        yield running


@pytest.fixture
def agent(shared_home, project, request):
    """Writes to the served store, in a new project."""
    name = f"example.com/tests/{request.node.originalname}"
    with Crib(project, {"home": shared_home, "project": name, "author": "dev", "mode": "permissive"}) as crib:
        crib.call("read_commitment_checker_list")  # the dashboard opens no project that nothing has been in
        yield crib


@pytest.fixture(scope="module")
def context():
    """No longer than a file, because Playwright keeps an event loop running that other tests would meet."""
    pytest.importorskip("playwright")
    with chromium() as browser:
        yield browser.new_context(viewport={"width": 1360, "height": 860})


@pytest.fixture
def problems():
    """What the page has written to the console."""
    return []


@pytest.fixture
def tab(context, problems):
    with context.new_page() as page:
        page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        yield page
    assert not problems


@pytest.fixture
def page(tab, served):
    tab.goto(served.url)
    tab.locator("#head h1").wait_for()
    return tab
