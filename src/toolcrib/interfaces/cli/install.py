"""`toolcrib install` and `uninstall`."""

import argparse
import difflib
import textwrap
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from toolcrib.clients import NAMES, all_clients, client_named
from toolcrib.clients.client import Client
from toolcrib.clients.footprint import Options
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import MODES, default_home, load_settings
from toolcrib.interfaces.cli.common import add_team_flags, confirm, printable
from toolcrib.interfaces.installers import team
from toolcrib.interfaces.installers.changes import Changes
from toolcrib.interfaces.installers.plan import Plan, make_plan
from toolcrib.interfaces.installers.receipt import receipt_of, receipt_path
from toolcrib.interfaces.installers.wiring import cautions, flags_of

_NONE = "none"  # as a server, it disconnects
_WHAT_IS_KEPT = (
    "toolcrib keeps a record of each session in {store}: your prompts, the agent's conclusions, the "
    "names of the files that it edited, and the commands that failed, with their errors. It redacts secrets, and "
    "leaves out text inside <private> tags. To stop this, set `capture = false` in toolcrib's config.toml or in a "
    "project's .toolcrib.toml."
)


def add_install(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", nargs="?", choices=NAMES, help="without one, each that is found is offered")
    parser.add_argument("--mode", type=str.lower, choices=MODES, help="for the server and the hooks")
    parser.add_argument("--modules", action="append", metavar="a,b", help="serve only these modules, or `all` again")
    parser.add_argument("--allow-writes", action="store_true", help="have the client run every write_ tool unasked")
    add_team_flags(parser)
    parser.add_argument("--plain-http", action="store_true", help="with --server: allow http:// beyond this machine")
    parser.add_argument("--yes", action="store_true", help="take every client that is offered")
    parser.add_argument("--dry-run", action="store_true", help="show the change, and make none")
    parser.set_defaults(run=_run, installing=True)


def add_uninstall(parser: argparse.ArgumentParser) -> None:
    add_install(parser)
    parser.set_defaults(installing=False)


def _run(args: argparse.Namespace) -> None:
    modules = None if args.modules is None else _checked_modules(args.modules)
    connection = _team_change(args)
    clients = [client_named(args.client)] if args.client else _accepted(args)
    chosen = {client: _options(client, args, modules) if args.installing else None for client in clients}
    # Each is planned again in its turn, since they share files. A broken config stops them all here.
    for client, options in chosen.items() if len(chosen) > 1 else ():
        make_plan(client, options).check_writable()
    for client, options in chosen.items():
        _change(client, options, args.dry_run)
    if not args.installing and chosen and not any(receipt_of(each) for each in all_clients() if each not in chosen):
        connection = team.disconnect(default_home())
    if connection:
        _change_team(*connection, args.dry_run)
    if chosen and args.installing and not args.dry_run:
        _say_what_is_kept(in_auto_mode=any(options and options.mode == "auto" for options in chosen.values()))


def _say_what_is_kept(in_auto_mode: bool) -> None:
    store = "your store"
    with suppress(ToolError):  # a fault in the settings is for `doctor` to report
        if server := load_settings().server:  # perhaps from an earlier install
            store = f"the team's store at {server}"
    print(f"\n{textwrap.fill(_WHAT_IS_KEPT.format(store=store), 100)}")
    if in_auto_mode:
        print('In auto mode it keeps none of this, unless config.toml has allow = ["write_session_hook"].')
    print("To learn from a project's earlier sessions and commits, run `toolcrib init` in it.")


def _team_change(args: argparse.Namespace) -> tuple[Changes, list[str]] | None:
    """It is planned first, so that a token which doesn't work stops everything."""
    if args.server is None:
        if args.token_file or args.plain_http:
            raise ToolError("invalid_arguments", "--token-file and --plain-http go with --server URL.")
        return None
    if args.server == _NONE or not args.installing:
        return team.disconnect(default_home())
    return team.connect(args.server, args.token_file, args.plain_http, args.dry_run)


def _change_team(changes: Changes, notes: list[str], dry_run: bool) -> None:
    if not dry_run:
        changes.apply()
    for path, (before, after) in changes.files.items():  # with no diff, since either file may hold a token
        print(_what_happens(path, before, after, dry_run))
    if not dry_run:
        for note in notes:
            print(printable(note))
        if any(path.suffix == ".toml" for path in changes.files):
            print("Restart your clients for this to take effect.")


def _what_happens(path: Path, before: str | None, after: str | None, dry_run: bool) -> str:
    verb = "create" if before is None else "remove" if after is None else "update"
    return f"Would {verb} {path}" if dry_run else f"{verb.capitalize()}d {path}"


def _checked_modules(given: list[str]) -> tuple[str, ...]:
    return () if given == ["all"] else load_settings({"modules": given}).modules


def _accepted(args: argparse.Namespace) -> list[Client]:
    found = [each for each in all_clients() if (each.is_present() if args.installing else receipt_path(each).exists())]
    if not found and args.installing and not args.server:
        raise ToolError("not_found", f"No client was found on this machine. Name one: {', '.join(NAMES)}.")
    question = "Install toolcrib in {}?" if args.installing else "Take toolcrib out of {}?"
    none = "No client was found on this machine." if args.installing else "toolcrib is not installed in any client."
    print(f"Found {', '.join(each.title for each in found)}." if found else none)
    accepted = [each for each in found if args.yes or args.dry_run or confirm(question.format(each.title))]
    if found and not accepted:
        unchanged, names = "No client" if args.server else "Nothing", ", ".join(each.name for each in found)
        print(f"\n{unchanged} was changed. Add --yes for all of them, or name one: {names}.")
    return accepted


def _options(client: Client, args: argparse.Namespace, modules: tuple[str, ...] | None) -> Options:
    """An earlier install's limits stay until they are replaced. What it granted must be asked for again."""
    earlier = receipt.options if (receipt := receipt_of(client)) else Options()
    was_permissive = earlier.mode == "permissive"
    mode = "" if args.mode or was_permissive else earlier.mode
    kept = Options(mode, earlier.modules if modules is None else ())
    dropped = Options("permissive" * (was_permissive and not args.mode), (), earlier.allow_writes > args.allow_writes)
    if flags := flags_of(kept):
        print(f"Keeping{flags} from the earlier install in {client.title}.")
    if flags := flags_of(dropped):
        print(f"The earlier install in {client.title} had{flags}. Give that again to keep it.")
    return replace(kept, mode=args.mode or mode, modules=modules or kept.modules, allow_writes=args.allow_writes)


def _change(client: Client, options: Options | None, dry_run: bool) -> None:
    plan = make_plan(client, options)
    if not dry_run:
        plan.apply()
    _report(plan, dry_run)
    if not plan.files:
        print(f"Nothing to change: toolcrib is {'already' if options else 'not'} installed in {client.name}.")
    if dry_run:
        return
    notes = cautions(client) if options else []
    if plan.files and not options:
        print(f"Restart {client.title} for this to take effect. Your store is as it was.")
    elif plan.files and options:
        step = "" if any(client.after_a_change in note for note in notes) else f" {client.after_a_change}"
        print(f"toolcrib is installed in {client.title}.{step}")
        print(textwrap.fill(_what_is_granted(client, options), 100))
    for note in notes:
        print(note)


def _what_is_granted(client: Client, options: Options) -> str:
    if not client.takes_rules:
        return f"{client.title} takes no rules from an installer. Allow the memory tools when it first asks about them."
    if options.grants_every_write:
        return "The agent may search, and run every write_ tool, unasked. It asks before other tools that act or fetch."
    return (
        "The agent may search and keep memories unasked. It asks before a mutate_ tool, before a tool that takes a "
        "path or a URL, and before the other write_ tools unless you give --allow-writes."
    )


def _report(plan: Plan, dry_run: bool) -> None:
    for path, (before, after) in plan.files.items():
        print(_what_happens(path, before, after, dry_run))
        if dry_run and path.suffix in (".json", ".jsonc", ".toml") and not path.name.startswith("toolcrib-install"):
            # No lines of context: the user's own may hold keys.
            diff = difflib.unified_diff((before or "").splitlines(), (after or "").splitlines(), n=0, lineterm="")
            print(*list(diff)[2:], sep="\n")
    for path in plan.left_alone:
        print(f"Left {path} as it is, because it is not the one that toolcrib wrote.")
