"""What the commands share: their flags, a way to call tools, and output for people and for scripts."""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from toolcrib.context import Control, Extras, ReadContext
from toolcrib.core.caller import Caller
from toolcrib.core.errors import ToolError
from toolcrib.core.frozen import frozen
from toolcrib.core.patterns import lazy_pattern
from toolcrib.core.settings import MODES
from toolcrib.core.text import shortened
from toolcrib.server.dispatch import dispatch
from toolcrib.server.hooks import catch_up, deliver_waiting
from toolcrib.server.replies import Reply
from toolcrib.server.runtime import Runtime

_CONTROL_CHARACTERS = lazy_pattern(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_TIME = lazy_pattern(r"\d{4}-\d\d-\d\dT[\d:.]+[+-]\d\d:\d\d")
_NARROWEST_COLUMN = 12
# No command reads all of a larger store unless it is asked to, since the person would wait for that.
LARGE_STORE_BYTES = 250_000_000

Finding = tuple[str, str]  # of `toolcrib doctor`: a verdict, such as ok, note or FAILED, and a sentence


def add_gate_flags(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--mode", type=str.lower, choices=MODES, help="what may run; interactive by default")
    mode.add_argument("--permissive", action="store_true", help="the same as --mode permissive")
    parser.add_argument("--project", metavar="P", help="a project's name or folder, instead of this folder's")
    parser.add_argument("--offline", action="store_true", help="refuse all network use")
    add_team_flags(parser)


def add_team_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--server", metavar="URL", help="a team's server, to use in place of a store")
    parser.add_argument("--token-file", metavar="F", type=_absolute, help="the file that holds your token for it")
    parser.add_argument("--token", nargs="?", const="", type=_refuse_token, help=argparse.SUPPRESS)


def _absolute(path: str) -> str:
    if path.startswith("crib_") and not os.path.exists(path):  # noqa: PTH110 - pathlib's raises for a long name
        _refuse_token(path)
    return os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111 - likewise for an unknown user


def _refuse_token(_: str) -> str:
    raise argparse.ArgumentTypeError(
        "others can read a command line, so it takes no token. Set TOOLCRIB_TOKEN, name a file with --token-file, or "
        "let `toolcrib install --server URL` ask for it"
    )


def add_reach_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--allow-path", action="append", metavar="D", help="a folder that counts as the project's")
    parser.add_argument("--allow-host", action="append", metavar="H", help="a private HOST or HOST:PORT to admit")
    parser.add_argument("--compat", action="append", metavar="lme|agentic-memory", help="serve older tool names too")


def add_common_flags(parser: argparse.ArgumentParser) -> None:
    add_gate_flags(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


@frozen()
class Terminal:
    """A person's connection to the toolbox."""

    runtime: Runtime
    caller: Caller

    def reply(self, tool: str, arguments: object, whole: bool = False, control: Control | None = None) -> Reply:
        ask = _ask if can_ask() else None
        return dispatch(self.runtime, tool, arguments, self.caller, control, ask=ask, whole=whole)

    def call(self, tool: str, control: Control | None = None, /, **arguments: Any) -> dict[str, Any]:
        """The tool's whole result. An error is raised, and notices go to stderr."""
        result = result_of(self.reply(tool, arguments, whole=True, control=control))
        for notice in result.get("notices", ()):
            say(f"toolcrib: {notice}")
        return result

    def view(self, name: str, /, **arguments: Any) -> Any:
        """One of server/views.py."""
        from toolcrib.server.views import VIEWS

        ctx = ReadContext(self.runtime, self.caller, name, Control(), Extras())
        return ctx.ask_team(name, **arguments) if ctx.on_laptop else VIEWS[name](ctx, **arguments)


@contextmanager
def open_terminal(args: argparse.Namespace, person: bool = True) -> Iterator[Terminal]:
    with Runtime.start(vars(args)) as runtime:
        catch_up(runtime, for_s=5)
        if runtime.settings.server:
            deliver_waiting(runtime, for_s=5)
        yield Terminal(runtime, runtime.local_caller("cli", person=person))
        if person and not _is_large(runtime.store_file):  # a server takes that one's, in the background
            from toolcrib.server.upkeep import keep_backups  # which hooks and `call` never load

            keep_backups(runtime)


def _is_large(store: Path | None) -> bool:
    with suppress(OSError):
        return store is not None and store.stat().st_size > LARGE_STORE_BYTES
    return False


def result_of(reply: Reply) -> dict[str, Any]:
    body: dict[str, Any] = reply.body
    if reply.is_error:
        raise ToolError(body.pop("error"), body.pop("message"), **body)
    return body


def can_ask() -> bool:
    """Whether a person is at the terminal. There is no `sys.stdin` when it was closed."""
    return bool(sys.stdin and sys.stdin.isatty())


def confirm(question: str) -> bool:
    print(f"{printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    return bool(sys.stdin) and sys.stdin.readline().strip().lower() in ("y", "yes")


def _ask(tool: str, arguments: dict[str, Any]) -> bool:
    return confirm(f"Run {tool} with {json.dumps(arguments, ensure_ascii=False)}?")


def say(text: str) -> None:
    """For the person, and kept out of the output that a script reads."""
    print(printable(text), file=sys.stderr, flush=True)


def print_result(args: argparse.Namespace, result: object, sentence: str) -> None:
    print(json.dumps(result, ensure_ascii=False) if args.json else printable(sentence))


def print_rows(
    args: argparse.Namespace,
    rows: Sequence[Mapping[str, Any]],
    columns: Sequence[str],
    empty: str,
    whole: str | None = None,
) -> None:
    """All of the rows under --json; else a table of these columns, cut to the terminal's width but for `whole`."""
    if args.json or not rows:
        print_result(args, rows, empty)
        return
    lines = [
        [column.upper() for column in columns],
        *([_cell(row.get(key)) for key in columns] for row in rows),
    ]
    widths = [max(len(line[index]) for line in lines) for index in range(len(columns))]
    room = shutil.get_terminal_size((160, 24)).columns - 2 * len(columns)
    cut = [index for index, column in enumerate(columns) if column != whole]
    while sum(widths) > room and widths[widest := max(cut, key=widths.__getitem__)] > _NARROWEST_COLUMN:
        widths[widest] = min(widths[widest] - 1, room)
    for line in lines:
        cells = (shortened(cell, width).ljust(width) for cell, width in zip(line, widths, strict=True))
        print("  ".join(cells).rstrip())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def local_time(moment: str | datetime) -> str:
    return f"{(datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone():%Y-%m-%d %H:%M}"


def printable(text: str) -> str:
    """Stored text must not be able to drive the terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text.replace("\r\n", "\n"))


def _cell(value: Any) -> str:
    if isinstance(value, str) and _TIME.fullmatch(value):
        return local_time(value)
    text = (
        json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else "" if value is None else str(value)
    )
    return printable(" ".join(text.split()))
