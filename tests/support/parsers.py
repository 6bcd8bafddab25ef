"""Parsers that misbehave, for the workers' tests."""

import os
import re
import sys
import time
from pathlib import Path

from toolcrib.core.errors import ToolError


def facts(job):
    print("noise that must not reach the pipe")
    job.notice("noted")
    return {"pid": os.getpid(), "variables": sorted(os.environ), "has_store": "toolcrib.store" in sys.modules}


def spin(job):
    job.notice(str(os.getpid()))
    re.fullmatch(r"(a+)+b", "a" * 60)  # holds the interpreter's lock


def grow(job, megabytes, seconds):
    kept = b"x" * (megabytes * 1_000_000)
    facts.kept = kept
    time.sleep(seconds)
    return os.getpid()


def crash(job):
    os._exit(70)


def refuse(job):
    raise ToolError("unsupported", "Not that.", page=3)


def give_an_object(job):
    return Path()
