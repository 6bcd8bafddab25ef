"""The user's own folder, which is never a project's root."""

import os
from pathlib import Path


def is_home(folder: Path) -> bool:
    """`folder` is a real path."""
    return folder == Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 - pathlib's raises where there is none
