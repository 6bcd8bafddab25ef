"""Regenerate data/tool-inventory.json, docs/tools.md and dashboard.html.

Run it with .venv's Python, and name modules to refresh only their tools.
"""

import sys

del sys.path[0]  # scripts/trace.py would shadow the standard module

from toolcrib.interfaces.dashboard.page import write_page  # noqa: E402
from toolcrib.interfaces.generate import regenerate  # noqa: E402

regenerate(sys.argv[1:])
write_page()
