"""`toolcrib login`: a person signs in to a site once, for this project's browser tools."""

import argparse
import os
import threading
from contextlib import suppress

from toolcrib.access.logins import Logins
from toolcrib.access.reach import Reach
from toolcrib.access.routing import site_of, web_url
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.extras import missing_extra
from toolcrib.core.settings import Settings
from toolcrib.interfaces.cli.common import add_common_flags, counted, print_result, print_rows, say
from toolcrib.server.runtime import Runtime


def add_login(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="the page to sign in on; without it, list the logins")
    parser.add_argument("--remove", action="store_true", help="delete that site's login, or all of this project's")
    add_common_flags(parser)
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> None:
    with Runtime.start(vars(args)) as runtime:
        settings, caller = runtime.settings, runtime.local_caller("cli", person=True)
    logins = Logins(settings.home, caller.project)
    site = None if args.url is None else site_of(web_url(args.url))
    if args.remove:
        removed = logins.remove(site)
        if site and not removed:
            raise ToolError("not_found", f"This project has no login for {site}. `toolcrib login` lists them.")
        print_result(args, {"removed": removed}, f"Removed {counted(removed, 'login')}.")
    elif site:
        path = logins.save(site, _sign_in(settings, caller, args.url))
        sentence = f"Saved the login for {site} in {caller.project}. To delete it: toolcrib login --remove {site}"
        print_result(args, {"site": site, "project": caller.project, "saved_to": str(path)}, sentence)
    else:
        saved, notices = logins.read()
        for notice in notices:
            say(notice)
        rows = [{"site": login.site, "saved_at": login.saved_at} for login in saved]
        print_rows(args, rows, ("site", "saved_at"), "This project has no logins. Save one with: toolcrib login URL")


def _sign_in(settings: Settings, caller: Caller, url: str) -> dict[str, object]:
    if caller.mode == "auto":
        raise ToolError("permission_denied", "Auto mode saves no login. A person can pass --mode interactive.")
    try:
        from toolcrib.access.browser.window import sign_in
    except ImportError as problem:
        raise missing_extra("sensory", problem) from problem
    entered = threading.Event()

    def wait_for_enter() -> None:
        with suppress(OSError):
            if os.read(0, 1024):  # a thread that waits in sys.stdin would hold its lock at exit
                entered.set()

    def opened() -> None:
        say("Sign in in the window. Then close it, or press Enter here. Ctrl-C keeps nothing.")
        threading.Thread(target=wait_for_enter, daemon=True).start()

    state = sign_in(Reach(settings, caller, True, [], say, lambda: None), url, opened, entered.is_set)
    if not any(state.values()):
        raise ToolError(
            "not_found", "The site left no cookie and nothing in its storage, so there is no login to keep."
        )
    return dict(state)
