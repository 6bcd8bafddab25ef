"""`toolcrib install` and `uninstall`."""

import argparse
import difflib
import textwrap
from dataclasses import replace

from toolcrib.clients import NAMES, all_clients, client_named
from toolcrib.clients.client import Client
from toolcrib.clients.footprint import Options
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import MODES, load_settings
from toolcrib.interfaces.cli.common import confirm
from toolcrib.interfaces.installers.plan import Plan, make_plan
from toolcrib.interfaces.installers.receipt import receipt_of, receipt_path
from toolcrib.interfaces.installers.wiring import cautions, flags_of

_WHAT_IS_KEPT = (
    "toolcrib keeps a record of each session in your store: your prompts, the agent's conclusions, the "
    "names of the files that it edited, and the commands that failed, with their errors. It redacts secrets, and "
    "leaves out text inside <private> tags. To stop this, set `capture = false` in toolcrib's config.toml or in a "
    "project's .toolcrib.toml."
)


def add_install(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", nargs="?", choices=NAMES, help="without one, each that is found is offered")
    parser.add_argument("--mode", type=str.lower, choices=MODES, help="for the server and the hooks")
    parser.add_argument("--modules", action="append", metavar="a,b", help="serve only these modules, or `all` again")
    parser.add_argument("--allow-writes", action="store_true", help="have the client run every write_ tool unasked")
    parser.add_argument("--yes", action="store_true", help="take every client that is offered")
    parser.add_argument("--dry-run", action="store_true", help="show the change, and make none")
    parser.set_defaults(run=_run, installing=True)


def add_uninstall(parser: argparse.ArgumentParser) -> None:
    add_install(parser)
    parser.set_defaults(installing=False)


def _run(args: argparse.Namespace) -> None:
    modules = None if args.modules is None else _checked_modules(args.modules)
    clients = [client_named(args.client)] if args.client else _accepted(args)
    chosen = {client: _options(client, args, modules) if args.installing else None for client in clients}
    # Each is planned again in its turn, since they share files. A broken config stops them all here.
    for client, options in chosen.items() if len(chosen) > 1 else ():
        make_plan(client, options).check_writable()
    for client, options in chosen.items():
        _change(client, options, args.dry_run)
    if chosen and args.installing and not args.dry_run:
        print(f"\n{textwrap.fill(_WHAT_IS_KEPT, 100)}")
        if any(options and options.mode == "auto" for options in chosen.values()):
            print('In auto mode it keeps none of this, unless config.toml has allow = ["write_session_hook"].')
        print("To learn from a project's earlier sessions and commits, run `toolcrib init` in it.")


def _checked_modules(given: list[str]) -> tuple[str, ...]:
    return () if given == ["all"] else load_settings({"modules": given}).modules


def _accepted(args: argparse.Namespace) -> list[Client]:
    found = [each for each in all_clients() if (each.is_present() if args.installing else receipt_path(each).exists())]
    if not found and args.installing:
        raise ToolError("not_found", f"No client was found on this machine. Name one: {', '.join(NAMES)}.")
    question = "Install toolcrib in {}?" if args.installing else "Take toolcrib out of {}?"
    print(f"Found {', '.join(each.title for each in found)}." if found else "toolcrib is not installed in any client.")
    accepted = [each for each in found if args.yes or args.dry_run or confirm(question.format(each.title))]
    if found and not accepted:
        print(
            f"\nNothing was changed. Add --yes for all of them, or name one: {', '.join(each.name for each in found)}."
        )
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
        verb = "create" if before is None else "remove" if after is None else "update"
        print(f"Would {verb} {path}" if dry_run else f"{verb.capitalize()}d {path}")
        if dry_run and path.suffix in (".json", ".jsonc", ".toml") and not path.name.startswith("toolcrib-install"):
            # No lines of context: the user's own may hold keys.
            diff = difflib.unified_diff((before or "").splitlines(), (after or "").splitlines(), n=0, lineterm="")
            print(*list(diff)[2:], sep="\n")
    for path in plan.left_alone:
        print(f"Left {path} as it is, because it is not the one that toolcrib wrote.")
