"""The browser's processes: when they start, and that they always end."""

import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.programs import need, run


def descendants(pid=None):
    return psutil.Process(pid).children(recursive=True)


def drivers(pid=None):
    """Playwright's processes, as against the parsers' workers."""
    return {child for child in psutil.Process(pid).children() if is_alive(child) and "run-driver" in child.cmdline()}


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def eventually(condition):
    end = time.monotonic() + 20
    while not condition() and time.monotonic() < end:
        time.sleep(0.05)
    return condition()


@pytest.fixture
def url(site):
    need("chromium")
    return site.page("/", "<script>document.write('built')</script>")


def test_two_servers_browse_and_leave_no_browser_however_they_end(serve, url):
    servers = [serve("--permissive", env={"OPENAI_API_KEY": "not-for-helpers"}) for _ in range(2)]
    assert not any(descendants(server.process.pid) for server in servers)
    for server in servers:
        server.begin("tools/call", {"name": "read_sensory_browse", "arguments": {"url": url}})
    assert [server.call("read_sensory_browse", url=url)["content"] for server in servers] == ["built", "built"]
    started = [process for server in servers for process in descendants(server.process.pid)]
    assert len(started) >= 4
    for process in started:
        with suppress(psutil.Error):
            assert "OPENAI_API_KEY" not in process.environ()
    servers[0].process.kill()
    servers[1].process.stdin.close()
    assert eventually(lambda: not any(map(is_alive, started)))


def test_recovers_when_the_browser_or_its_driver_dies(serve, url):
    server = serve("--permissive")
    for victim in (lambda driver: driver.children()[0], lambda driver: driver):
        assert server.call("read_sensory_browse", url=url)["content"] == "built"
        (driver,) = drivers(server.process.pid)
        earlier = [driver, *descendants(driver.pid)]
        victim(driver).kill()
    assert server.call("read_sensory_browse", url=url)["content"] == "built"
    assert eventually(lambda: not any(map(is_alive, earlier)))


def test_closes_when_idle_and_keeps_the_cookies(crib, site, url, monkeypatch):
    monkeypatch.setattr("toolcrib.access.browser.pool.IDLE_SECONDS", 1)
    before = set(descendants())
    site.handle("/me", lambda request: request.answer(f"{request.headers['Cookie']}", Set_Cookie="a=1"))
    assert crib.call("read_sensory_browse", url=f"{site.url}/me")["content"] == "None"
    (driver,) = drivers() - before
    started = [driver, *descendants(driver.pid)]
    assert eventually(lambda: not any(map(is_alive, started)))
    assert crib.call("read_sensory_browse", url=f"{site.url}/me")["content"] == "a=1"


def test_a_long_call_reports_progress_and_stops_when_cancelled(serve, site, url):
    hung_up = []
    site.handle("/stall", lambda request: hung_up.append(request.connection.recv(1)))
    server = serve("--permissive")
    arguments = {"url": f"{site.url}/stall", "timeout_ms": 200_000}
    call = server.begin(
        "tools/call", {"name": "read_sensory_browse", "arguments": arguments, "_meta": {"progressToken": 1}}
    )
    assert server.receive()["method"] == "notifications/progress"
    assert eventually(lambda: site.seen)
    server.send({"method": "notifications/cancelled", "params": {"requestId": call}})
    assert eventually(lambda: hung_up)
    assert server.call("read_sensory_browse", url=url)["content"] == "built"


def test_a_missing_browser_names_what_to_install(make_crib, site):
    refusal = make_crib(browser="/no/such/chrome").refusal("read_sensory_browse", url=site.url)
    assert refusal["error"] == "missing_dependency"
    assert "playwright install chromium" in refusal["message"]


def test_other_tools_do_not_load_playwright():
    modules = ", ".join(
        f"toolcrib.modules.sensory.{name}"
        for name in ("scraping", "api", "text_files", "pdfs", "ocr", "feeds", "search")
    )
    assert run(sys.executable, "-c", f"import sys, {modules}; print('playwright' in sys.modules)").stdout == "False\n"
