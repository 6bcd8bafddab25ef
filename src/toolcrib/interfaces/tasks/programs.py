"""Starts the runner for one prompt, and ends it with everything that it started."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from toolcrib.clients import all_clients
from toolcrib.core.errors import ToolError

PLACEHOLDER = "{prompt}"
READY_MADE = dict(client.runner for client in all_clients() if client.runner)
# What one argument may hold: 128 KiB on Linux, and on Windows 32,767 characters for the whole line.
PROMPT_BYTES = 30_000 if sys.platform == "win32" else 120_000
_GRACE_S = 2


def runner_words(runner: str) -> list[str]:
    try:
        command = READY_MADE.get(runner, runner)
        words = shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as problem:
        raise ToolError("invalid_arguments", f"Can't read the runner: {problem}.") from problem
    if not any(PLACEHOLDER in word for word in words[1:]):
        raise ToolError(
            "invalid_arguments", f"The runner must be {' or '.join(READY_MADE)}, or a command with {PLACEHOLDER} in it."
        )
    program = shutil.which(words[0])
    if program is None:
        raise ToolError("missing_dependency", f"The runner's program '{words[0]}' is not on PATH.")
    if program.lower().endswith((".bat", ".cmd")):
        raise ToolError("unsupported", f"Windows would pass the prompt to {program} through a shell. Name the .exe.")
    return [program, *words[1:]]


def start(words: list[str], prompt: str, output: Path, errors: Path) -> "subprocess.Popen[bytes]":
    # Files, because a grandchild could hold a pipe open for ever.
    with output.open("wb") as stdout, errors.open("wb") as stderr:
        return subprocess.Popen(
            [word.replace(PLACEHOLDER, prompt) for word in words],
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )


def end_group(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
                os.killpg(process.pid, ending)
                process.wait(_GRACE_S)
    process.wait()
