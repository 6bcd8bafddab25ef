"""Answers a hook command as it would have answered itself: by its own flags, environment and config files."""

import argparse
import time
from functools import cache, lru_cache
from pathlib import Path
from typing import NoReturn

from toolcrib.core.environment import borrowed
from toolcrib.interfaces.cli.hook import UNUSABLE, HookCommand, add_hook
from toolcrib.interfaces.relay.channel import pack, unpack
from toolcrib.server.hooks import Hook
from toolcrib.server.runtime import Runtime
from toolcrib.store.places import locate, stamp_at

_located = lru_cache(maxsize=256)(locate)  # asking git takes longer than all the rest


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def answer(server: Runtime, request: bytes) -> bytes | None:
    """None leaves the event to the command: it is not this server's, or the command has a mistake to report."""
    began = time.monotonic()
    try:
        (event_id, cwd, count, *rest), stdin = unpack(request)
        words, variables = rest[: int(count)], rest[int(count) :]
        with borrowed({name: value for name, _, value in (each.partition("=") for each in variables)}):
            args = _parser().parse_args(words)
            command = HookCommand(args.client, stdin, Path(cwd))
            if command.tools:
                runtime = Runtime.start(vars(args), Path(cwd, command.folder), _located)
                if not _can_stand_in(server, runtime, Path(cwd)):
                    return None
                runtime.share(server)
                with (hook := Hook(runtime, began, event_id)).running():
                    command.run(runtime, hook)
    except UNUSABLE:
        return None
    return pack(command.complaints, command.output.encode("utf-8", "backslashreplace"))


@cache
def _parser() -> argparse.ArgumentParser:
    add_hook(parser := _Parser(add_help=False))
    return parser


def _can_stand_in(server: Runtime, hook: Runtime, cwd: Path) -> bool:
    """The server lends its store and its embedder, so the hook must have chosen the same, for the same project."""

    def choices(runtime: Runtime, started_in: Path) -> object:
        settings = runtime.settings
        is_relative = "://" not in (store := settings.store or "") and not Path(store or settings.home).is_absolute()
        embedder = settings.embedder, settings.embed_url, settings.embed_key
        is_cut_off = settings.offline and bool(settings.embed_url or settings.server)
        project = runtime.project_name or runtime.place.anchor
        store = settings.server or store
        base = is_relative and not store.startswith("~") and started_in
        return settings.home, store, base, embedder, is_cut_off, project

    if server.place.stamp.isdigit() and stamp_at(server.place.anchor) != server.place.stamp:
        return False  # another repository has taken its folder
    return choices(server, Path.cwd()) == choices(hook, cwd)
