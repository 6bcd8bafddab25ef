"""Runs `toolcrib ARGS` from a fresh clone. With no subcommand, that is the MCP server."""

import os
import sys

stdin = None
if sys.argv[1:2] == ["hook"] and sys.version_info >= (3, 11):
    # A running server can answer a hook, and asking it needs no environment and no second Python.
    sys.path.insert(0, os.path.join(os.path.dirname(os.path.realpath(__file__)), os.pardir, "src"))  # noqa: PTH118, PTH120
    from toolcrib.interfaces.relay.client import ID_VARIABLE, Attempt

    attempt = Attempt()
    if attempt.hand_over(sys.argv[2:]):
        sys.exit()
    os.environ[ID_VARIABLE], stdin = attempt.id, attempt.read

from _launcher import run_toolcrib  # noqa: E402

run_toolcrib(stdin=stdin)
