"""The toolcrib command. A hook that a server answers passes through here, so all else is imported when it is needed."""

import gc
import io
import os
import sys

from toolcrib import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
# Each command's file has `add_<command>(parser)`, which adds its arguments and sets `run(args) -> exit code`.
_COMMANDS = {
    "serve": ("serve", "Run the MCP server (the default)"),
    "doctor": ("doctor", "Check that everything works, and list what is missing"),
    "install": ("install", "Register the server, hooks and skills with a client"),
    "uninstall": ("install", "Reverse install"),
    "init": ("importing", "Learn this project's earlier sessions, commits and ADRs"),
    "dashboard": ("dashboard", "See and correct what your agents know, in a browser"),
    "remember": ("records", "Store a memory"),
    "search": ("records", "Search memories, errors and decisions"),
    "sessions": ("sessions", "List, search and read earlier sessions"),
    "trace": ("trace", "Errors, decisions, goals and commitments"),
    "lessons": ("lessons", "What got past failed commands; approve, correct or retire it"),
    "rules": ("rules", "List the standing rules that lead every brief"),
    "identity": ("identity", "The profile drawn from your memories"),
    "undo": ("records", "Revert a change"),
    "purge": ("purge", "Erase records or a text for good"),
    "approvals": ("oversight", "Decide on the writes that auto mode held back"),
    "halt": ("oversight", "Block a tool in every running server"),
    "release": ("oversight", "Lift a halt"),
    "log": ("oversight", "Show the audit log"),
    "import": ("importing", "Bring in memories or transcripts from a file or folder"),
    "export": ("transfer", "Write the store to stdout"),
    "embed": ("embed", "Fill in missing vectors now"),
    "task": ("task", "Analyse, plan and run a task as a DAG"),
    "login": ("login", "Sign in to a site once, for this project's browser tools"),
    "token": ("token", "Tokens for the HTTP server"),
    "project": ("project", "List the store's projects, or merge two"),
    "backup": ("recovery", "Copy the whole store to a file"),
    "restore": ("recovery", "Put a backup in the store's place, and keep what it replaces"),
    "store": ("store", "Copy a store to another back end"),
    "extensions": ("extensions", "List the modules that other packages offer"),
    "inventory": ("extensions", "Write the tool inventory of an extension that you make"),
    "call": ("call", "Call any tool"),
    "hook": ("hook", "Handle one hook event from a client"),
}
# These open the store itself. On a laptop they would find only its bookkeeping there.
_NEEDING_THE_STORE = (
    "dashboard",
    "purge",
    "approvals",
    "log",
    "export",
    "embed",
    "token",
    "project",
    "backup",
    "restore",
)


def main(argv: list[str] | None = None) -> int:
    words, attempt = sys.argv[1:] if argv is None else argv, None
    if words[:1] == ["hook"]:
        from toolcrib.interfaces.relay.client import Attempt

        if (attempt := Attempt()).hand_over(words[1:]):
            return 0
    if argv is not None or words[:1] not in (["hook"], ["call"]):
        return _run(words, attempt)
    # Most of such a process's objects come from imports and last to its end, so collecting often only costs time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = _run(words, attempt)
    gc.freeze()
    return status


def _run(words: list[str], attempt: object) -> int:
    from toolcrib.core.errors import ToolError

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        args = _parse(words)
    except SystemExit as leaving:
        # To Claude Code, a hook's exit code 2 means "block the prompt".
        return min(int(leaving.code or 0), 1 if words[:1] == ["hook"] else 2)
    args.attempt = attempt
    try:
        if words and words[0] in _NEEDING_THE_STORE:
            _refuse_on_a_laptop(words[0], args)
        status = int(args.run(args) or 0)
        sys.stdout.flush()
    except ToolError as problem:
        from toolcrib.interfaces.cli.common import say

        say(f"toolcrib: {problem.message}")  # it may quote a record, a file's name or a server
        if getattr(args, "json", False):
            from toolcrib.server.replies import error_reply

            print(error_reply(problem).text)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`; Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (OSError, UnicodeError) as problem:  # such as a deleted folder, or a name that is not UTF-8
        print(f"toolcrib: {problem}", file=sys.stderr)
        return 1
    return status


def _refuse_on_a_laptop(command: str, args: "argparse.Namespace") -> None:
    from toolcrib.core.errors import ToolError
    from toolcrib.core.settings import load_settings

    if server := load_settings({"server": getattr(args, "server", None)}).server:
        raise ToolError(
            "unsupported",
            f"`toolcrib {command}` needs the store itself, and this machine uses the team's server {server}. "
            "Run it where the store is. For a store of your own, set TOOLCRIB_STORE to its file.",
        )


def _parse(words: list[str]) -> "argparse.Namespace":
    if words[:1] == ["hook"]:
        from toolcrib.interfaces.cli.hook import plain_arguments

        plain: argparse.Namespace | None = plain_arguments(words[1:])
        if plain:
            return plain
    return _parse_fully(words)


def _parse_fully(words: list[str]) -> "argparse.Namespace":
    import argparse
    import importlib

    from toolcrib.core.inventory import did_you_mean

    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words = ["serve", *words]
    parser = argparse.ArgumentParser(prog="toolcrib", description="A permission-gated toolbox for coding agents.")
    parser.add_argument("--version", action="version", version=f"toolcrib {__version__}")
    if not words[0].startswith("-") and words[0] not in _COMMANDS:
        parser.error(f"there is no command '{words[0]}'.{did_you_mean(words[0], list(_COMMANDS))}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in words[:1] if words[0] in _COMMANDS else _COMMANDS:
        source, summary = _COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=f"{summary}.")
        if name == words[0]:
            getattr(importlib.import_module(f"{__package__}.{source}"), f"add_{name}")(command)
    return parser.parse_args(words)
