"""Sessions, lessons, the overview and curating, in a real Chromium."""

import re

from tests.interfaces.dashboard import sample
from tests.interfaces.dashboard.pages import click, expect, export_of, fill, get, remember, send, show
from tests.interfaces.dashboard.running import dashboard
from tests.support.programs import make_repository
from tests.support.sessions import RED, Session
from tests.support.shell_session import ShellSession, tries
from toolcrib.store import audit
from toolcrib.store.changes import Change
from toolcrib.store.records import Scope


def test_sessions_are_filtered_searched_and_read(page):
    show(page, "sessions")
    expect(page.locator("#body h2")).to_have_count(7)
    page.get_by_label("Branch").select_option("main")
    expect(page.locator("a.entry")).to_have_count(3)
    page.fill("#search", "rounded")
    page.keyboard.press("Enter")
    expect(page.locator("a.entry .clamp")).to_have_text(["Why is the cart total a cent off?"])
    for shown in ("src/cart/total.ts", "Each line was rounded.", "Last session", "It has got past this failure"):
        expect(page.locator("#detail")).to_contain_text(shown)


def test_a_passage_is_kept_and_its_session_forgotten(page, agent, project):
    session = Session(project, project, agent).ask("Why is the total off?").run("pytest", RED, 1)
    session.answer("It is rounding. Totals use `Decimal` everywhere.")
    show(page, "sessions", agent.caller.project)
    expect(page.locator("#detail .callout")).to_contain_text("assert 41 == 42")
    page.locator(".passage code").evaluate("(node) => getSelection().selectAllChildren(node)")
    fill(page, "Keep as a memory")
    expect(page.locator("dialog [name=text]")).to_have_value("Decimal")
    click(page, "Cancel", within="dialog")
    page.evaluate("getSelection().empty()")
    send(page, "Keep as a memory")
    kept = agent.call("read_memory_status")["recent"][0]
    assert (kept["text"], kept["source"][:4]) == ("It is rounding. Totals use `Decimal` everywhere.", "ses-")
    click(page, "Forget")
    expect(page.locator("#body")).to_contain_text("Nothing here")
    assert agent.call("read_session_history")["results"] == []


def test_a_lesson_is_approved_corrected_and_retired(page, agent):
    command, output, cure = sample.HOOK
    for name in ("one", "two"):
        ShellSession(agent, name).play((command, output), cure)

    def offered():
        return tries(ShellSession(agent, "three").run(command, output))

    show(page, "lessons?status=held", agent.caller.project)
    expect(page.locator("#detail ins").first).to_have_text("--no-verify")
    expect(page.locator("#detail .trials > li")).to_have_count(2)
    page.click("a.entry")
    assert offered() == []
    send(page, "Approve")
    assert "--no-verify" in offered()[0]
    send(page, "Correct", words="--signoff")
    expect(page.locator("#detail h2")).to_contain_text("--signoff")
    assert ["--signoff" in each for each in offered()] == [True]
    click(page, "Retire")
    expect(page.locator("#detail .badge").first).to_have_text("Retired")
    assert offered() == []


def test_the_overview_counts_and_points_elsewhere(page, agent):
    names = [f"example.com/acme/customer-portal-services-{part}" for part in ("backend", "frontend")]
    agent.reply("read_xtrace_status", {}, project=names[0])
    agent.reply("write_memory_add", {"text": "Held back"}, project=names[1], mode="auto")
    show(page, "overview", sample.PROJECT)
    tiles = page.locator(".tile .figure").all_inner_texts()
    assert tiles[:2] == ["7", "9"] and int(tiles[2].replace(",", "")) > 1000
    expect(page.locator(".card", has_text="Walls").locator("li").first).to_contain_text("5 sessions")
    options = [page.locator(f"option[value='{name}']").inner_text().partition(" (")[0] for name in names]
    assert [(len(each) <= 22, each.rpartition("-")[2]) for each in options] == [(True, "backend"), (True, "frontend")]
    show(page, "overview", names[0])
    expect(page.locator("#body")).to_contain_text("Agents have only read so far")
    expect(page.locator(".elsewhere")).to_contain_text("waiting")


def test_an_empty_project_learns_its_history_and_gets_a_goal_on_postgresql(tab, home, project, postgres_url, cli):
    make_repository(project)
    transcripts = home / "user" / ".claude" / "projects" / re.sub(r"\W", "-", str(project))
    Session(transcripts, project).ask("Round the total once").answer("It is rounded once.")
    store = {"TOOLCRIB_STORE": postgres_url, "TOOLCRIB_AUTHOR": "dev"}
    with dashboard(home, project, **store) as running:
        tab.goto(running.url)
        expect(tab.locator(".offer")).to_contain_text("1 session")
        assert running.ask("state")["counts"]["session"] == {}
        click(tab, "Learn this")
        expect(tab.locator(".tile .figure").first).to_have_text("1")
        send(tab, "Add a goal", goal="Ship it")
        send(tab, "Add a step", description="Write it")
        send(tab, "Add a goal", goal="Fix the build")
        tab.locator("a.entry", has_text="Ship it").click()
        click(tab, "Resume")
        expect(tab.locator("#detail .badge").first).to_have_text("Active")
        assert "Ship it" in cli("call", "read_goal_registry_status", env=store).stdout.partition("set_aside")[0]
        send(tab, "Close", status="completed")
        expect(tab.locator("#detail .ends")).to_have_text("0 of 1 step done0%")
        for route in ("sessions?q=round", "lessons", "commits", "memories?status=gone", "approvals", "audit", "tools"):
            show(tab, route)
        tab.goto("about:blank")


def test_many_are_tagged_forgotten_and_restored_as_one_change_each(page, agent):
    junk = remember(agent, *(f"Scratch note {number}" for number in range(55)), source="scraper")
    remember(agent, "Always use uv, never pip")
    show(page, "memories?status=rules", agent.caller.project)
    expect(page.locator("a.entry .clamp")).to_have_text(["Always use uv, never pip"])
    show(page, "memories")
    page.get_by_label("Source").select_option("scraper")
    expect(page.locator(".bar")).to_have_text("55 memories")
    page.get_by_label(f"Select {junk[-1]}").click()
    page.get_by_label(f"Select {junk[-3]}").click(modifiers=["Shift"])
    send(page, "Tag selected", add="junk")
    assert [get(agent, each)["tags"] for each in junk[-4:]] == [[], ["junk"], ["junk"], ["junk"]]
    page.fill("#search", "scratch")
    page.keyboard.press("Enter")
    expect(page.locator(".pager")).to_contain_text("Next")
    page.get_by_label("Select all on this page").click()
    click(page, "Forget selected")
    expect(page.locator("a.entry")).to_have_count(5)
    page.get_by_role("link", name="Forgotten").click()
    expect(page.locator(".bar")).to_have_text("50 memories")
    page.keyboard.press("x")
    click(page, "Select all 50")
    expect(page.locator(".bar")).to_contain_text("50 selected")
    click(page, "Restore selected")
    expect(page.locator("#toasts")).to_contain_text("Restored 50 memories")
    logged = audit.entries(agent.runtime.database, agent.caller.project, 9)
    changed = [each["tool"] for each in logged if each["via"] == "dashboard" and each["change_id"]]
    assert changed == ["records restore", "mutate_memory_forget", "records tag"]


def test_a_long_list_gets_its_filters_after_its_rows(page, agent):
    with agent.runtime.database.writing() as connection:
        change = Change(connection, Scope(agent.caller.project, "dev", ""), "test")
        for number in range(3001):
            change.create("memory", f"Note {number}", {"tags": ["rare"] if number == 7 else []})
    show(page, "memories", agent.caller.project)
    expect(page.locator("a.entry")).to_have_count(50)
    page.get_by_label("Tag", exact=True).select_option(label="rare (1)")
    expect(page.locator("a.entry .clamp")).to_have_text(["Note 7"])


def test_a_conflict_shows_where_two_long_texts_differ(page, agent):
    lead = "The service is described at length here. " * 15
    remember(agent, *(f"{lead}The API listens on port {port}." for port in (80, 8080)))
    show(page, "memories?status=conflicts", agent.caller.project)
    expect(page.locator("mark")).to_have_text(["80", "8080"])


def test_a_module_is_halted_and_released_as_one(page, agent):
    show(page, "tools?q=read_lit", agent.caller.project)
    send(page, "Halt all of lit")
    try:
        expect(page.locator("#banners .callout")).to_have_count(1)
        assert {agent.refusal(name)["error"] for name in page.locator("tbody code").all_inner_texts()} == {"halted"}
    finally:
        click(page, "Release all of lit", within="#banners")
    expect(page.locator("#banners")).to_be_empty()


ASK_BOTH = """async (lines) => {
    const [live, file] = [source, exportSource("", readExport(lines.join("\\n")))];
    const ids = (records) => records.map(({ id }) => id);
    const sorted = (object) => Object.entries(object).sort();
    const pairs = (conflicts) => conflicts.map(({ newer, older }) => [newer.id, older.id]);
    const compared = {
        state: ({ counts }) => sorted(counts).map(([kind, each]) => [kind, sorted(each)]),
        records: (list) => [ids(list.records), list.total, ...[list.counts, list.marks, list.facets].map(sorted)],
        record: ({ record, history, related, conflicts, recalled }) => [record.derived, titleOf(record), recalled,
            history.map((each) => [each.tool, each.undone, each.record_count]), ids(related).sort(), pairs(conflicts)],
        conflicts: ({ conflicts }) => pairs(conflicts),
        profiles: ({ profiles }) => profiles,
        overview: ({ goal, due, recurring, walls, helped, days }) => [goal.id, ids(due), ids(recurring),
            ids(walls).sort(), helped, days.map(({ changes }) => changes)],
    };
    const since = midnight(CHART_DAYS - 1).toISOString();
    const questions = [["state"], ["conflicts"], ["profiles"], ["overview", { since }]];
    for (const { name: kind } of state.kinds) {
        for (const more of [{}, { query: "GIFT card" }, { statuses: ["active"], filters: { branch: "main" } }]) {
            questions.push(["records", { kind, ...more }]);
        }
        for (const { id } of (await live.ask("records", { kind })).records) questions.push(["record", { id }]);
    }
    questions.push(["records", { kind: "memory", mark: "rule" }], ["records", { kind: "memory", query: "gift-cards" }]);
    const answers = async (from) => {
        const all = [];
        for (const [name, question] of questions) {
            all.push([name, question, compared[name](await from.ask(name, question))]);
        }
        return all;
    };
    return [await answers(live), await answers(file)];
}"""


def test_an_export_answers_as_the_server_does(page, agent):
    live, exported = page.evaluate(ASK_BOTH, export_of(agent))
    assert len(live) > 60
    assert [pair for pair in zip(exported, live, strict=True) if pair[0] != pair[1]] == []
