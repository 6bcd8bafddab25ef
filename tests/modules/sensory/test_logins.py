"""`toolcrib login`, with its real window, and who may use what it saves."""

import json
import os
import sys
from dataclasses import replace

from tests.support.programs import TOOLCRIB, need, run
from toolcrib.access.files import is_credential_file
from toolcrib.access.logins import Logins, usable_logins
from toolcrib.access.reach import Reach

COOKIE = "crumb-of-a-login"
ACCOUNT = "<script>document.write(`${document.cookie} ${localStorage.token}`)</script>"


def test_a_login_is_kept_for_the_project_until_it_is_removed(fenced, cli):
    crib, site = fenced
    home, folder = crib.runtime.settings.home, crib.caller.root
    env = {"TOOLCRIB_HOME": str(home), "TOOLCRIB_BROWSER": "chromium"}
    # The page stands in for the person: it signs in as it loads.
    page = "<script>localStorage.token = 'stored'</script>"
    url = site.page("/sign-in", page, Set_Cookie=f"sid={COOKIE}")
    screen = [need("xvfb-run"), "-a"] if sys.platform == "linux" else []
    done = run(*screen, *TOOLCRIB, "login", url, "--json", env=env, cwd=folder, stdin="\n")
    assert done.returncode == 0, done.stderr
    (saved,) = (path for path in home.rglob("*") if path.is_file() and COOKIE.encode() in path.read_bytes())
    assert str(saved) == json.loads(done.stdout)["saved_to"]
    assert is_credential_file(saved)
    assert os.name == "nt" or (saved.stat().st_mode & 0o777, saved.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert site.url in cli("login", env=env, cwd=folder).stdout

    account, signed_in = {"url": site.page("/account", ACCOUNT)}, f"sid={COOKIE} stored"
    assert crib.call("mutate_sensory_interact", tab="mine", **account)["final_text"] == signed_in
    unwatched = crib.call("read_sensory_browse", **account)
    assert (unwatched["content"], "not used by a read_ tool" in unwatched["notices"][0]) == ("undefined", True)
    assert crib.reply("read_sensory_browse", account, mode="interactive").body["content"] == signed_in

    assert cli("login", "--remove", site.url, env=env, cwd=folder).stdout == "Removed 1 login.\n"
    assert not saved.exists()
    assert crib.refusal("mutate_sensory_interact", tab="mine")["error"] == "not_found"
    assert crib.reply("read_sensory_browse", account, mode="interactive").body["content"] == "undefined"


def test_no_token_holder_or_other_project_gets_it_and_a_damaged_one_is_named(crib):
    notices, settings = [], crib.runtime.settings

    def usable(**changes):
        caller = replace(crib.caller, **changes)
        return len(usable_logins(Reach(settings, caller, True, [], notices.append, lambda: None), None))

    path = Logins(settings.home, crib.caller.project).save("https://app.test", {"cookies": []})
    assert (usable(), usable(remote=True), usable(project="other"), notices) == (1, 0, 0, [])
    path.write_text("[", encoding="utf-8")
    assert (usable(), str(path) in notices[0]) == (0, True)


def test_no_window_opens_in_auto_mode_or_offline(cli, site):
    assert "Auto mode" in cli("login", site.url, "--mode", "auto").stderr
    assert "offline" in cli("login", site.url, "--offline").stderr
    assert not site.connections


def test_a_cookie_that_the_browser_refuses_is_named_and_costs_no_other_tab(browser, site):
    url, elsewhere = site.page("/", "<p>Open"), {"project": "with-a-damaged-login"}
    browser.call("mutate_sensory_interact", tab="kept", url=url)
    cookie = {"name": "sid", "value": "1", "domain": "127.0.0.1", "path": "/", "sameSite": "Odd"}
    Logins(browser.runtime.settings.home, elsewhere["project"]).save(site.url, {"cookies": [cookie]})
    assert "toolcrib login --remove" in browser.reply("read_sensory_browse", {"url": url}, **elsewhere).body["message"]
    assert browser.call("mutate_sensory_interact", tab="kept", actions=[{"type": "close"}])["final_text"] == "Open"
