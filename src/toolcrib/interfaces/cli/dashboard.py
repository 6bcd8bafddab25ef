"""`toolcrib dashboard`."""

import argparse

from toolcrib.interfaces.cli.common import add_gate_flags
from toolcrib.interfaces.dashboard.server import serve_dashboard
from toolcrib.server.runtime import Runtime

DEFAULT_PORT = 7411


def add_dashboard(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; 0.0.0.0 is for a container")
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help=f"{DEFAULT_PORT} by default; 0 picks a free one")
    parser.add_argument("--no-open", action="store_true", help="only print the URL")
    add_gate_flags(parser)
    parser.set_defaults(run=_dashboard)


def _dashboard(args: argparse.Namespace) -> None:
    serve_dashboard(Runtime.start(vars(args)), args.host, args.port, open_browser=not args.no_open)
