"""The time of a hook command, in starts of a bare Python: with a server for the project running, and without.

python benchmarks/hooks.py [ROUNDS]

The store holds 800 notes, and prompts are searched with the default model. Every event is new, and is written.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from collections import defaultdict
from pathlib import Path

from isolation import isolate

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.crib import Crib
from tests.support.programs import REPOSITORY, make_repository
from tests.support.records import fill
from tests.support.stdio import StdioServer

BARE = [sys.executable, "-c", "pass"]
COMMANDS = {
    "toolcrib hook": [shutil.which("toolcrib", path=sysconfig.get_path("scripts"))],
    "python -m toolcrib hook": [sys.executable, "-m", "toolcrib"],
    "the plugin's launcher": [sys.executable, str(REPOSITORY / "scripts" / "tools-mcp-server.py")],
}


def events(number):
    def ran(command):
        return {"tool_name": "Bash", "tool_input": {"command": command}}

    prompt = f"Why does the module numbered {number * 7} round its invoices down?"
    failure = f"Exit code 1\nTraceback (most recent call last):\nKeyError: 'cents_{'x' * number}'"
    return {
        "Session start": {"hook_event_name": "SessionStart", "source": "startup"},
        "Prompt": {"hook_event_name": "UserPromptSubmit", "prompt": prompt},
        "After `git status`": {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "clean"}}
        | ran("git status"),
        "After tests pass": {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "3 passed in 0.1s"}}
        | ran("pytest -q"),
        "After a failure": {"hook_event_name": "PostToolUseFailure", "error": failure} | ran("python app.py"),
    }


def seconds(command, stdin=""):
    started = time.perf_counter()
    finished = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True)
    assert finished.stderr == "", finished.stderr
    return time.perf_counter() - started


def measure(commands, rounds, session):
    """Each hook against a bare start just before it, so that both meet the same load."""
    ratios = defaultdict(list)
    for column, (label, command) in enumerate(commands.items()):
        for number in range(column * rounds, (column + 1) * rounds):
            for name, fields in events(number).items():
                event = json.dumps({"session_id": f"{session}-{number // 5}", "cwd": str(Path.cwd())} | fields)
                bare = seconds(BARE)
                ratios[name, label].append(seconds([*command, "hook", "claude-code"], event) / bare)
    return {key: statistics.median(each) for key, each in ratios.items()}


def main():
    rounds = int(sys.argv[1]) if sys.argv[1:] else 15
    home = isolate()
    os.chdir(project := make_repository(Path(home, "shop"), "git@example.com:acme/shop.git"))
    with Crib(project, {"embedder": "none"}) as crib:
        fill(crib)
        for number in range(800):
            crib.call("write_memory_add", text=f"Note {number} about the module numbered {number * 7}")
    subprocess.run([*COMMANDS["toolcrib hook"], "embed"], check=True, capture_output=True)
    with StdioServer([], project) as server:
        server.tools()
        server.call("read_memory_search", query="module")
        ratios = measure(COMMANDS, rounds, "served")
    ratios |= measure({"with no server": COMMANDS["toolcrib hook"]}, max(rounds // 3, 1), "alone")
    os.chdir(REPOSITORY)
    columns = [*COMMANDS, "with no server"]
    print(f"| Hook | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for name in events(0):
        print(f"| {name} | {' | '.join(f'{ratios[name, column]:.1f}' for column in columns)} |")
    print(f"\nA bare Python starts in {statistics.median(seconds(BARE) for _ in range(rounds)) * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
