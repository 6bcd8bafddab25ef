"""`toolcrib call`: any tool from a shell."""

import argparse
import json
import sys

from toolcrib.core.errors import ToolError
from toolcrib.interfaces.cli.common import add_gate_flags, add_reach_flags, open_terminal
from toolcrib.interfaces.cli.lme_snapshot import import_snapshot_once
from toolcrib.server.replies import error_reply


def add_call(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool")
    parser.add_argument("arguments", nargs="?", default="{}", metavar="JSON", help="the arguments, or - for stdin")
    add_gate_flags(parser)
    add_reach_flags(parser)
    parser.set_defaults(run=_call)


def _call(args: argparse.Namespace) -> int:
    try:
        arguments = json.loads(sys.stdin.buffer.read() if args.arguments == "-" else args.arguments)
    except (ValueError, RecursionError) as problem:
        print(error_reply(ToolError("invalid_arguments", f"The arguments are not JSON: {problem}.")).text)
        return 1
    # Agents use this command too, so it has an agent's standing: it can't lift a person's halt.
    with open_terminal(args, person=False) as terminal:
        import_snapshot_once(terminal.runtime)
        reply = terminal.reply(args.tool, arguments)
    print(reply.text)
    return int(reply.is_error)
