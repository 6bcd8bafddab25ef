"""Keeps a benchmark away from the store, the settings and the clients of whoever runs it."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from toolcrib.clients import all_clients


def isolate(keep_home: bool = False) -> Path:
    """Returns an empty toolcrib home. It is HOME too, where hooks look for skills, unless a browser needs that."""
    home = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))  # so the model stays where it is
    prefixes = ("TOOLCRIB_", "XDG_", *(prefix for client in all_clients() for prefix in client.variables))
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        del os.environ[name]
    os.environ.update({} if keep_home else {"HOME": home, "USERPROFILE": home}, TOOLCRIB_HOME=home)
    return Path(home)
