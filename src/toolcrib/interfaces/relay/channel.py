"""Where a hook command finds the servers, and what a message is. It imports nothing that takes time.

A server leaves a note in a folder that only its user can open. The note holds the address of a Unix socket in that
folder, or on Windows of a named pipe, and two random passwords, by which each side proves that it has read the note.
"""

import os
import stat
import sys
import zlib

from toolcrib.core.version import __version__

# Not the home or $TMPDIR: a socket's path has about 100 bytes, and clients start servers with few of their variables.
_SHARED_FOLDER = "/tmp"
_PROTOCOL = "1"
_FIELDS_END = b"\0\0\n"


def private_folder(create: bool = False) -> str:
    """Raises OSError where it is missing, or is not this user's alone."""
    if sys.platform == "win32":
        folder = os.path.expanduser(r"~\AppData\Local\toolcrib\servers")
        if create:
            os.makedirs(folder, mode=0o700, exist_ok=True)
    else:
        folder = f"{_SHARED_FOLDER}/toolcrib-{os.getuid()}"
        if create:
            os.makedirs(folder, mode=0o700, exist_ok=True)
        found = os.lstat(folder)
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            raise PermissionError(f"{folder} is not a folder that only you can open")
    return folder


def note_prefix() -> str:
    """The same for the processes of one version that use one toolcrib home."""
    home = os.path.abspath(os.path.expanduser(os.environ.get("TOOLCRIB_HOME") or "~"))
    return f"{zlib.crc32(pack([_PROTOCOL, __version__, home])):08x}-"


def pack(fields: "list[str]", body: bytes = b"") -> bytes:
    """The fields are paths, arguments and variables, none of which can hold a NUL."""
    return "\0=".join(["", *fields]).encode("utf-8", "surrogatepass") + _FIELDS_END + body


def unpack(message: bytes) -> "tuple[list[str], bytes]":
    fields, _, body = message.partition(_FIELDS_END)
    return fields.decode("utf-8", "surrogatepass").split("\0=")[1:], body
