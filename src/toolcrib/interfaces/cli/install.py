"""`toolcrib install` and `uninstall`."""

import argparse
import difflib

from toolcrib.clients import installable
from toolcrib.clients.footprint import Options
from toolcrib.core.settings import MODES
from toolcrib.interfaces.installers.plan import Plan, make_plan


def add_install(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", choices=installable())
    parser.add_argument("--mode", type=str.lower, choices=MODES, help="for the server and the hooks")
    parser.add_argument("--allow-writes", action="store_true", help="have the client run write_ tools unasked")
    parser.add_argument("--dry-run", action="store_true", help="show the change, and make none")
    parser.set_defaults(run=_install, installing=True)


def add_uninstall(parser: argparse.ArgumentParser) -> None:
    add_install(parser)
    parser.set_defaults(installing=False)


def _install(args: argparse.Namespace) -> None:
    # In auto mode nobody is there to ask, and a write must reach the gate to become a proposal.
    options = Options(("--mode", args.mode) if args.mode else (), args.allow_writes or args.mode == "auto")
    plan = make_plan(args.client, options, args.installing)
    if not args.dry_run:
        plan.apply()
    _report(plan, args.dry_run)
    if not plan.changes:
        print(f"Nothing to change: toolcrib is {'already' if args.installing else 'not'} installed in {args.client}.")
    elif not args.dry_run:
        print(f"Restart {args.client} for this to take effect.")


def _report(plan: Plan, dry_run: bool) -> None:
    for path, (before, after) in plan.changes.items():
        verb = "create" if before is None else "remove" if after is None else "update"
        print(f"Would {verb} {path}" if dry_run else f"{verb.capitalize()}d {path}")
        if dry_run and path.suffix.startswith(".json") and not path.name.startswith("toolcrib"):
            # No lines of context: the user's own may hold keys.
            diff = difflib.unified_diff((before or "").splitlines(), (after or "").splitlines(), n=0, lineterm="")
            print(*list(diff)[2:], sep="\n")
    for remark in plan.remarks:
        print(remark)
