"""Driving the page as a person does."""

import json
from urllib.parse import quote

import pytest

from tests.support.programs import REPOSITORY
from toolcrib.interfaces.dashboard.derived import with_derived
from toolcrib.kinds import descriptions
from toolcrib.store.export import exported

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

FROM_DISK = (REPOSITORY / "dashboard.html").as_uri()


def show(page, route, project=None):
    """Go there, and wait until it is drawn."""
    if project:
        route += f"{'&' if '?' in route else '?'}project={quote(project)}"
    page.evaluate("route => { history.pushState(null, '', `#/${route}`); return navigate(); }", route)
    expect(page.locator("main:not([aria-busy])")).to_be_visible()
    assert "This can't be shown" not in page.inner_text("main")


def click(page, name, within="main"):
    page.locator(within).get_by_role("button", name=name, exact=True).last.click()


def fill(page, opener, **values):
    click(page, opener)
    expect(page.locator("dialog")).to_be_visible()
    for name, value in values.items():
        control = page.locator(f"dialog [name={name}]")
        control.select_option(value) if name == "status" else control.fill(value)


def send(page, opener, **values):
    fill(page, opener, **values)
    page.click("dialog .primary")
    expect(page.locator("dialog")).to_be_hidden()


def drop(page, text):
    script = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "export.jsonl"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }"""
    page.evaluate(script, text)


def export_of(agent, as_released=False):
    """Its lines. The first release's had no kinds in the header, and nothing derived."""
    with agent.runtime.database.reading(snapshot=True) as reader:
        entries = exported(reader) if as_released else exported(reader, kinds=descriptions())
        return [json.dumps(entry if as_released else with_derived(reader, entry)) for entry in entries]


def get(agent, record_id):
    return agent.call("read_memory_get", id=record_id)


def remember(agent, *texts, **more):
    return [agent.call("write_memory_add", text=text, **more)["memory_id"] for text in texts]


def propose(agent, *texts):
    return [agent.reply("write_memory_add", {"text": text}, mode="auto").body["proposal_id"] for text in texts]
