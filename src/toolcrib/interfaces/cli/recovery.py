"""`toolcrib backup` and `restore`."""

import argparse
from pathlib import Path

from toolcrib.interfaces.cli.common import add_common_flags, counted, print_result
from toolcrib.server.recovery import back_up, restore
from toolcrib.server.runtime import Runtime


def add_backup(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=_path, help="a new file, or an earlier backup to replace")
    add_common_flags(parser)
    parser.set_defaults(run=_backup)


def _backup(args: argparse.Namespace) -> None:
    with Runtime.start(vars(args)) as runtime:
        back_up(runtime, args.file)
        store, size = runtime.database.label, args.file.stat().st_size
    result = {"store": store, "file": str(args.file), "bytes": size}
    print_result(args, result, f"Backed up {store} to {args.file} ({size:,} bytes), and checked the copy.")


def add_restore(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=_path, help="a backup; `toolcrib doctor` names the latest")
    add_common_flags(parser)
    parser.set_defaults(run=_restore)


def _restore(args: argparse.Namespace) -> None:
    with Runtime.start(vars(args)) as runtime:
        done = restore(runtime, args.file)
    kept = "could not be used; its files are kept as" if done.fault else "is kept. To go back: toolcrib restore"
    print_result(
        args,
        done._asdict() | {"kept": str(done.kept)},
        f"Restored {counted(done.records, 'record')} to {done.store}.\nThe store that was there {kept} {done.kept}",
    )


def _path(name: str) -> Path:
    return Path(name).expanduser().absolute()
