"""`toolcrib token create|list|revoke`."""

import argparse
import sys
from dataclasses import asdict

from toolcrib.core.errors import ToolError
from toolcrib.core.settings import MODES
from toolcrib.interfaces.cli.common import print_result, print_rows
from toolcrib.server.runtime import Runtime
from toolcrib.store import tokens


def add_token(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    create = actions.add_parser("create", help="print a new token, once")
    create.add_argument("name", help="its holder, who is credited with what they write")
    create.add_argument(
        "--project",
        "--projects",
        dest="projects",
        action="append",
        metavar="P",
        help="a name, origin URL or folder; repeat it or use commas. This folder's project by default",
    )
    create.add_argument("--mode", type=str.lower, choices=MODES, default="interactive", help="the holder's highest")
    create.add_argument("--rate-limit", type=int, default=1200, metavar="N", help="calls a minute on each server")
    create.set_defaults(run=_create)
    listing = actions.add_parser("list", help="show the live tokens")
    listing.set_defaults(run=_list)
    revoke = actions.add_parser("revoke", help="end a token in every server at once")
    revoke.add_argument("which", metavar="ID|NAME")
    revoke.set_defaults(run=_revoke)
    for action in (create, listing, revoke):
        action.add_argument("--json", action="store_true", help="print JSON, for scripts")


def _create(args: argparse.Namespace) -> None:
    if not args.name.strip() or not args.name.isprintable():
        raise ToolError("invalid_arguments", "A token needs its holder's name, on one line.")
    if not 0 < args.rate_limit < 2**31:
        raise ToolError("invalid_arguments", "--rate-limit must be a positive number.")
    named = [name.strip() for group in args.projects or () for name in group.split(",") if name.strip()]
    projects = list(dict.fromkeys(_project(name) for name in named or [None]))
    with Runtime.start() as runtime:
        token, secret = tokens.create(runtime.database, args.name.strip(), projects, args.mode, args.rate_limit)
    print(f"Created {token.id} for {', '.join(projects)}. It is shown only this once.", file=sys.stderr)
    print_result(args, asdict(token) | {"token": secret}, secret)


def _project(name: str | None) -> str:
    with Runtime.start({"project": name}) as runtime:
        return runtime.project


def _list(args: argparse.Namespace) -> None:
    with Runtime.start() as runtime:
        rows = [asdict(token) for token in tokens.live(runtime.database)]
    columns = ("id", "name", "mode", "calls_per_minute", "created_at", "projects")
    print_rows(args, rows, columns, "There are no tokens. Make one with `toolcrib token create NAME`.")


def _revoke(args: argparse.Namespace) -> None:
    with Runtime.start() as runtime:
        revoked = tokens.revoke(runtime.database, args.which)
    print_result(args, [asdict(token) for token in revoked], f"Revoked {', '.join(token.id for token in revoked)}.")
