"""The page in a real Chromium. Any console error fails the test that caused it."""

import os
import re
import shlex
from pathlib import Path

import pytest

from tests.interfaces.dashboard.pages import FROM_DISK, click, drop, expect, export_of, get, send, show
from tests.interfaces.dashboard.running import dashboard
from tests.interfaces.dashboard.sample import OTHER_PROJECT, PROJECT
from tests.support.kinds import write_incident
from tests.support.programs import missing
from tests.support.sessions import Session
from toolcrib.store import audit

AXE = Path(os.environ.get("CI_TOOLS", "/opt/toolcrib-ci"), "axe/node_modules/axe-core/axe.min.js")
KNOWLEDGE = ["overview", "sessions", "lessons", "errors", "decisions", "memories", "goals", "commitments", "profile"]
MARKUP = "<img src=x onerror=alert(1)><b class=planted>\"'&amp;</b></script>"


def test_a_memory_is_added_edited_forgotten_and_brought_back(page, agent):
    show(page, "memories", agent.caller.project)
    send(page, "Add a memory", text="Deploys go out on Tuesday mornings", tags="deploy, weekly")
    expect(page.locator("#detail h2")).to_have_text("Deploys go out on Tuesday mornings")
    memory = page.locator("#detail code").first.inner_text()
    send(page, "Edit", text="Deploys go out on Thursday mornings", tags="")
    expect(page.locator("#detail del")).to_have_text(["Tuesday", "deploy, weekly"])
    expect(page.locator("#detail ins")).to_have_text(["Thursday"])
    assert get(agent, memory)["tags"] == []
    click(page, "Forget")
    expect(page.locator("#detail")).to_contain_text("Agents no longer see this")
    assert agent.refusal("read_memory_get", id=memory)["error"] == "not_found"
    click(page, "Undo", within="#toasts")
    expect(page.locator("#detail .badge").first).to_have_text("Active")
    click(page, f"Undo {get(agent, memory)['history'][1]['change_id']}")
    expect(page.locator("#detail h2")).to_have_text("Deploys go out on Tuesday mornings")


def test_a_conflict_is_settled_and_a_refused_form_keeps_its_text(page, agent):
    old, new = (agent.call("write_memory_add", text=f"The API listens on port {n}")["memory_id"] for n in (80, 8080))
    show(page, f"memories/{old}", agent.caller.project)
    expect(page.locator("#detail")).to_contain_text("A newer memory seems to disagree")
    click(page, "Supersede")
    page.fill("dialog input", old)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("can't supersede itself")
    expect(page.locator("dialog input")).to_have_value(old)
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Conflicts").click()
    expect(page.locator("#body")).to_contain_text("Memories that seem to disagree")
    click(page, f"Keep {new}", within="#body")
    expect(page.locator("#body")).to_contain_text("No conflicts")
    assert get(agent, old)["superseded_by"] == new


def test_errors_decisions_goals_and_commitments_are_changed(page, agent):
    error = agent.call("write_xtrace_log_error", command="make", error_output="KeyError: 'cents'")["id"]
    show(page, "errors", agent.caller.project)
    send(page, "Log an attempt", fix="Clear the cache", result="No change")
    send(page, "Resolve", root_cause="An old file", resolution="Convert it")
    expect(page.locator("#detail .callout")).to_contain_text("Convert it")
    assert (get(agent, error)["status"], get(agent, error)["attempts"][0]["fix"]) == ("resolved", "Clear the cache")

    newer = agent.call("write_dtrace_add", title="Use a queue", decision="d", rationale="r")["id"]
    show(page, "decisions")
    send(page, "Record a decision", title="Use cron", decision="d", rationale="r", files="jobs/\nops/")
    expect(page.locator("#detail h2")).to_have_text("Use cron")
    send(page, "Update", status="deprecated", notes="Too coarse")
    send(page, "Supersede", superseded_by=newer)
    page.locator("#detail").get_by_role("link", name="Use a queue").click()
    expect(page.locator("#detail").get_by_role("link", name="Use cron")).to_be_visible()

    goal = agent.call("write_goal_registry_init", goal="Ship it")["goal_id"]
    show(page, "goals")
    send(page, "Add a step", description="Write it")
    click(page, "Mark done: step 1")
    expect(page.locator("#detail")).to_contain_text("100%")
    send(page, "Close", status="abandoned")
    assert get(agent, goal)["status"] == "abandoned"

    show(page, "commitments")
    send(page, "Add a commitment", text="Rotate the keys", days="30")
    [commitment] = agent.call("read_commitment_checker_list")["commitments"]
    click(page, "Retire")
    expect(page.locator("#toasts")).to_contain_text("denied by the rule")
    show(page, "overview")
    click(page, f"Mark verified: {commitment['id']}")
    expect(page.locator("#body")).to_contain_text("Nothing is due")


def test_an_undo_from_one_record_says_how_many_it_reached(page, agent, project):
    (project / "notes.md").write_text("- Logs rotate daily\n- Backups run at night\n", encoding="utf-8")
    change = agent.call("write_memory_import", file_path="notes.md")["change_id"]
    show(page, "memories", agent.caller.project)
    click(page, f"Undo {change}")
    expect(page.locator("#toasts")).to_contain_text("in all 2 of its records")


def test_the_profile_is_redrawn(page, agent):
    for text in ("I always squash commits before merging.", "Always squash commits before merging a branch."):
        agent.call("write_memory_add", text=text)
    show(page, "profile", agent.caller.project)
    click(page, "Redraw from memories")
    expect(page.locator("#body .rows")).to_contain_text("squash commits")


def test_proposals_are_decided_singly_and_together(page, agent):
    texts = ["Alpha is first", "Beta is second", "Gamma is third", "Delta is fourth", "Omega is last"]
    ids = [agent.reply("write_memory_add", {"text": text}, mode="auto").body["proposal_id"] for text in texts]
    show(page, "approvals", agent.caller.project)
    click(page, f"Approve {ids[0]}")
    send(page, f"Reject {ids[1]}")
    expect(page.locator("#body h2")).to_have_text("3 proposals")
    page.get_by_label("Select all").click()
    expect(page.locator("#body h2")).to_have_text("3 of 3 selected")
    page.get_by_label(f"Select {ids[4]}").uncheck()
    click(page, "Approve selected")
    expect(page.locator("#body h2")).to_have_text("1 proposal")
    page.get_by_label("Select all").check()
    send(page, "Reject selected")
    expect(page.locator("#body")).to_contain_text("Nothing is waiting")
    kept = {each["text"] for each in agent.call("read_memory_status")["recent"]}
    assert kept & set(texts) == {texts[0], texts[2], texts[3]}


def test_a_halt_reaches_another_process_and_shows_in_the_log(page, agent):
    agent.call("write_memory_add", text="Something to undo")
    show(page, "tools?q=xtrace_status", agent.caller.project)
    send(page, "Halt read_xtrace_status", reason="Too chatty")
    assert "Too chatty" in agent.refusal("read_xtrace_status")["message"]
    click(page, "Release read_xtrace_status", within="#banners")
    expect(page.locator("#banners")).to_be_empty()
    assert agent.call("read_xtrace_status")["total"] == 0
    show(page, "audit")
    page.get_by_label("Verdict").select_option("halted")
    expect(page.locator("tbody code")).to_have_text(["read_xtrace_status"])
    page.get_by_label("Verdict").select_option("")
    expect(page.locator("tbody tr")).to_have_count(6)
    page.fill("#search", "memory_add")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.locator("tbody button").click()
    expect(page.locator("tbody")).to_contain_text("Undone")


def test_updates_arrive_without_repeating_a_search_or_disturbing_typing(page, agent):
    memory = agent.call("write_memory_add", text="Invoices are rounded half up")["memory_id"]
    show(page, "memories", agent.caller.project)
    page.keyboard.press("/")
    page.keyboard.type("invoice rounding\n")
    expect(page.locator("a.entry")).to_have_count(1)
    page.keyboard.type(" and more")
    agent.call("write_memory_update", id=memory, text="Invoices are rounded half even")
    expect(page.locator("a.entry")).to_contain_text("half even")
    expect(page.locator("#search")).to_have_value("invoice rounding and more")
    expect(page.locator("#search")).to_be_focused()
    assert len(audit.entries(agent.runtime.database, agent.caller.project, 9, tool="*search")) == 1


def test_a_long_list_and_a_long_history_are_paged(page, agent):
    memory = agent.call("write_memory_add", text="Take 0")["memory_id"]
    for number in range(1, 56):
        agent.call("write_commitment_checker_add", text=f"Promise {number}")
        agent.call("write_memory_update", id=memory, text=f"Take {number}")
    show(page, "commitments", agent.caller.project)
    page.get_by_role("link", name="Older").click()
    expect(page.locator("a.entry .clamp")).to_have_text([f"Promise {number}" for number in (5, 4, 3, 2, 1)])
    show(page, f"memories/{memory}")
    expect(page.locator("#detail ins")).to_have_text([str(number) for number in range(55, 5, -1)])
    page.get_by_role("link", name="Show earlier versions").click()
    expect(page.locator("#detail ins")).to_have_count(55)
    page.goto(FROM_DISK)
    drop(page, "\n".join(export_of(agent)))
    show(page, f"memories/{memory}", agent.caller.project)
    page.get_by_role("link", name="Show earlier versions").click()
    expect(page.locator("#detail ins")).to_have_count(55)
    show(page, "commitments?q=promise&page=1")
    expect(page.locator(".pager")).to_contain_text("51–55 of 55")


def test_a_diff_always_spells_both_texts(page):
    script = """() => {
        let seed = 9;
        const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
        const text = () => Array.from({ length: pick([0, 3, 9, 40]) }, () => pick([..."aab  \\n.é😀"])).join("");
        const without = (tag, parts) => [...parts.childNodes].filter((node) => node.localName !== tag)
            .map((node) => node.textContent).join("");
        return Array.from({ length: 500 }, () => [text(), text()]).filter(([before, after]) => {
            const parts = h("p", diff(before, after));
            return without("ins", parts) !== before || without("del", parts) !== after;
        });
    }"""
    assert page.evaluate(script) == []


def test_keyboard_links_projects_and_theme(page, served):
    assert served.token not in page.url
    page.keyboard.type("ge")
    expect(page.locator("h1")).to_have_text("Errors")
    page.keyboard.press("j")
    expect(page.locator("a.entry").nth(1)).to_have_attribute("aria-current", "true")
    expect(page.locator("a.entry").nth(1)).to_be_focused()
    title = page.locator("a.entry .clamp").nth(1).inner_text()
    page.reload()
    expect(page.locator("#detail h2")).to_have_text(title)
    page.keyboard.press("?")
    expect(page.locator("dialog")).to_contain_text("Keyboard shortcuts")
    page.keyboard.press("Escape")
    page.get_by_label("Project").select_option(OTHER_PROJECT)
    expect(page.locator("#body")).to_contain_text("No errors are logged")
    page.go_back()
    expect(page.locator("#detail h2")).to_have_text(title)
    for scheme in ("dark", "light"):
        click(page, "Switch between light and dark", within="#foot")
        expect(page.locator("html")).to_have_css("color-scheme", scheme)
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.locator("#welcome")).to_contain_text("needs its token")


def plant_markup(agent, folder):
    def call(tool, *texts, mode="permissive", **more):
        arguments = dict.fromkeys(texts, MARKUP) | more
        return agent.reply(tool, arguments, project=MARKUP, author=MARKUP, session=MARKUP, mode=mode).body

    memory = call("write_memory_add", "text", "source", "tags", metadata={MARKUP: MARKUP})["memory_id"]
    call("write_memory_update", id=memory, text=f"{MARKUP} again")
    error = call("write_xtrace_log_error", "command", "error_output")["id"]
    call("write_xtrace_log_attempt", "fix", "result", id=error)
    call("write_xtrace_resolve", "root_cause", "resolution", id=error)
    call("write_xtrace_log_error", "command", "error_output")
    fields = ("title", "decision", "rationale", "context", "alternatives", "consequences", "category", "files")
    call("write_dtrace_update", "notes", id=call("write_dtrace_add", *fields)["id"])
    call("write_goal_registry_init", "goal")
    call("write_goal_registry_add_subgoal", "description")
    call("write_commitment_checker_add", "text")
    for ending in ("", " too"):
        call("write_memory_add", text=f"I always prefer {MARKUP} in templates{ending}")
    call("write_memory_profile")
    call("write_dtrace_add", *fields, mode="auto")
    for _ in range(2):
        session = Session(folder, folder, branch=MARKUP).ask(MARKUP)
        session.run("pytest", f"bash: pytest: command not found {MARKUP}", 1).run(f"X={shlex.quote(MARKUP)} pytest")
        session.run("make test", f"error: {MARKUP}", 1).answer(f"**{MARKUP}** `{MARKUP}` ```{MARKUP}```")
    agent.reply("write_memory_import", {"file_path": str(folder)}, project=MARKUP)
    return memory


def test_markup_in_every_field_stays_text(page, agent, project):
    memory = plant_markup(agent, project)

    def check(routes):
        for route in routes:
            show(page, route, MARKUP)
            assert (shlex.quote(MARKUP) if route == "lessons" else MARKUP) in page.inner_text("#body"), route
            assert page.locator("img, .planted, #app script").count() == 0, route

    check([*KNOWLEDGE, f"memories/{memory}", "approvals", "audit"])
    page.goto(FROM_DISK)
    drop(page, "\n".join(export_of(agent)))
    expect(page.locator("#banners")).to_contain_text("read-only")
    check([*KNOWLEDGE, f"memories/{memory}"])


@pytest.mark.parametrize("as_released", [False, True])
def test_from_disk_it_shows_an_export_read_only_and_loads_nothing(tab, agent, as_released):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(FROM_DISK)
    lines = export_of(agent, as_released)
    for text, complaint in (
        ("# Notes", "not a toolcrib export"),
        ("\n".join(lines[:3]), "cut short: it has 2 of"),
        ("\n".join([*lines[:2], lines[2][:40]]), "Line 3"),
    ):
        drop(tab, text)
        expect(tab.get_by_role("alert")).to_contain_text(complaint)
    drop(tab, "\ufeff" + "\r\n\r\n".join(lines))
    expect(tab.locator("#banners")).to_contain_text("read-only")
    for route, shown in {
        "overview": "3 of 5 steps done",
        "errors/err-001": "It came back after this fix",
        "decisions/dt-004": "Keep carts in a cookie",
        "memories/mem_003": "one minute apart",
        "memories?status=conflicts": "port 6432",
        "memories?q=whole+CENTS": "never as floats",
        "memories?q=gift-cards": "Refunds go to",
        "goals": "60%",
        "sessions": "Refunds now go back",
        "commitments": "Every 30 days",
        "profile": "type checker",
    }.items():
        show(tab, route, PROJECT)
        assert shown in tab.inner_text("main")
        assert tab.locator("#head button, #body button, #detail button").count() == 0
    for route in ("goals", "commitments", "decisions", "sessions", "lessons", "errors", "profile", "overview"):
        show(tab, route, OTHER_PROJECT)
        assert not re.search(r"\b(Add|Record|Redraw|Ask|toolcrib in\w+)\b", tab.inner_text("#body")), route
    assert all(url.startswith(("file:", "data:")) for url in requests)


def test_a_kind_added_in_one_file_is_listed_live_and_from_an_export(tab, with_incidents, crib, home, project, cli):
    crib.call("write_dtrace_add", title="Pool size", decision="Forty", rationale="Peaks need it")
    more = f"""
with ctx.change() as change:
    INCIDENT.create(change, {{"summary": {MARKUP!r}, "steps": [{MARKUP!r}]}}, status="closed")
    INCIDENT.revise(change, change.get("inc-001"), {{"decision": change.get("dt-001").uuid}})
"""
    write_incident(project, with_incidents, more)
    export = cli("export", env=with_incidents).stdout
    with dashboard(home, project, **with_incidents) as running:
        tab.goto(running.url)
        tab.locator("#nav").get_by_role("link", name="Incidents").click()
        tab.reload()  # a link to the view works before the page knows of the kind
        expect(tab.locator("h1")).to_have_text("Incidents")
        expect(tab.locator("a.entry .clamp")).to_have_text([MARKUP, "Checkout timed out"])
        expect(tab.locator("#detail li.prose")).to_have_text([MARKUP])
        tab.fill("#search", "connection pool")
        tab.press("#search", "Enter")
        expect(tab.locator("a.entry .clamp")).to_have_text(["Checkout timed out"])
        expect(tab.locator("#detail li.prose")).to_have_text(["Raised the connection pool to forty", "shop/pay.py"])
        tab.locator("#detail").get_by_role("link", name="Pool size").click()
        expect(tab.locator("h1")).to_have_text("Decisions")
        tab.locator("#detail").get_by_role("link", name="Checkout timed out").click()
        expect(tab.locator("#detail dd")).to_have_text("3")
        click(tab, "Forget")
        expect(tab.locator("#detail")).to_contain_text("Agents no longer see this")
        tab.goto(FROM_DISK)
    drop(tab, export)
    tab.locator("#nav").get_by_role("link", name="Incidents").click()
    tab.locator("a.entry").get_by_text("Checkout timed out").click()
    expect(tab.locator("#detail")).to_contain_text("Pool size")
    expect(tab.locator("a.entry")).to_have_count(2)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 360)])
def test_no_serious_accessibility_finding_and_nothing_spills(page, scheme, width):
    if not AXE.exists():
        missing("axe-core")
    page.emulate_media(color_scheme=scheme)
    page.evaluate("delete document.documentElement.dataset.theme")
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate(AXE.read_text(encoding="utf-8"))
    script = """async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))"""
    records = ["errors/err-001", "decisions/dt-002", "memories/mem_002", "goals/goal-001", "commitments"]
    records += ["sessions/ses-007", "lessons/les-001", "memories"]
    for route in ["overview", *records, "profile", "approvals", "audit?tool=dtrace", "tools?q=memory_"]:
        show(page, route)
        assert page.evaluate(script) == [], route
        assert page.evaluate("document.documentElement.scrollWidth") <= width, route
    click(page, "Halt…")
    assert page.evaluate(script) == []
    show(page, "memories/mem_001")
    click(page, "Supersede")
    expect(page.locator(".candidates button")).to_have_count(5)
    assert page.evaluate(script) == []
    show(page, "memories")
    page.locator("a.entry").last.scroll_into_view_if_needed()
    expect(page.locator(".bar")).to_be_in_viewport()
