"""A click does only what it says, and a save loses nobody's text."""

from tests.interfaces.dashboard.pages import click, expect, fill, get, propose, remember, send, show


def click_twice(page, name, within="main"):
    """Once, and again at the same spot as soon as the page has been redrawn under it."""
    button = page.locator(within).get_by_role("button", name=name, exact=True).first
    button.hover()
    expect(button).to_be_enabled()
    # In the page, so that a slow machine can't let the second click come late.
    page.evaluate(
        """async (button) => {
            const { x, y, width, height } = button.getBoundingClientRect();
            const press = () => document.elementFromPoint(x + width / 2, y + height / 2)
                .dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1 }));
            const redrawn = new Promise((resolve) => new MutationObserver(() => button.isConnected || resolve())
                .observe(document.body, { childList: true, subtree: true }));
            press();
            await redrawn;
            press();
            while (busy.size) await new Promise((resolve) => setTimeout(resolve, 20));
        }""",
        button.element_handle(),
    )


def statuses(agent, ids):
    return [agent.reply("read_memory_get", {"id": each}).body.get("status", "forgotten") for each in ids]


def test_a_second_click_lands_on_nothing(page, agent):
    ids = remember(agent, *(f"The {part} listens on port {port}" for part in ("API", "cache") for port in (80, 81)))
    proposals = propose(agent, "Alpha is first", "Beta is second", "Gamma is third")
    show(page, "approvals", agent.caller.project)
    click_twice(page, f"Approve {proposals[0]}")
    expect(page.locator("#body h2")).to_have_text("2 proposals")
    expect(page.locator("#toasts")).to_contain_text(f'Approved {proposals[0]}: Remember "Alpha is first"')
    click_twice(page, "Undo", within="#toasts")
    expect(page.locator("#body h2")).to_have_text("3 proposals")

    show(page, "memories?status=conflicts")
    click_twice(page, f"Keep {ids[3]}")
    assert statuses(agent, ids) == ["active", "active", "superseded", "active"]
    show(page, "memories?status=active")
    click_twice(page, "Forget")
    assert statuses(agent, ids) == ["active", "active", "superseded", "forgotten"]
    expect(page.locator("#toasts")).to_contain_text(f"Forgot {ids[3]} “The cache listens on port 81”")

    change = agent.call("write_memory_update", id=ids[0], text="The API is in the wiki")["change_id"]
    show(page, f"memories/{ids[0]}")
    click_twice(page, f"Undo {change}")
    assert get(agent, ids[0])["text"] == "The API listens on port 80"


def test_a_row_that_another_process_moves_under_the_pointer_or_the_keyboard_is_held(page, agent):
    ids = propose(agent, "Alpha is first", "Beta is second", "Gamma is third\n" + "and long\n" * 30, "Delta is last")
    show(page, "approvals", agent.caller.project)
    page.get_by_text("Show all").click()
    page.get_by_role("button", name=f"Approve {ids[0]}").hover()
    click_after_redraw = """async (id) => {
        await source.ask("decide", { action: "reject", ids: [id] });
        await render();
        const under = document.elementFromPoint(...pointer);
        under.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1 }));
        return [under.ariaLabel, busy.size];
    }"""
    assert page.evaluate(click_after_redraw, ids[0]) == [f"Approve {ids[1]}", 0]
    second = page.get_by_role("button", name=f"Approve {ids[1]}")
    second.press("Enter")
    expect(page.get_by_role("button", name=f"Approve {ids[2]}")).to_be_focused()
    expect(page.get_by_text("Show less")).to_be_visible()
    expect(page.locator("#body h2")).to_have_text("2 proposals")


def test_a_save_keeps_an_agents_other_changes_and_shows_a_clash(page, agent):
    [memory] = remember(agent, "Deploys go out on Tuesday")
    show(page, f"memories/{memory}", agent.caller.project)
    fill(page, "Edit", tags="deploy")
    agent.call("write_memory_update", id=memory, text="Deploys go out on Wednesday")
    page.click("dialog .primary")
    expect(page.locator("dialog")).to_be_hidden()
    assert (get(agent, memory)["text"], get(agent, memory)["tags"]) == ("Deploys go out on Wednesday", ["deploy"])

    fill(page, "Edit", text="Deploys go out on Friday")
    agent.call("write_memory_update", id=memory, text="Deploys go out on Thursday")
    page.keyboard.press("Escape")
    click(page, "Edit")
    expect(page.locator("dialog [name=text]")).to_have_value("Deploys go out on Friday")
    page.click("dialog .primary")
    expect(page.locator("dialog ins")).to_have_text("Thursday")
    assert get(agent, memory)["text"] == "Deploys go out on Thursday"
    click(page, "Save anyway", within="dialog")
    expect(page.locator("#detail h2")).to_have_text("Deploys go out on Friday")

    old, new = (agent.call("write_dtrace_add", title=name, decision="d", rationale="r")["id"] for name in "AB")
    show(page, f"decisions/{old}")
    fill(page, "Update", notes="Worth another look")
    agent.call("write_dtrace_update", id=old, superseded_by=new)
    page.click("dialog .primary")
    expect(page.locator("dialog ins")).to_have_text("superseded")
    click(page, "Save anyway", within="dialog")
    expect(page.locator("dialog")).to_be_hidden()
    assert (get(agent, old)["status"], get(agent, old)["notes"]) == ("superseded", "Worth another look")


def test_a_duplicate_keeps_its_importance_and_a_successor_is_found_or_written(page, agent):
    memory = agent.call("write_memory_add", text="Reset it with:\n```sh\nmake reset\n```", importance=10)["memory_id"]
    show(page, "memories", agent.caller.project)
    expect(page.locator("#detail h2")).to_have_text("Reset it with:")
    expect(page.locator("#detail pre")).to_have_text("make reset")
    send(page, "Add a memory", text=get(agent, memory)["text"])
    assert get(agent, memory)["importance"] == 10
    send(page, "Supersede", text="The database resets itself")
    assert get(agent, get(agent, memory)["superseded_by"])["text"] == "The database resets itself"
    click(page, "Undo", within="#toasts")
    expect(page.locator("a.entry")).to_have_count(2)  # with the sample's global one

    titles = ("Use cron", "Use a queue", "Use two queues")
    old, new, bad = (agent.call("write_dtrace_add", title=each, decision="d", rationale="r")["id"] for each in titles)
    agent.call("write_dtrace_update", id=bad, status="rejected")
    show(page, f"decisions/{old}")
    fill(page, "Supersede", superseded_by=bad)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Only an active decision")
    page.fill("dialog [name=superseded_by]", "queue")
    expect(page.locator(".candidates button")).to_have_count(1)
    page.click(".candidates button")
    page.click("dialog .primary")
    expect(page.locator("dialog")).to_be_hidden()
    assert get(agent, old)["superseded_by"] == new


def test_proposals_say_what_they_need_and_what_has_changed_since(page, agent):
    [memory] = remember(agent, "Logs are kept for a week")
    calls = [
        ("write_goal_registry_init", {"goal": "Ship it"}),
        ("write_goal_registry_add_subgoal", {"description": "Write it"}),
        ("write_memory_update", {"id": memory, "text": "Logs are kept for a day"}),
    ]
    goal, step, edit = (agent.reply(*call, mode="auto").body["proposal_id"] for call in calls)
    agent.call("write_memory_update", id=memory, text="Logs are kept for a month")
    propose(agent, *(f"Fact {number}" for number in range(12)))
    show(page, "approvals", agent.caller.project)
    expect(page.locator("#body h3").nth(1)).to_have_text('Add the step "Write it" to the proposed goal "Ship it".')
    expect(page.locator(".patch")).to_contain_text("+Logs are kept for a month")
    click(page, f"Approve {step} with {goal}")
    expect(page.locator("#body h2")).to_have_text("13 proposals")
    page.get_by_label("Select all").click()
    # Found and scrolled to in one step, since a redraw between the two would take the row away.
    page.locator(".proposal").evaluate_all("rows => rows.at(-1).scrollIntoView()")
    expect(page.get_by_role("button", name="Approve selected")).to_be_in_viewport()
    page.evaluate("""() => { window.told = []; new MutationObserver(() => told.push($("toasts").textContent))
        .observe($("toasts"), { childList: true, subtree: true }); }""")
    click(page, "Approve selected")
    expect(page.locator("#body h2")).to_have_text("1 of 1 selected")
    assert any("Approving: 10 of 13" in each for each in page.evaluate("told"))
    assert get(agent, memory)["text"] == "Logs are kept for a month"
    click(page, f"Approve anyway: {edit}")
    expect(page.locator("#body")).to_contain_text("Nothing is waiting")
    assert get(agent, memory)["text"] == "Logs are kept for a day"


def test_an_earlier_runs_url_and_a_mistyped_project_do_no_harm(page, served, problems):
    show(page, "errors")
    page.goto(f"{served.origin}/#token=from-an-earlier-run")
    page.wait_for_function("() => !location.hash.includes('token') && !$('main').ariaBusy")
    page.reload()
    expect(page.locator("#head h1")).to_have_text("Errors")
    assert all("401" in each for each in problems)
    problems.clear()
    show(page, "memories", "example.com/shop/storfront")
    expect(page.locator("#banners")).to_contain_text("has no project example.com/shop/storfront")
    assert "storfront" not in page.url + page.inner_html("#switcher")
