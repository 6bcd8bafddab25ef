import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.speed import QUICK

REPOSITORY = Path(__file__).resolve().parents[2]
TOOLCRIB = [sys.executable, "-m", "toolcrib"]


def missing(what):
    """Skip for want of something optional. CI installs everything, so there it is a failure."""
    if os.environ.get("REQUIRE_ALL_PROGRAMS"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


def not_quick(what):
    if os.environ.get(QUICK):
        pytest.skip(f"--quick does without {what}")


def need(program):
    """The path of an outside program that a test needs. Of these, a quick run uses git alone."""
    if program != "git":
        not_quick(program)
    return shutil.which(program) or missing(program)


def run(*command, env=None, stdin="", timeout=120, **options):
    return subprocess.run(
        [str(word) for word in command],
        input=stdin,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        **options,
    )


def run_toolcrib(*words, **options):
    return run(*TOOLCRIB, *words, **options)


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return run(need("git"), *identity, *words, cwd=folder, check=True).stdout


def make_repository(folder, origin=None):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Start")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder
