"""One JSON line on stderr for each graph call. It holds a prompt's hash, not the prompt."""

import hashlib
import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from toolcrib.core.encoding import encode
from toolcrib.core.errors import ToolError
from toolcrib.core.tool import Result
from toolcrib.modules.graph import environment
from toolcrib.store.secrets import redact

_QUIET_LEVELS = ("WARN", "WARNING", "ERROR", "CRITICAL", "FATAL")


def audited(tool: str, workspace: str | None, work: Callable[[], Result], prompt: str | None = None) -> Result:
    started = time.perf_counter()
    outcome: dict[str, Any] = {}
    try:
        outcome = work()
        return outcome
    except ToolError as problem:
        outcome = {"error": problem.code, "message": problem.message} | problem.details
        raise
    finally:
        line = {
            "ts": time.time(),
            "workspace": outcome.get("workspace") or workspace or "*",
            "tool": tool,
            "latency_ms": round((time.perf_counter() - started) * 1000, 2),
            "http_status": outcome.get("http_status"),
            "result_size": len(encode(outcome)),
            "prompt_hash": "" if prompt is None else hashlib.sha256(prompt.encode()).hexdigest()[:16],
        }
        if prompt is not None and environment.flag("LOG_PROMPTS"):
            line["prompt"] = redact(prompt, set())
        if environment.text("LOG_LEVEL").upper() not in _QUIET_LEVELS:
            with suppress(OSError):
                sys.stderr.write(json.dumps(line) + "\n")
