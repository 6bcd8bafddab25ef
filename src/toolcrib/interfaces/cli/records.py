"""`toolcrib remember`, `search` and `undo`."""

import argparse
from typing import Any

from toolcrib.interfaces.cli.common import add_common_flags, can_ask, open_terminal, print_result, print_rows
from toolcrib.kinds import KINDS


def add_remember(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+")
    _add_tags(parser)
    parser.add_argument("--importance", help="0 to 10")
    parser.add_argument("--source")
    parser.add_argument("--scope", choices=("project", "global"))
    parser.add_argument("--global", dest="scope", action="store_const", const="global", help="keep it in every project")
    add_common_flags(parser)
    parser.set_defaults(run=_remember)


def _remember(args: argparse.Namespace) -> None:
    # An agent can run this command too, and its words must not pass for the user's own rule.
    with open_terminal(args, person=can_ask()) as terminal:
        result = terminal.call(
            "write_memory_add",
            text=" ".join(args.text),
            tags=args.tags,
            importance=args.importance,
            source=args.source,
            scope=args.scope,
        )
    if result["status"] == "duplicate":
        lines = [f"Already known as {result['memory_id']}."]
    else:
        lines = [f"Stored {result['memory_id']} (change {result['change_id']})."]
    lines += [f"It seems to contradict {older['id']}: {older['text']}" for older in result.get("conflicts", ())]
    print_result(args, result, "\n".join(lines))


def add_search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+")
    parser.add_argument("--limit")
    _add_tags(parser)
    recalled = [name for name, kind in KINDS.items() if kind.on_prompt]
    parser.add_argument("--kinds", type=_commas, default=recalled, metavar="a,b")
    parser.add_argument("--since", metavar="DATE")
    parser.add_argument("--until", metavar="DATE")
    add_common_flags(parser)
    parser.set_defaults(run=_search)


def _search(args: argparse.Namespace) -> None:
    filters = {name: getattr(args, name) for name in ("limit", "tags", "kinds", "since", "until")}
    with open_terminal(args) as terminal:
        result = terminal.call("read_memory_search", query=" ".join(args.query), **filters)
    rows = result["results"] if args.json else [hit | {"text": _marked(hit)} for hit in result["results"]]
    print_rows(args, rows, ("id", "score", "created_at", "text"), "Nothing found.")


def _marked(hit: dict[str, Any]) -> str:
    """The mark comes first, since the table cuts a long text."""
    if successor := hit.get("superseded_by"):
        return f"(superseded by {successor}) {hit['text']}"
    if newer := hit.get("contradicted_by"):
        return f"(contradicted by {', '.join(newer)}) {hit['text']}"
    mark = hit.get("caveat") or hit.get("status")
    return f"({mark}) {hit['text']}" if mark else hit["text"]


def add_undo(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("change_id", help="as a reply, a record's history or `toolcrib log` gives it")
    add_common_flags(parser)
    parser.set_defaults(run=_undo)


def _undo(args: argparse.Namespace) -> None:
    with open_terminal(args) as terminal:
        result = terminal.call("mutate_memory_undo", change_id=args.change_id)
    print_result(args, result, f"Undid {args.change_id}. To redo it, undo {result['change_id']}.")


def _add_tags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tags", "--tag", type=_commas, action="extend", metavar="a,b")


def _commas(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]
