"""`toolcrib serve`."""

import argparse
import gc

from toolcrib.interfaces.cli.common import add_gate_flags, add_reach_flags
from toolcrib.interfaces.cli.lme_snapshot import import_snapshot_once
from toolcrib.server.runtime import Runtime
from toolcrib.server.upkeep import keep_backups_while_serving


def add_serve(parser: argparse.ArgumentParser) -> None:
    add_gate_flags(parser)
    add_reach_flags(parser)
    parser.add_argument("--modules", action="append", metavar="a,b", help="serve only these modules")
    parser.add_argument("--compact", action="store_true", help="list the everyday tools; find and call the rest")
    parser.add_argument("--narrow-hints", action="store_true", help="mark no tool read-only that takes a path or URL")
    parser.add_argument("--http", metavar="HOST:PORT", help="serve token holders over HTTP, instead of stdio")
    parser.add_argument("--public-host", action="append", metavar="NAME", help="a name that --http is reached by")
    parser.set_defaults(run=_serve)


def _serve(args: argparse.Namespace) -> int:
    runtime = Runtime.start(vars(args))
    import_snapshot_once(runtime)
    keep_backups_while_serving(runtime)
    if runtime.settings.http:
        from toolcrib.interfaces.mcp.http import serve_http

        serve_http(runtime, runtime.settings.http)
    # Importing the SDK makes many objects and no garbage; without the collector it is a fifth faster.
    gc.disable()
    from toolcrib.interfaces.mcp.stdio import serve_stdio

    gc.freeze()
    gc.enable()
    serve_stdio(runtime)
