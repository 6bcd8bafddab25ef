import pytest

LOGIN = """<form method=post action=/login><label>User <input name=user></label><input id=pw name=pw type=password>
<select name=plan><option value=f>Free<option value=p>Paid</select><button>Sign in</button></form>"""


def interact(crib, url, *actions, **more):
    listed = [dict(zip(("type", "selector", "value"), action, strict=False)) for action in actions]
    return crib.reply("mutate_sensory_interact", {"url": url, "actions": listed, **more})


@pytest.fixture
def shop(site):
    site.page("/", LOGIN)
    site.page("/login", status=303, Location="/account", Set_Cookie="sid=7; HttpOnly")
    site.handle("/account", lambda request: request.answer(f"cookie {request.headers['Cookie']}"))
    site.page("/logout", "bye", Set_Cookie="sid=; Max-Age=0")
    return site


def test_a_login_lasts_for_its_session_alone(browser, shop, capfd):
    def account(**caller):
        return browser.reply("read_sensory_browse", {"url": f"{shop.url}/account"}, **caller).body["content"]

    assert account() == "cookie None"
    steps = [("type", "[name=user]", "é"), ("type", "#pw", "tr0ub4dor"), ("select", "select", "Paid")]
    reply = interact(browser, shop.url, *steps, ("press", "#pw", "Enter")).body
    assert (reply["status"], reply["actions_executed"], reply["final_text"]) == ("ok", 4, "cookie sid=7")
    assert [seen.body for seen in shop.seen if seen.method == "POST"] == [b"user=%C3%A9&pw=tr0ub4dor&plan=p"]
    assert (account(), account(session="another"), account(author="another")) == (
        "cookie sid=7", "cookie None", "cookie None"
    )  # fmt: skip
    interact(browser, f"{shop.url}/logout")
    assert account() == "cookie None"
    stored = [path.read_bytes() for path in browser.runtime.settings.home.rglob("*") if path.is_file()]
    assert b"tr0ub4dor" not in b"".join(stored) + "".join(capfd.readouterr()).encode()


def test_local_storage_lasts_too(browser, site):
    interact(browser, site.page("/set", "<script>localStorage.token = 'kept'</script>"))
    url = site.page("/", "<script>document.write(localStorage.token)</script>")
    assert browser.call("read_sensory_browse", url=url)["content"] == "kept"


def test_the_listed_controls_can_be_used(browser, shop):
    controls = interact(browser, shop.url).body["controls"]
    assert [(control["kind"], control["label"]) for control in controls] == [
        ("text", "User"), ("password", ""), ("select", ""), ("button", "Sign in")
    ]  # fmt: skip
    assert interact(browser, shop.url, ("click", controls[-1]["selector"])).body["url"] == f"{shop.url}/account"


def test_dialogs_frames_and_new_windows(browser, site):
    site.page("/frame", "<button onclick=\"confirm('Sure?') && window.open('/window')\">Open</button>")
    site.page("/window", "<p id=new>new window")
    reply = interact(browser, site.page("/", "<iframe src=/frame></iframe>"), ("click", "text=Open"), ("wait", "#new"))
    assert reply.body["final_text"] == "new window"


def test_a_failed_action_is_named_and_earlier_ones_count(browser, shop, monkeypatch):
    monkeypatch.setattr("toolcrib.modules.sensory.actions._ACTION_SECONDS", 2)
    failed = interact(browser, shop.url, ("click", "button"), ("type", "#absent", "tr0ub4dor"))
    assert failed.is_error
    assert (failed.body["actions_executed"], "Action 2 (type #absent)" in failed.text) == (1, True)
    assert "tr0ub4dor" not in failed.text + interact(browser, shop.url, ("type", "button", "tr0ub4dor")).text
    assert interact(browser, f"{shop.url}/account").body["final_text"] == "cookie sid=7"


@pytest.mark.parametrize("action", [("click",), ("type", "#a"), ("press", "#a"), ("wait", "", "soon")])
def test_a_malformed_list_does_nothing(crib, site, action):
    assert "Action 2" in interact(crib, site.url, ("click", "button"), action).body["message"]
    assert not site.connections
