"""`toolcrib extensions`, for their users, and `toolcrib inventory`, for their authors."""

import argparse
from pathlib import Path

from toolcrib.core import extensions
from toolcrib.core.errors import ToolError
from toolcrib.core.settings import load_settings
from toolcrib.interfaces import generate
from toolcrib.interfaces.cli.common import print_rows, say


def add_extensions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")
    parser.set_defaults(run=_extensions)


def _extensions(args: argparse.Namespace) -> int:
    settings = load_settings()
    enabled = settings.tools.extensions
    others = {name: extensions.load([name])[name] for name in sorted(extensions.installed().keys() - enabled.keys())}
    rows = [
        {
            "name": name,
            "status": "not enabled" if name in others else "broken" if each.problem else "enabled",
            "package": each.package,
            "summary": each.summary,
            "tools": list(each.tools),
            "problem": each.problem,
        }
        for name, each in (enabled | others).items()
    ]
    print_rows(args, rows, ("name", "status", "package", "summary"), "No extension is installed.")
    notes = [each.problem for each in (enabled | others).values() if each.problem]
    if others:
        example = f'extensions = ["{next(iter(others))}"]'
        notes.append(f"To enable one whose code you trust, put {example} in {settings.home / 'config.toml'}.")
    for note in notes:
        say(f"toolcrib: {note}")
    return int(bool(settings.tools.problems))


def add_inventory(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", type=Path, help="where the package's pyproject.toml is")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if an inventory is out of date")
    parser.set_defaults(run=_inventory)


def _inventory(args: argparse.Namespace) -> None:
    for path, text in generate.extension_inventories(args.folder.resolve()).items():
        if not args.check:
            path.write_text(text, "utf-8", newline="\n")
        elif not path.is_file() or path.read_text(encoding="utf-8-sig") != text:
            raise ToolError("invalid_arguments", f"{path} is out of date. Run `toolcrib inventory`.")
        print(f"{path} is up to date." if args.check else f"Wrote {path}.")
